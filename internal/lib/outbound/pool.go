package outbound

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// pool is a carrier of plain HTTP/1.1 to one host, with connections of its own. net/http only parses its replies:
// that package's client passes each request through two more goroutines. docs/performance.md says what this gains.
type pool struct {
	address string

	mu      sync.Mutex
	idle    []*conn // the longest idle first
	sweeper *time.Timer
}

func newPool(u *url.URL) *pool {
	return &pool{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))}
}

func (p *pool) close() { p.closeIdle(0) }

func (p *pool) carry(ctx context.Context, m message, successLimit int) (Reply, error) {
	c, err := p.get(ctx)
	if err != nil {
		return Reply{}, i18n.Errorf("could not connect: %w", timedOutOr(ctx, err))
	}
	stopWatching := context.AfterFunc(ctx, c.close)
	reply, reusable, err := c.exchange(m, successLimit)
	if stopWatching() && reusable {
		p.put(c)
	} else {
		c.close()
	}
	if err != nil {
		return Reply{}, i18n.Errorf("%w: %w", ErrNoAnswer, timedOutOr(ctx, err))
	}
	return reply, nil
}

// get returns an idle connection that its server has not closed, or else a new one.
func (p *pool) get(ctx context.Context) (*conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for c := p.pop(); c != nil; c = p.pop() {
		if time.Since(c.idleSince) < idleLimit && silent(c.socket) {
			return c, nil
		}
		c.close()
	}
	socket, err := Dialer().DialContext(ctx, "tcp", p.address)
	if err != nil {
		return nil, err
	}
	return newConn(socket), nil
}

func (p *pool) pop() (c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c = p.idle[last]
		p.idle = slices.Delete(p.idle, last, last+1)
	}
	return c
}

func (p *pool) put(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c.idleSince = time.Now()
	p.idle = append(p.idle, c)
	if p.sweeper == nil {
		p.sweeper = time.AfterFunc(idleLimit, func() { p.closeIdle(idleLimit) })
	}
}

// closeIdle closes the connections that have been idle for so long.
func (p *pool) closeIdle(age time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.idle) > 0 && time.Since(p.idle[0].idleSince) >= age {
		p.idle[0].close()
		p.idle = p.idle[1:]
	}
	if len(p.idle) > 0 {
		p.sweeper.Reset(time.Second)
	} else if p.sweeper != nil {
		p.sweeper.Stop()
		p.idle, p.sweeper = nil, nil
	}
}
