package email

import (
	"sync"
	"time"
)

const (
	idleLimit = 5 * time.Second
	// maxLetters is few enough for the servers that limit the messages of one session.
	maxLetters = 10
)

// pool keeps sessions between the messages of a burst, since providers limit logins more tightly than messages.
type pool struct {
	mu   sync.Mutex
	idle map[*session]*time.Timer
}

// take gives any idle session, or nil. Its server may have closed it.
func (p *pool) take() *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	for c, expiry := range p.idle {
		delete(p.idle, c)
		if expiry.Stop() {
			return c
		}
	}
	return nil
}

func (p *pool) put(c *session) {
	if c.sent >= maxLetters {
		c.quit()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[*session]*time.Timer{}
	}
	p.idle[c] = time.AfterFunc(idleLimit, func() {
		p.mu.Lock()
		delete(p.idle, c)
		p.mu.Unlock()
		c.quit()
	})
}

func (p *pool) close() {
	for c := p.take(); c != nil; c = p.take() {
		c.quit()
	}
}
