package source

import (
	"context"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Pool keeps sources open, so that a node's scans, targets and guards share their connections.
type Pool struct {
	db          *store.DB
	kind        *Kind
	definitions *catalog.Cache[catalog.Definition]

	mu   sync.Mutex
	open map[int64]*shared
}

// shared is an opened source and its users.
type shared struct {
	*Opened
	definition *catalog.Definition
	checkedAt  time.Time
	// users includes the pool itself, until the pool has opened a newer version.
	users int
}

// NewPool returns one that has opened nothing.
func NewPool(db *store.DB, kind *Kind) *Pool {
	unchanged := func(d *catalog.Definition) *catalog.Definition { return d }
	return &Pool{db: db, kind: kind, definitions: catalog.NewCache(wire.KindSource, unchanged), open: map[int64]*shared{}}
}

// Use returns a source as it is now. Call release after its last use. Do not call Use within a transaction.
func (p *Pool) Use(ctx context.Context, namespace, name string) (_ *Opened, release func(), err error) {
	definition, err := p.find(ctx, namespace, name)
	if err != nil {
		return nil, nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s, err := p.current(definition)
	if err != nil {
		return nil, nil, i18n.Errorf("the source %s cannot be used by this node: %w", name, err)
	}
	s.users++
	release = func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		s.release()
	}
	return s.Opened, release, nil
}

func (p *Pool) find(ctx context.Context, namespace, name string) (*catalog.Definition, error) {
	var all *catalog.Snapshot[catalog.Definition]
	err := p.db.Read(ctx, func(tx *store.Tx) (err error) {
		all, err = p.definitions.Current(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	definition := all.In(namespace)[name]
	if definition == nil || definition.Deleted {
		return nil, catalog.Missing(catalog.Key{Kind: wire.KindSource, Name: name})
	}
	return definition, nil
}

// current returns the opened source, and opens it anew if its version or its secrets have changed. The caller holds p.mu.
func (p *Pool) current(definition *catalog.Definition) (*shared, error) {
	old := p.open[definition.ID]
	usable := old != nil && old.definition.SameVersion(definition)
	if usable && time.Since(old.checkedAt) < secret.RereadAfter {
		return old, nil
	}
	opened, err := p.kind.Open(definition)
	if usable && err != nil {
		// A secret's file is often missing for a moment while it is being replaced, so the old source stays.
		old.checkedAt = time.Now()
		return old, nil
	}
	if err != nil {
		return nil, err
	}
	if usable && opened.Known.Equal(old.Known) {
		opened.Close()
		old.checkedAt = time.Now()
		return old, nil
	}
	if old != nil {
		old.release()
	}
	fresh := &shared{Opened: opened, definition: definition, checkedAt: time.Now(), users: 1}
	p.open[definition.ID] = fresh
	return fresh, nil
}

// release closes the source when its last user has finished.
func (s *shared) release() {
	s.users--
	if s.users == 0 {
		s.Close()
	}
}

// Close closes each source once it is no longer in use.
func (p *Pool) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.open {
		s.release()
	}
	clear(p.open)
}
