//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/e2e/history"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestKilledAgainAndAgain(t *testing.T) {
	onEachRig(t, func(t *testing.T, r *rig) {
		l := r.startLoad(lightLoad)
		for range 8 {
			l.awaitProgress()
			l.hold(200 * time.Millisecond)
			killNode(l)
		}
		l.awaitProgress()
		if l.judge().Creates[history.Unanswered] == 0 {
			t.Error("no caller noticed a kill")
		}
	})
}

func TestAThawedNodeOverwritesNothing(t *testing.T) {
	t.Parallel()
	r := newRig(newSite(t, storetest.Postgres))
	refuse, accept := make(chan struct{}), make(chan struct{})
	hook := newReceiver(t, func(w http.ResponseWriter, d delivery) {
		if d.nth == 1 {
			stall(t, refuse)
			w.WriteHeader(http.StatusGone)
		} else {
			stall(t, accept)
		}
	})
	frozen := r.addNode("frozen").ready()
	frozen.target("idempotent", hook.url, `"timeout": "1m"`)
	frozen.target("at-most-once", hook.url, `"timeout": "1m"`, `"idempotent": false`)
	frozen.add("repeatable", "idempotent", "0s")
	frozen.add("unrepeatable", "at-most-once", "0s")
	first := hook.await("repeatable", 1)
	hook.await("unrepeatable", 1)

	heir := r.addNode("heir").ready()
	thaw := frozen.freeze()
	equal(t, "the id of the repeat", hook.await("repeatable", 2).id, first.id)
	heir.await("unrepeatable", wire.Unconfirmed)
	close(refuse)
	thaw()
	frozen.prints("lease ran out")
	heir.awaitPeer(frozen, wire.NodeUp)
	frozen.stop() // so it has written all that it ever will
	equal(t, "the state of the heir's claim", heir.task("repeatable").State, wire.Running)

	close(accept)
	equal(t, "attempts", attemptOutcomes(heir.await("repeatable", wire.Delivered)),
		[]wire.Outcome{wire.OutcomeUnknown, wire.OutcomeAccepted})
	equal(t, "the state of the unrepeatable task", heir.task("unrepeatable").State, wire.Unconfirmed)
	equal(t, "requests", []int{len(hook.got("repeatable")), len(hook.got("unrepeatable"))}, []int{2, 1})
}

func TestALoneNodeCarriesOnAfterAFreeze(t *testing.T) {
	t.Parallel()
	l := newRig(newSite(t, storetest.SQLite)).staffed().startLoad(lightLoad)
	l.awaitTasks(100)
	freezeNode(l)
	l.awaitProgress()
	l.judgeFaultless()
}

func TestSIGTERMDuringASendLongerThanTheLease(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, answer := newRig(s), make(chan struct{})
		hook := newReceiver(t, func(http.ResponseWriter, delivery) { stall(t, answer) })
		n := r.addNode("leaving").ready()
		n.target("hook", hook.url, `"timeout": "1m"`)
		n.add("slow", "hook", "0s")
		hook.await("slow", 1)
		if r.sharedStore() {
			r.addNode("eager").ready()
		}
		n.signal(syscall.SIGTERM)
		n.prints("draining")
		time.Sleep(2 * drillLease)
		equal(t, "whether the node still runs", n.running(), true)
		close(answer)
		n.exits(0)

		n.restart()
		hook.sentOnce(n.caller, "slow")
	})
}

func TestARollingRestartRepeatsNothing(t *testing.T) {
	t.Parallel()
	l := newRig(newSite(t, storetest.Postgres)).staffed().startLoad(lightLoad)
	for i, n := range l.nodes {
		l.awaitTasks(int(l.acknowledged.Load()) + 200)
		n.stop()
		listed := decode[wire.Status](l.nodes[(i+1)%len(l.nodes)].get("/v1/status")).Nodes
		if len(listed) != 2 || slices.ContainsFunc(listed, func(s wire.NodeStatus) bool { return s.Name == n.name() }) {
			t.Errorf("after node %s left, the nodes are %+v", n.name(), listed)
		}
		l.awaitProgress()
		n.restart()
	}
	l.judgeFaultless()
}

func TestABacklogIsWorkedOffWithinTheRate(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		const perSecond, tasks = 40, 130
		hook := newReceiver(t, nil)
		hook.lead.Store(int64(24 * time.Hour))
		n := r.nodes[0]
		n.target("hook", hook.url, `"rate": "40/s"`)
		n.add("perishable", "hook", "1h", `"expires_after": "1h"`)
		var ids []string
		for i := range tasks {
			ids = append(ids, n.add(fmt.Sprint("task-", i), "hook", "1h").ID)
		}
		for _, n := range r.nodes {
			n.stop()
		}
		r.clock.set(24 * time.Hour)
		returned := time.Now()
		for _, n := range r.nodes {
			n.restart()
		}

		// A delay can crowd arrivals together, but cannot bring one forward.
		arrivals := each(ids, func(id string) time.Time { return hook.await(id, 1).at })
		slices.SortFunc(arrivals, time.Time.Compare)
		for i, at := range arrivals {
			if at.Sub(returned) < time.Duration(i/perSecond)*time.Second {
				t.Fatalf("%d tasks came within %s", i+1, at.Sub(returned))
			}
			hook.sentOnce(n.caller, ids[i])
		}
		n.await("perishable", wire.Expired)
		equal(t, "requests for the expired task", len(hook.got("perishable")), 0)
	})
}
