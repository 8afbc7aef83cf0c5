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
	// mergeGap is the least time from one commit to the next, since a stream of tiny commits would make deliveries late.
	// It applies only while tasks are being delivered, and callers' writes overlap but come fewer than mergeEnough at a time.
	// A caller who is alone never waits.
	mergeGap    = 4 * time.Millisecond
	mergeEnough = 12
)

// Merger turns concurrent writes of one kind into a single set of statements and a single commit.
type Merger[T any] struct {
	db    *DB
	class Class
	write func(*Tx, []T) error
	// readOnly says that write changes nothing.
	readOnly bool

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

// NewReadMerger returns a Merger that only reads, and fills in its items with read.
// Each item is read in a transaction that begins after its Write was called.
func NewReadMerger[T any](db *DB, read func(*Tx, []T) error) *Merger[T] {
	return &Merger[T]{db: db, class: Dispatch, write: read, readOnly: true}
}

// Write stores one item of about so many bytes, and returns once it has been committed.
func (m *Merger[T]) Write(item T, bytes int) error {
	done := make(chan error, 1)
	m.mu.Lock()
	m.waiting = append(m.waiting, member[T]{item: item, bytes: bytes, done: done})
	if !m.busy {
		m.busy = true
		go m.drain()
	}
	m.mu.Unlock()
	return <-done
}

// drain commits one group after another, until nobody is waiting.
func (m *Merger[T]) drain() {
	for {
		runtime.Gosched() // lets callers that are about to write join this group
		group := m.takeGroup()
		if len(group) == 0 {
			return
		}
		started := time.Now()
		err := m.commit(group)
		trickling := len(group) < mergeEnough && (len(group) > 1 || m.anyWaiting())
		m.answer(group, err)
		if errors.Is(err, ErrUnavailable) {
			m.refuseWaiting(err)
			continue
		}
		if trickling && m.class != Dispatch && m.db.dispatchedWithin(2*mergeGap) {
			time.Sleep(mergeGap - time.Since(started))
		}
	}
}

// answer gives each member the result of its group's commit. If one member may have failed them all, each is written again alone.
func (m *Merger[T]) answer(group []member[T], err error) {
	retryAlone := err != nil && !errors.Is(err, ErrUnavailable) && len(group) > 1
	for i, one := range group {
		if retryAlone {
			one.done <- m.commit(group[i : i+1])
		} else {
			one.done <- err
		}
	}
}

func (m *Merger[T]) anyWaiting() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.waiting) > 0
}

// takeGroup removes the next group from those who wait. If there is none, it marks the merger idle.
func (m *Merger[T]) takeGroup() []member[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	n, bytes := 0, 0
	for n < len(m.waiting) && bytes < mergeBytes {
		bytes += m.waiting[n].bytes
		n++
	}
	group := m.waiting[:n]
	m.waiting = append([]member[T](nil), m.waiting[n:]...)
	m.busy = n > 0
	return group
}

// refuseWaiting fails the members who queued up during a time-out, so that they do not wait through a second one.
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
	if m.readOnly {
		return m.db.Read(context.Background(), fn)
	}
	return m.db.WriteAs(context.Background(), m.class, fn)
}
