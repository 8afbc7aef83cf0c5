package userdb

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const (
	// pingAfter is how long a connection is trusted without being used.
	pingAfter = time.Second
	// closeAfter is how long an unused connection is kept.
	closeAfter = time.Minute
)

// pool lends connections. Unlike database/sql, it never runs a statement again by itself.
type pool struct {
	connect func(context.Context) (session, error)
	lent    chan struct{}

	mu   sync.Mutex
	idle []*idler
}

type idler struct {
	session
	since  time.Time
	expiry *time.Timer
}

func newPool(size int, connect func(context.Context) (session, error)) *pool {
	return &pool{connect: connect, lent: make(chan struct{}, size)}
}

func (p *pool) take(ctx context.Context) (session, error) {
	select {
	case p.lent <- struct{}{}:
	case <-ctx.Done():
		return nil, i18n.Errorf("no connection to the database came free: %w", ctx.Err())
	}
	for i := p.newest(); i != nil; i = p.newest() {
		if time.Since(i.since) < pingAfter || i.answers(ctx) {
			return i.session, nil
		}
		i.close()
	}
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	s, err := p.connect(ctx)
	if err != nil {
		<-p.lent
	}
	return s, err
}

func (i *idler) answers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	return i.ping(ctx) == nil
}

func (p *pool) newest() *idler {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	i := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	i.expiry.Stop()
	return i
}

// give takes a connection back, and keeps it only if it is known to be sound.
func (p *pool) give(s session, sound bool) {
	defer func() { <-p.lent }()
	if !sound {
		s.close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := &idler{session: s, since: time.Now()}
	i.expiry = time.AfterFunc(closeAfter, func() { p.expire(i) })
	p.idle = append(p.idle, i)
}

func (p *pool) expire(i *idler) {
	p.mu.Lock()
	at := slices.Index(p.idle, i)
	if at >= 0 {
		p.idle = slices.Delete(p.idle, at, at+1)
	}
	p.mu.Unlock()
	if at >= 0 {
		i.close()
	}
}

func (p *pool) dropIdle() {
	for i := p.newest(); i != nil; i = p.newest() {
		i.close()
	}
}
