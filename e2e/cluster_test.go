//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// pooledPostgres is a Kind of store behind PgBouncer, through which no NOTIFY comes.
func pooledPostgres(t *testing.T) storetest.Kind {
	return func(testing.TB) string { return behindPgBouncer(t, storetest.Postgres(t)) }
}

// onEachCluster runs a test on three nodes that reach PostgreSQL directly, and on three behind PgBouncer.
func onEachCluster(t *testing.T, test func(t *testing.T, r *rig, a, b, c *node)) {
	t.Parallel()
	run := func(t *testing.T, kind storetest.Kind) {
		t.Parallel()
		r := newRig(newSite(t, kind)).staffed()
		test(t, r, r.nodes[0], r.nodes[1], r.nodes[2])
	}
	t.Run("direct", func(t *testing.T) { run(t, storetest.Postgres) })
	t.Run("pgbouncer", func(t *testing.T) { run(t, pooledPostgres(t)) })
}

func TestNodesAreListedWithTheirLabels(t *testing.T) {
	onEachCluster(t, func(t *testing.T, r *rig, a, _, c *node) {
		for _, n := range r.nodes {
			equal(t, "nodes", each(decode[wire.Status](n.get("/v1/status")).Nodes, func(s wire.NodeStatus) string {
				return fmt.Sprint(s.Name, " ", s.State, " ", strings.Join(s.Labels, "+"))
			}), []string{"a up drill+rack-a", "b up drill+rack-b", "c up drill+rack-c"})
		}
		contains(t, a.duly("status"), "rack-a", "rack-b", "rack-c")
		c.kill()
		a.awaitPeer(c, wire.NodeDown)
	})
}

func TestWhatOneNodeSavesTakesEffectOnAll(t *testing.T) {
	onEachCluster(t, func(t *testing.T, r *rig, a, b, c *node) {
		before, after := newReceiver(t, nil), newReceiver(t, nil)
		a.target("hook", before.url)
		for _, n := range r.nodes {
			before.sentOnce(c.caller, n.add("before-"+n.name(), "hook", "0s").ID)
		}
		b.call(http.StatusOK, "PUT /v1/targets/hook", fmt.Sprintf(`{"type": "http", "url": %q, "secret": "${secret.KEY}"}`, after.url))
		for _, n := range r.nodes {
			after.sentOnce(c.caller, n.add("after-"+n.name(), "hook", "0s").ID)
		}

		a.add("orphan", "hook", "1s")
		a.stop()
		after.sentOnce(c.caller, "orphan")
	})
}

func TestNodesShareATargetsWorkWithinItsConcurrency(t *testing.T) {
	onEachCluster(t, func(t *testing.T, r *rig, a, _, _ *node) {
		const concurrency = 6
		var underWay atomic.Int64
		hook := newReceiver(t, func(http.ResponseWriter, delivery) {
			defer underWay.Add(-1)
			if now := underWay.Add(1); now > concurrency {
				t.Errorf("%d sends at once", now)
			}
			time.Sleep(50 * time.Millisecond)
		})
		a.target("hook", hook.url, fmt.Sprint(`"concurrency": `, concurrency))
		round := 0
		eventually(t, "every node to take part in one burst", func() bool {
			round++
			senders := map[string]bool{}
			for _, id := range a.addDue(fmt.Sprint("round-", round), "hook", 180) {
				senders[a.await(id, wire.Delivered).Attempts[0].Node] = true
			}
			return len(senders) == len(r.nodes)
		})
	})
}

func TestARateHoldsAcrossNodes(t *testing.T) {
	onEachCluster(t, func(t *testing.T, r *rig, a, _, _ *node) {
		hook := newReceiver(t, nil)
		a.target("hook", hook.url, `"rate": "10/h"`)
		for _, n := range r.nodes {
			n.addDue(n.name(), "hook", 10)
		}
		eventually(t, "the rate to be used up", func() bool { return len(a.taskIDs("target=hook&state=delivered")) >= 10 })
		r.awaitSweep()
		equal(t, "tasks that wait", len(a.taskIDs("target=hook&state=scheduled")), 20)
	})
}

func TestAPauseAndAThrottleHoldAcrossNodes(t *testing.T) {
	onEachCluster(t, func(t *testing.T, r *rig, a, b, c *node) {
		hook := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if d.taskID == "one-too-many" {
				w.Header().Set("Retry-After", "3600")
				w.WriteHeader(http.StatusTooManyRequests)
			}
		})
		a.target("paused", hook.url)
		a.target("throttled", hook.url)
		b.call(http.StatusOK, "POST /v1/targets/paused/pause", "")
		a.add("one-too-many", "throttled", "0s")
		c.awaitStatus("the throttle", func(status wire.Status) bool {
			return slices.ContainsFunc(status.Targets, func(s wire.TargetStatus) bool { return s.State == wire.TargetThrottled })
		})
		var paused, throttled []string
		for _, n := range r.nodes {
			paused = append(paused, n.addDue("paused-"+n.name(), "paused", 3)...)
			throttled = append(throttled, n.addDue("throttled-"+n.name(), "throttled", 3)...)
		}
		r.awaitSweep()
		for _, id := range slices.Concat(paused, throttled) {
			equal(t, "requests for "+id, len(hook.got(id)), 0)
		}

		c.call(http.StatusOK, "POST /v1/targets/paused/resume", "")
		for _, id := range paused {
			hook.sentOnce(a.caller, id)
		}
	})
}

// awaitSweep waits for a task that falls due after each node has looked for work again.
func (r *rig) awaitSweep() {
	r.t.Helper()
	n := r.nodes[0]
	n.target("bystander", newReceiver(r.t, nil).url)
	n.await(n.add("bystander", "bystander", "1500ms").ID, wire.Delivered)
}

func TestFaultsBehindPgBouncer(t *testing.T) {
	t.Parallel()
	l := newRig(newSite(t, pooledPostgres(t))).staffed().startLoad(lightLoad)
	for _, strike := range []func(*load){killNode, loseReplies, freezeNode} {
		l.awaitTasks(int(l.acknowledged.Load()) + 200)
		strike(l)
	}
	l.awaitProgress()
	l.judge()
}
