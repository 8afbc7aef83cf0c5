package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// pager is an http route that keeps every message which it accepts. The watchdog's have no Alert or State.
type pager struct {
	t   *testing.T
	url string
	// refusing makes it answer 502.
	refusing atomic.Bool
	mu       sync.Mutex
	accepted []wire.AlertMessage
}

func newPager(t *testing.T) *pager {
	p := &pager{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var message wire.AlertMessage
		if err := json.NewDecoder(request.Body).Decode(&message); err != nil || p.refusing.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.accepted = append(p.accepted, message)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

// all returns its messages so far.
func (p *pager) all() []wire.AlertMessage {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.accepted)
}

// got returns an alert's messages of one state, such as wire.AlertFiring.
func (p *pager) got(alert, state string) []wire.AlertMessage {
	return slices.DeleteFunc(p.all(), func(m wire.AlertMessage) bool { return m.Alert != alert || m.State != state })
}
