package store

import (
	"sync"
	"sync/atomic"
)

// Era numbers a stretch of the store's history in which it has not gone back in time, as far as this process can tell.
//
// A failover or a restore may lose commits. Revisions, versions and ids are then given out again, with other content.
// So whatever is remembered from one transaction to the next holds only within the era that it was read in.
// A new era says that commits may have been lost, not that any were: a restart of PostgreSQL begins one too.
type Era int64

// Origin tells where a transaction's data comes from. The start time differs on another server, and on one that was recovered
// to an earlier point. The id of a table differs after a restore into the same server, which makes the tables again.
type Origin struct {
	ServerStartedAt int64
	Table           uint32
}

type eraState struct {
	era Era
	// origin is zero before the first transaction, and on SQLite, whose file is locked while it is open.
	origin Origin
}

type eras struct {
	changing sync.Mutex
	current  atomic.Pointer[eraState]
}

// OriginWatch remembers what was known of the store's origin when a transaction began.
type OriginWatch struct {
	eras  *eras
	began *eraState
}

// Observe takes the origin that a transaction has read from, and returns the transaction's era.
// moved says that it is the first to find that the origin has changed.
func (w OriginWatch) Observe(from Origin) (era Era, moved bool) {
	if w.began.origin == from {
		return w.began.era, false
	}
	w.eras.changing.Lock()
	defer w.eras.changing.Unlock()
	last := w.eras.current.Load()
	next := &eraState{era: last.era, origin: from}
	moved = last.origin != from && last.origin != Origin{}
	if moved {
		next.era++
	}
	w.eras.current.Store(next)
	return next.era, moved
}

// Era returns the latest era that any transaction has met.
func (db *DB) Era() Era { return db.eras.current.Load().era }

// BeginEra is for a caller who has found that the store lacks something that was committed.
func (db *DB) BeginEra() {
	db.eras.changing.Lock()
	defer db.eras.changing.Unlock()
	last := db.eras.current.Load()
	db.eras.current.Store(&eraState{era: last.era + 1, origin: last.origin})
}

// Era returns the era of what the transaction reads. After its first query this costs nothing.
func (tx *Tx) Era() Era {
	tx.Now() // the origin is read together with the clock
	return tx.session.Era()
}
