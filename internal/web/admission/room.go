// Package admission shares a node between its callers. No token or namespace can hold all of its room,
// and a peer that stalls loses what it holds.
package admission

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// waitForRoom is how long a request may wait for others to finish.
const waitForRoom = 5 * time.Second

// Holder is a token or a user, and the namespace that it belongs to.
type Holder struct{ Namespace, Name string }

// Limits says how much of a room one holder, one namespace and all together may hold.
type Limits struct{ Holder, Namespace, Node int64 }

// Room is something that a node has only so much of, such as memory for bodies.
type Room struct {
	limits Limits

	mu         sync.Mutex
	holders    map[Holder]account
	namespaces map[string]int64
	held       int64
	// freed is closed at the next release. It is nil while nobody waits.
	freed chan struct{}
}

// account is what one holder has.
type account struct {
	held   int64
	shares []*Share // oldest first
}

// NewRoom returns an empty room.
func NewRoom(limits Limits) *Room {
	return &Room{limits: limits, holders: map[Holder]account{}, namespaces: map[string]int64{}}
}

// Share is what one request holds of a room. Only that request's goroutine may use it.
type Share struct {
	room   *Room
	holder Holder
	held   int64
	// entered says that its holder's account lists it.
	entered bool
}

// Share returns one that holds nothing yet. It is to be released.
func (r *Room) Share(holder Holder) *Share { return &Share{room: r, holder: holder} }

// Take adds to the share. If there is no room it waits a few seconds for some, and then refuses with 429.
func (s *Share) Take(ctx context.Context, amount int64) error {
	freed, refusal := s.try(amount)
	if refusal == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, waitForRoom)
	defer cancel()
	for refusal != nil {
		select {
		case <-freed:
			freed, refusal = s.try(amount)
		case <-ctx.Done():
			return refusal
		}
	}
	return nil
}

// TakeNow is Take without the wait.
func (s *Share) TakeNow(amount int64) error {
	_, refusal := s.try(amount)
	return refusal
}

// The refusals say whose share is used up, since that decides the remedy.
var (
	ErrNodeFull      = full("this node has too many requests in hand; nothing was done, so send it again shortly")
	errNamespaceFull = full("this namespace has its whole share of the node in use; nothing was done, so send fewer requests at once")
	errHolderFull    = full("this token or user has its whole share of the node in use; nothing was done, so send fewer requests at once")
)

func full(detail i18n.Phrase) error { return problem.New(http.StatusTooManyRequests, detail) }

// try takes the amount, or returns a refusal and a channel that is closed when it is worth trying again.
func (s *Share) try(amount int64) (freed <-chan struct{}, refusal error) {
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	own := r.holders[s.holder]
	if !s.entered {
		s.entered = true
		own.shares = append(own.shares, s)
	}
	// A holder's oldest request may pass the holder's limit. Otherwise its half-read bodies could all wait for each other.
	switch {
	case own.held+amount > r.limits.Holder && own.shares[0] != s:
		refusal = errHolderFull
	case r.namespaces[s.holder.Namespace]+amount > r.limits.Namespace:
		refusal = errNamespaceFull
	case r.held+amount > r.limits.Node:
		refusal = ErrNodeFull
	default:
		s.held += amount
		own.held += amount
		r.namespaces[s.holder.Namespace] += amount
		r.held += amount
	}
	r.holders[s.holder] = own
	if refusal != nil && r.freed == nil {
		r.freed = make(chan struct{})
	}
	return r.freed, refusal
}

// Release gives back all that the share holds. It may be called again.
func (s *Share) Release() {
	if !s.entered {
		return
	}
	r := s.room
	r.mu.Lock()
	defer r.mu.Unlock()
	own := r.holders[s.holder]
	place := slices.Index(own.shares, s)
	own.shares = slices.Delete(own.shares, place, place+1)
	own.held -= s.held
	if len(own.shares) == 0 {
		delete(r.holders, s.holder)
	} else {
		r.holders[s.holder] = own
	}
	r.namespaces[s.holder.Namespace] -= s.held
	r.held -= s.held
	s.held, s.entered = 0, false
	if r.freed != nil {
		close(r.freed)
		r.freed = nil
	}
}
