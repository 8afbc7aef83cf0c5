//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

// stall makes a receiver's script wait until a channel is closed.
func stall(t *testing.T, until <-chan struct{}) {
	select {
	case <-until:
	case <-t.Context().Done():
	}
}

// addDue makes so many tasks that are due at once, and returns their ids.
func (c caller) addDue(prefix, target string, count int) (ids []string) {
	c.t.Helper()
	for i := range count {
		ids = append(ids, fmt.Sprint(prefix, "-", i))
	}
	c.call(http.StatusOK, "POST /v1/tasks/batch", batchJSON(each(ids, func(id string) string { return taskJSON(id, target, "0s") })...))
	return ids
}

// sentOnce waits for a task to be delivered, and checks that this took one request and one attempt.
func (r *receiver) sentOnce(c caller, id string) {
	r.t.Helper()
	equal(r.t, "the attempts of "+id, attemptOutcomes(c.await(id, wire.Delivered)), []wire.Outcome{wire.OutcomeAccepted})
	equal(r.t, "the requests for "+id, len(r.got(id)), 1)
}

func attemptOutcomes(task wire.Task) []wire.Outcome {
	return each(task.Attempts, func(a wire.Attempt) wire.Outcome { return a.Outcome })
}

// askedToWait checks a refusal that tells the caller to try again.
func askedToWait(r reply) {
	r.t.Helper()
	equal(r.t, "Retry-After", r.header.Get("Retry-After"), "1")
}
