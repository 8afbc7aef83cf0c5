//go:build linux

package e2e

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestTheStoreGoesAwayForLongerThanTheLease(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n := r.nodes[0]
		for i, o := range r.outages() {
			t.Log(o.name)
			answer := make(chan struct{})
			hook, target := newReceiver(t, func(http.ResponseWriter, delivery) { stall(t, answer) }), "hook-"+string(rune('a'+i))
			n.target(target, hook.url, `"timeout": "1m"`)
			underWay := n.addDue(o.name, target, 6)
			for _, id := range underWay {
				hook.await(id, 1)
			}
			waiting := n.add(o.name+", waiting", target, string(wire.DurationOf(drillLease)))

			end := o.begin(r)
			close(answer)
			turnedAway := taskJSON(o.name+", turned away", target, "0s")
			for _, n := range r.nodes {
				askedToWait(n.call(http.StatusServiceUnavailable, "POST /v1/tasks", turnedAway))
				n.get("/healthz")
			}
			r.awaitReadiness(http.StatusServiceUnavailable)
			time.Sleep(drillLease)
			end()

			r.awaitReadiness(http.StatusOK)
			accepted := decode[wire.Task](n.call(http.StatusCreated, "POST /v1/tasks", turnedAway))
			for _, id := range append(underWay, waiting.ID, accepted.ID) {
				hook.sentOnce(n.caller, id)
			}
		}
	})
}

func TestACommitsReplyIsLost(t *testing.T) {
	t.Parallel()
	r, hook := breakablePostgres(t), newReceiver(t, nil)
	n := r.nodes[0]
	n.target("hook", hook.url, `"idempotent": false`)
	r.link.commits.percent.Store(100)
	askedToWait(n.call(http.StatusServiceUnavailable, "POST /v1/tasks", taskJSON("committed", "hook", "0s")))
	r.link.commits.percent.Store(0)
	n.call(http.StatusOK, "POST /v1/tasks", taskJSON("committed", "hook", "0s"))
	hook.sentOnce(n.caller, "committed")
}

func TestLostCommitRepliesRepeatNothing(t *testing.T) {
	t.Parallel()
	l := breakablePostgres(t).startLoad(lightLoad)
	for range 10 {
		l.awaitProgress()
		loseCommits(l)
	}
	l.awaitProgress()
	l.judgeFaultless()
}

func TestAnExhaustedPoolRefusesCallers(t *testing.T) {
	t.Parallel()
	s, hook := newSite(t, storetest.Postgres), newReceiver(t, nil)
	n := s.start()
	n.target("hook", hook.url)
	n.add("known", "hook", "1h")
	lock, err := connectTo(t, s.db).Begin(t.Context())
	must(t, err)
	_, err = lock.Exec(t.Context(), `LOCK TABLE tasks`)
	must(t, err)

	const callers = 20 // more than a node has connections
	answers := make(chan reply, callers)
	var asking sync.WaitGroup
	defer asking.Wait()
	for range callers {
		asking.Go(func() {
			answer, err := n.try("GET /v1/tasks/known", "")
			if answers <- answer; err != nil {
				t.Error(err)
			}
		})
	}
	first := <-answers
	equal(t, "the first answer", first.status, http.StatusServiceUnavailable)
	equal(t, "Retry-After", first.header.Get("Retry-After"), "1")

	must(t, lock.Rollback(t.Context()))
	hook.sentOnce(n.caller, n.add("afterwards", "hook", "0s").ID)
}

// Only the store's clock is stepped, so on PostgreSQL the nodes' clocks are also an hour out, one way and then the other.
func TestTheClockStepsAnHourEitherWay(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		answer := make(chan struct{})
		hook := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
			if d.taskID == "under-way" {
				stall(t, answer)
			}
		})
		hook.lead.Store(int64(time.Hour))
		n := r.nodes[0]
		// PostgreSQL times idle transactions by the wall clock, so a step can end one that is under way.
		n.persistent = true
		n.target("hook", hook.url, `"timeout": "1m"`, `"rate": "100/s"`)
		n.add("under-way", "hook", "0s")
		n.add("in-30m", "hook", "30m")
		n.add("in-90m", "hook", "90m")
		hook.await("under-way", 1)

		r.stepClock(time.Hour)
		hook.sentOnce(n.caller, "in-30m")
		hook.sentOnce(n.caller, n.add("while-ahead", "hook", "100ms").ID)

		r.stepClock(-time.Hour)
		n.add("due-by-the-host", "hook", "30m")
		hook.sentOnce(n.caller, n.add("while-behind", "hook", string(wire.DurationOf(drillLease))).ID)
		equal(t, "what waits while the clock is behind", n.taskIDs("state=scheduled"), []string{"due-by-the-host", "in-90m"})

		r.stepClock(0)
		close(answer)
		for _, id := range []string{"due-by-the-host", "under-way", "in-30m", "while-ahead", "while-behind"} {
			hook.sentOnce(n.caller, id)
		}
		equal(t, "what waits in the end", n.taskIDs("state=scheduled"), []string{"in-90m"})
	})
}
