package target

import (
	"context"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const connectTimeout = 15 * time.Second

// Background holds the goroutines of a sender that may outlast a Send, but not Close.
type Background struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

// NewBackground returns one with no goroutines yet.
func NewBackground() *Background {
	ctx, cancel := context.WithCancel(context.Background())
	return &Background{ctx: ctx, cancel: cancel}
}

// Go runs work, whose context ends at Close.
func (b *Background) Go(work func(context.Context)) { b.running.Go(func() { work(b.ctx) }) }

// Close ends the goroutines, and waits for them.
func (b *Background) Close() {
	b.cancel()
	b.running.Wait()
}

// Link connects to a broker when it is first needed, and again when the connection is no longer usable.
// Sends that come together share one attempt to connect. That attempt goes on even if they time out.
type Link[T interface{ Usable() bool }] struct {
	Background *Background
	Connect    func(context.Context) (T, error)

	mu     sync.Mutex
	latest *linkAttempt[T]
}

type linkAttempt[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Get returns what Connect made, or an error when ctx ends at the latest.
func (l *Link[T]) Get(ctx context.Context) (none T, err error) {
	attempt := l.attempt()
	select {
	case <-attempt.done:
		return attempt.value, attempt.err
	case <-ctx.Done():
		return none, i18n.Errorf("timed out while connecting")
	}
}

func (l *Link[T]) attempt() *linkAttempt[T] {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest != nil && !l.needsNewAttempt() {
		return l.latest
	}
	attempt := &linkAttempt[T]{done: make(chan struct{})}
	l.Background.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		attempt.value, attempt.err = l.Connect(ctx)
		close(attempt.done)
	})
	l.latest = attempt
	return attempt
}

func (l *Link[T]) needsNewAttempt() bool {
	select {
	case <-l.latest.done:
		return l.latest.err != nil || !l.latest.value.Usable()
	default:
		return false
	}
}
