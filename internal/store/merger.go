package store

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

const (
	// mergeBytes caps one merged write, so that it does not hold up the others for long.
	mergeBytes = 1 << 20
	// mergeGap is the least time from one commit to the next, while callers' writes overlap but come fewer than mergeEnough
	// at a time, and tasks are being delivered. A stream of tiny commits would make those late. A caller who is alone never waits.
	mergeGap    = 4 * time.Millisecond
	mergeEnough = 12
)

// Merger turns concurrent writes of one kind into a single set of statements and a single commit.
type Merger[T any] struct {
	db    *DB
	class Class
	write func(*Tx, []T) error
	// reads says that write changes nothing.
	reads bool

	mu      sync.Mutex
	waiting []member[T]
	busy    bool
}

type member[T any] struct {
	item  T
	bytes int
	done  chan error
}

// NewMerger returns a Merger that stores items with write. If that fails for several, each is written again alone.
func NewMerger[T any](db *DB, class Class, write func(*Tx, []T) error) *Merger[T] {
	return &Merger[T]{db: db, class: class, write: write}
}

// NewReadMerger returns a Merger whose items are filled in by read, each in a transaction that begins after its Write was called.
func NewReadMerger[T any](db *DB, read func(*Tx, []T) error) *Merger[T] {
	return &Merger[T]{db: db, class: Dispatch, write: read, reads: true}
}

// Write stores one item of about so many bytes, and returns once it has been committed.
func (m *Merger[T]) Write(item T, bytes int) error {
	done := make(chan error, 1)
	m.mu.Lock()
	m.waiting = append(m.waiting, member[T]{item, bytes, done})
	if !m.busy {
		m.busy = true
		go m.drain()
	}
	m.mu.Unlock()
	return <-done
}

func (m *Merger[T]) drain() {
	for {
		runtime.Gosched() // lets callers that are about to write join this group
		group := m.take(mergeBytes)
		if len(group) == 0 {
			return
		}
		started := time.Now()
		err := m.commit(group)
		trickling := len(group) < mergeEnough && (len(group) > 1 || m.anyWaiting())
		away := errors.Is(err, ErrUnavailable)
		for i, one := range group {
			if err != nil && !away && len(group) > 1 {
				one.done <- m.commit(group[i : i+1])
			} else {
				one.done <- err
			}
		}
		if away {
			m.refuseWaiting(err)
		} else if trickling && m.class != Dispatch && m.db.dispatchedWithin(2*mergeGap) {
			time.Sleep(mergeGap - time.Since(started))
		}
	}
}

func (m *Merger[T]) anyWaiting() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.waiting) > 0
}

// take removes the next group, or marks the merger idle.
func (m *Merger[T]) take(bytes int) []member[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	n := 0
	for ; n < len(m.waiting) && bytes > 0; n++ {
		bytes -= m.waiting[n].bytes
	}
	group := m.waiting[:n]
	m.waiting = append([]member[T](nil), m.waiting[n:]...)
	m.busy = n > 0
	return group
}

// refuseWaiting spares those who queued behind a time-out a second one.
func (m *Merger[T]) refuseWaiting(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, one := range m.waiting {
		one.done <- err
	}
	m.waiting = nil
}

func (m *Merger[T]) commit(group []member[T]) error {
	items := make([]T, len(group))
	for i, one := range group {
		items[i] = one.item
	}
	fn := func(tx *Tx) error { return m.write(tx, items) }
	if m.reads {
		return m.db.Read(context.Background(), fn)
	}
	return m.db.WriteAs(context.Background(), m.class, fn)
}
