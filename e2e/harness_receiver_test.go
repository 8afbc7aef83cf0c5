package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const signingKey = "whsec_dGhlIHNpZ25pbmcga2V5IG9mIHRoZSB0ZXN0cw=="

// delivery is one request that a receiver got.
type delivery struct {
	at     time.Time
	taskID string
	id     string
	// nth counts the requests for this task, from 1.
	nth    int
	header http.Header
	body   string
}

func (d delivery) verify(key string) error {
	verifier, err := webhooks.NewWebhook(key)
	if err != nil {
		return err
	}
	return verifier.Verify([]byte(d.body), d.header)
}

// receiver records deliveries, and fails the test if one is early or not signed with signingKey.
type receiver struct {
	t      *testing.T
	url    string
	mu     sync.Mutex
	byTask map[string][]delivery
	// lead is how far the store's clock may be ahead of the receiver's, in nanoseconds.
	lead atomic.Int64
}

// newReceiver answers as its script does, or with 200 if that is nil. A script that blocks must also watch t.Context.
func newReceiver(t *testing.T, script func(http.ResponseWriter, delivery)) *receiver {
	r := &receiver{t: t, byTask: map[string][]delivery{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		d := delivery{at: time.Now(), id: request.Header.Get("Webhook-Id"), header: request.Header}
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // its sender was killed
		}
		d.body = string(body)
		if r.record(&d); script != nil {
			script(w, d)
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func (r *receiver) record(d *delivery) {
	var err error
	if d.taskID, err = url.PathUnescape(d.header.Get("Duly-Task-Id")); err != nil {
		r.t.Errorf("Duly-Task-Id: %v", err)
	}
	if err := d.verify(signingKey); err != nil {
		r.t.Errorf("the signature of %q: %v", d.taskID, err)
	}
	if due, err := time.Parse(time.RFC3339, d.header.Get("Duly-Due-At")); err != nil || d.at.Add(time.Duration(r.lead.Load())).Before(due) {
		r.t.Errorf("%q came at %v, and is due at %q", d.taskID, d.at.UTC(), d.header.Get("Duly-Due-At"))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	d.nth = len(r.byTask[d.taskID]) + 1
	r.byTask[d.taskID] = append(r.byTask[d.taskID], *d)
}

// got returns a task's deliveries so far.
func (r *receiver) got(taskID string) []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.byTask[taskID])
}

// await waits for a task's nth delivery.
func (r *receiver) await(taskID string, nth int) delivery {
	r.t.Helper()
	eventually(r.t, fmt.Sprintf("delivery %d of %q", nth, taskID), func() bool { return len(r.got(taskID)) >= nth })
	return r.got(taskID)[nth-1]
}
