package store

import "sync"

// Topic is what a Signal is about.
type Topic int

// The topics.
const (
	TopicDue     Topic = iota // Key is a queue, and Value the earliest run time added to it
	TopicCatalog              // a definition changed
	TopicTokens               // a token or a session ended, or a role changed
)

// Signal tells every node that something changed. It only shortens a wait: between nodes it may be lost,
// and those with one Topic and Key may arrive as one, with the least Value.
type Signal struct {
	Topic Topic
	Key   int64
	Value int64
}

type signals struct {
	mu        sync.RWMutex
	listeners []func(Signal)
}

// Signal sends s if the transaction commits.
func (tx *Tx) Signal(s Signal) {
	tx.OnCommit(func() {
		tx.db.signals.deliver(s)
		tx.db.engine.Broadcast(s)
	})
}

// Listen calls fn with every signal on a topic. fn must not block.
func (db *DB) Listen(topic Topic, fn func(Signal)) {
	db.signals.mu.Lock()
	defer db.signals.mu.Unlock()
	db.signals.listeners = append(db.signals.listeners, func(s Signal) {
		if s.Topic == topic {
			fn(s)
		}
	})
}

func (s *signals) deliver(signal Signal) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, fn := range s.listeners {
		fn(signal)
	}
}
