package catalog

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Cache keeps the definitions of one kind compiled. Each use compares the catalog's revision within
// the user's own transaction, so a change made through any node holds for whatever starts after it.
// Revisions can be compared only within one of the store's eras, so in a new era everything is read again.
type Cache[T any] struct {
	kind    wire.Kind
	compile func(*Definition) *T
	latest  atomic.Pointer[Snapshot[T]]
}

// Snapshot is the definitions of one kind, deleted ones included, at one revision. It never changes.
type Snapshot[T any] struct {
	cache    *Cache[T]
	era      store.Era
	revision int64
	byID     map[int64]*T
	byName   map[string]map[string]*T // within a namespace
	locales  map[string]locale.Locale
}

// NewCache returns a cache that compiles each version once.
func NewCache[T any](kind wire.Kind, compile func(*Definition) *T) *Cache[T] {
	c := &Cache[T]{kind: kind, compile: compile}
	c.latest.Store(c.empty())
	return c
}

func (c *Cache[T]) empty() *Snapshot[T] {
	return &Snapshot[T]{cache: c, byID: map[int64]*T{}, byName: map[string]map[string]*T{}}
}

// Last returns the definitions as they were last read, for when the store cannot be asked.
func (c *Cache[T]) Last() *Snapshot[T] { return c.latest.Load() }

// CurrentLocked is Current for a transaction that will refer to definitions: none is deleted until it ends.
func (c *Cache[T]) CurrentLocked(tx *store.Tx) (*Snapshot[T], error) {
	tx.Share(store.LockReferences)
	return c.Current(tx)
}

// Current returns definitions that are at least as new as the transaction.
func (c *Cache[T]) Current(tx *store.Tx) (*Snapshot[T], error) {
	var revision int64
	if _, err := tx.Get(`SELECT catalog_revision FROM installation`, nil, &revision); err != nil {
		return nil, err
	}
	latest := c.latest.Load()
	era := tx.Era()
	known := latest
	if latest.era != era {
		known = c.empty()
	}
	if known.revision >= revision {
		return known, nil
	}
	next, err := c.catchUp(tx, known, revision)
	if err != nil {
		return nil, err
	}
	// A transaction from an earlier era must not replace what a later one has read.
	if tx.Cacheable() && era >= latest.era {
		c.latest.CompareAndSwap(latest, next)
	}
	return next, nil
}

// catchUp returns a copy of a snapshot, with the definitions that have changed since it was made.
func (c *Cache[T]) catchUp(tx *store.Tx, known *Snapshot[T], revision int64) (*Snapshot[T], error) {
	changed, err := load(tx, `v.version = d.version AND d.revision > $1 AND d.kind = $2`, known.revision, string(c.kind))
	if err != nil {
		// English only: this is a failure of the store, which goes to the log.
		return nil, fmt.Errorf("load definitions: %w", err)
	}
	locales, err := locale.All(tx)
	if err != nil {
		return nil, err
	}
	next := &Snapshot[T]{
		cache:    c,
		era:      tx.Era(),
		revision: revision,
		byID:     maps.Clone(known.byID),
		byName:   maps.Clone(known.byName),
		locales:  locales,
	}
	// The two snapshots share each namespace's map, so it is copied before its first change.
	copied := map[string]bool{}
	for _, d := range changed {
		if !copied[d.Namespace] {
			next.byName[d.Namespace] = map[string]*T{}
			maps.Copy(next.byName[d.Namespace], known.byName[d.Namespace])
			copied[d.Namespace] = true
		}
		compiled := c.compile(d)
		next.byID[d.ID] = compiled
		next.byName[d.Namespace][d.Name] = compiled
	}
	return next, nil
}

// Renew returns the definitions as they are now.
func (s *Snapshot[T]) Renew(tx *store.Tx) (*Snapshot[T], error) { return s.cache.Current(tx) }

// ByID returns a definition, or nil.
func (s *Snapshot[T]) ByID(id int64) *T { return s.byID[id] }

// IDs returns the ids of all the definitions.
func (s *Snapshot[T]) IDs() []int64 { return slices.AppendSeq([]int64{}, maps.Keys(s.byID)) }

// In returns a namespace's definitions by name. The map must not be changed.
func (s *Snapshot[T]) In(namespace string) map[string]*T { return s.byName[namespace] }

// Locale returns a namespace's default language and zone, which change with the revision too.
func (s *Snapshot[T]) Locale(namespace string) locale.Locale { return s.locales[namespace] }
