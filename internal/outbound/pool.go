package outbound

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/url"
	"slices"
	"sync"
	"time"
)

// idleLimit is shorter than most servers' own: a request that crosses the server's close has an unknown outcome.
const idleLimit = 4 * time.Second

// pool keeps the idle connections to one host.
type pool struct {
	address string
	tls     *tls.Config // nil for plain HTTP

	mu      sync.Mutex
	idle    []*conn // the longest idle first
	sweeper *time.Timer
}

func newPool(u *url.URL) *pool {
	if u.Scheme == "http" {
		return &pool{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "80"))}
	}
	return &pool{address: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "443")), tls: &tls.Config{
		ServerName: u.Hostname(), NextProtos: []string{"http/1.1"}, MinVersion: tls.VersionTLS12,
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}}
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
	if p.tls == nil {
		return newConn(socket, socket), nil
	}
	secure := tls.Client(socket, p.tls)
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return newConn(socket, secure), nil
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
	c.idleSince, p.idle = time.Now(), append(p.idle, c)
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
