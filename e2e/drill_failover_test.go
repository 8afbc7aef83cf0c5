//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/wire"
)

func primaryAndStandby(t *testing.T) (primary, standby *ownPostgres) {
	primary, standby = newOwnPostgres(t), placeForPostgres(t)
	standby.follow(primary)
	return primary, standby
}

// failoverRig starts three nodes that reach their store at these addresses.
func failoverRig(t *testing.T, addresses string) *rig {
	s := newSite(t, func(testing.TB) string { return postgresURL(addresses) })
	s.env = append(s.env, businessSecret)
	return newRig(s).staffed()
}

// The URL has both hosts. The primary crashes and comes back as a standby, and then its successor crashes.
func TestASynchronousFailoverLosesNothing(t *testing.T) {
	t.Parallel()
	first, second := primaryAndStandby(t)
	first.waitFor(second)
	r := failoverRig(t, first.address+","+second.address)
	b, l := r.startBusiness(), r.startLoad(lightLoad/3)
	failOver := func(from, to *ownPostgres) {
		l.awaitProgress()
		b.awaitProgress()
		from.stop(immediateStop)
		to.promote()
		r.awaitReadiness(http.StatusOK)
	}

	b.scanUpTo(1)
	failOver(first, second)
	first.follow(second)
	second.waitFor(first)
	// A node that starts now meets the standby first.
	restartNode(r.nodes[2])
	r.awaitReadiness(http.StatusOK)
	second.awaitListeners(len(r.nodes))

	b.scanUpTo(2)
	failOver(second, first)
	first.awaitListeners(len(r.nodes))
	l.awaitProgress()
	b.awaitProgress()

	l.stop()
	b.finish()
	report := l.judge()
	b.judgeOrders(b.orders())
	for name := range b.ticking.policies {
		b.ticking.judge(name)
	}
	t.Logf("%d tasks and %d orders; %d repeats, %d unconfirmed",
		l.acknowledged.Load(), len(b.orders()), report.Repeats, report.States[wire.Unconfirmed])
}

// The URL has one address, which is moved only after the old primary has come back behind it as a standby.
func TestAfterAnAsynchronousFailoverWhatIsAcknowledgedHolds(t *testing.T) {
	t.Parallel()
	first, second := primaryAndStandby(t)
	address := brokertest.NewProxy(t)
	address.Forward(first.address)
	r := failoverRig(t, address.Address)
	b := r.startBusiness()
	answer := make(chan struct{})
	slow := newReceiver(t, func(http.ResponseWriter, delivery) { stall(t, answer) })
	wrong, right := newReceiver(t, nil), newReceiver(t, nil)
	b.target("edited", b.hook.url)
	b.target("paused", b.hook.url)
	b.target("once", slow.url, `"idempotent": false`, `"timeout": "5m"`)
	b.add("outcome-lost", "once", "0s")
	slow.await("outcome-lost", 1)
	b.awaitProgress()
	replicated := b.orders()
	second.catchUpWith(first)

	// From here on, everything will be lost.
	second.stop(fastStop)
	close(answer)
	eventually(t, "the slow send to be settled", func() bool { return b.task("outcome-lost").State != wire.Running })
	b.call(http.StatusOK, "PUT /v1/targets/edited", signedTarget(wrong.url))
	for i := range 5 {
		b.target(fmt.Sprint("lost-", i), wrong.url)
	}
	b.sendThroughEachNode("doomed", "edited", wrong)
	r.nodes[0].call(http.StatusCreated, "POST /v1/namespaces", `{"name": "lost"}`)
	r.nodes[0].in("lost").get("/v1/targets")
	b.scanUpTo(2)
	b.awaitProgress()

	first.stop(immediateStop)
	second.start()
	second.promote()
	first.follow(second)
	r.awaitReadiness(http.StatusServiceUnavailable)
	lost := len(b.orders()) + 1 // one may be under way
	address.Move(second.address)
	r.awaitReadiness(http.StatusOK)
	second.awaitListeners(len(r.nodes))

	b.call(http.StatusNotFound, "GET /v1/tasks/doomed-0", "")
	r.nodes[0].in("lost").call(http.StatusNotFound, "GET /v1/targets", "")
	for _, c := range b.callers {
		contains(t, c.call(http.StatusUnprocessableEntity, "POST /v1/tasks", taskJSON("refused", "lost-0", "0s")).body,
			"there is no target")
	}
	// This edit has the number of the one that was lost.
	contains(t, b.call(http.StatusOK, "PUT /v1/targets/edited", signedTarget(right.url)).body, `"version":2`)
	b.call(http.StatusOK, "POST /v1/targets/paused/pause", "")
	for i, c := range b.callers {
		c.add(fmt.Sprint("held-", i), "paused", "0s")
	}
	b.target("new", right.url)
	b.sendThroughEachNode("to-new", "new", right)
	b.sendThroughEachNode("to-edited", "edited", right)
	b.await("outcome-lost", wire.Unconfirmed)
	equal(t, "the sends of the task whose outcome was lost", len(slow.got("outcome-lost")), 1)
	b.awaitProgress()
	b.finish()

	equal(t, "the tasks that the pause holds", len(b.taskIDs("target=paused&state=scheduled")), len(b.callers))
	b.call(http.StatusOK, "POST /v1/targets/paused/resume", "")
	b.hook.await("held-0", 1)
	b.judgeOrders(slices.Concat(replicated, b.orders()[lost:]))
	for name := range b.ticking.policies {
		for _, tick := range b.ticking.awaitRuns(name) {
			if tick.State == wire.Delivered && b.ticking.deliveries(name)[tick.PlannedAt.String()] == nil {
				t.Errorf("the run of %s at %s is on record as delivered, and never came", name, tick.PlannedAt)
			}
		}
	}
}

func signedTarget(url string) string {
	return fmt.Sprintf(`{"type": "http", "url": %q, "secret": "${secret.KEY}"}`, url)
}

// sendThroughEachNode gives each node a task for a target, and waits for it at a receiver.
func (b *business) sendThroughEachNode(prefix, target string, to *receiver) {
	b.t.Helper()
	for i, c := range b.callers {
		to.await(c.add(fmt.Sprint(prefix, "-", i), target, "0s").ID, 1)
	}
}
