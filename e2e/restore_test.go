//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const notIdempotent = `"idempotent": false`

// restoreInto stops a node, and starts one on a new store that its backup has been restored to. It returns what the command said.
func (n *node) restoreInto(kind storetest.Kind, flags ...string) (restored *node, said string) {
	s := n.site
	s.t.Helper()
	n.stop()
	s.db = kind(s.t)
	said = s.run("duly", append([]string{"restore", "duly.backup", "--db", s.db}, flags...)...).exits(0)
	return s.start(), said
}

// onEachRestore runs a test for each kind of store, which it restores to the same kind.
func onEachRestore(t *testing.T, test func(*testing.T, *site, storetest.Kind)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		t.Parallel()
		test(t, newSite(t, kind), kind)
	})
}

// dueAfterBackup is the delay of what must come due between a backup and its restore, on a slow machine too.
const dueAfterBackup = "4s"

func TestARestoreRepeatsNothingToATargetThatCannotBearIt(t *testing.T) {
	onEachRestore(t, func(t *testing.T, s *site, kind storetest.Kind) {
		r, followed := newReceiver(t, nil), newReceiver(t, nil)
		n := s.start()
		n.target("once", r.url, notIdempotent)
		n.target("next", followed.url, notIdempotent)
		n.target("safe", r.url, `"then": [{"target": "next"}]`)
		n.target("moved", r.url, notIdempotent)
		n.duly("target", "pause", "moved")
		n.add("held", "moved", "0s")
		n.add("tomorrow", "once", "1d")
		tasks := []string{taskJSON("parent", "safe", dueAfterBackup)}
		for i := range 150 {
			tasks = append(tasks, taskJSON(fmt.Sprint("sms", i), "once", dueAfterBackup, fmt.Sprintf(`"labels": {"lost": "%t"}`, i == 0)))
		}
		n.call(http.StatusOK, "POST /v1/tasks/batch", batchJSON(tasks...))
		s.write("duly.backup", n.get("/v1/backup").body)
		eventually(t, "the first store to deliver", func() bool { return len(n.taskIDs("state=delivered")) == 152 })
		followUp := n.task(n.taskIDs("target=next")[0])

		n, said := n.restoreInto(kind, "--paused")
		contains(t, strings.Join(strings.Fields(said), " "), "default once 150", "duly task resolve --target", "tokens")
		lacks(t, said, "moved", "safe")
		equal(t, "unconfirmed at the start", len(n.taskIDs("target=once&state=unconfirmed")), 150)
		for _, name := range []string{"once", "next", "safe", "moved"} {
			n.duly("target", "resume", name)
		}
		n.await("held", wire.Delivered)
		n.await("parent", wire.Delivered)
		equal(t, "the repeat's id", r.await("parent", 2).id, r.await("parent", 1).id)
		equal(t, "the follow-up's id", n.await(followUp.ID, wire.Unconfirmed).DeliveryID, followUp.DeliveryID)

		contains(t, n.duly("task", "resolve", "--target", "once", "--as", "dead", "--dry-run"), "150 tasks would be")
		contains(t, n.duly("task", "resolve", "--label", "lost:true", "--as", "retry"), "1 task resolved")
		n.await("sms0", wire.Delivered)
		contains(t, n.duly("task", "resolve", "--target", "once", "--as", "delivered"), "149 tasks resolved")
		n.call(http.StatusOK, "POST /v1/tasks/tomorrow/run", "")
		n.await("tomorrow", wire.Delivered)
		n.call(http.StatusCreated, "POST /v1/tasks", `{"id": "old", "target": "once", "at": "2020-01-01T00:00:00Z"}`)
		n.await("old", wire.Delivered)
		for i := 1; i < 150; i++ {
			equal(t, "sends", len(r.got(fmt.Sprint("sms", i))), 1)
		}
		equal(t, "sends of the follow-up", len(followed.got(followUp.ID)), 1)
	})
}

func TestRunsThatAreMadeAgainAfterARestoreAreNotDoneTwice(t *testing.T) {
	onEachRestore(t, func(t *testing.T, s *site, kind storetest.Kind) {
		r := newReceiver(t, nil)
		n := s.start()
		n.target("hook", r.url, notIdempotent)
		n.target("safe", r.url)
		n.schedule("once", everySecond)
		n.schedule("late", `"every": "1s", "misfire": {"threshold": "1s"}`)
		n.call(http.StatusCreated, "PUT /v1/schedules/safe", `{"target": "safe", `+everySecond+"}")
		s.write("duly.backup", n.get("/v1/backup").body)
		planned := wire.Time{Time: time.Now().Truncate(time.Second).Add(time.Second)}
		inState := func(state wire.State) func(wire.ScheduleRun) bool {
			return func(run wire.ScheduleRun) bool { return run.State == state }
		}
		n.awaitRun("once", wire.Time{Time: planned.Add(2 * time.Second)}, inState(wire.Delivered))
		first := n.awaitRun("once", planned, inState(wire.Delivered))

		n, _ = n.restoreInto(kind)
		n.awaitRun("once", planned, inState(wire.Unconfirmed))
		n.awaitRun("late", planned, inState(wire.Unconfirmed))
		repeated := n.awaitRun("safe", planned, inState(wire.Delivered))
		equal(t, "the repeat's id", r.await(repeated.Task, 2).id, r.await(repeated.Task, 1).id)
		n.awaitRun("once", wire.Time{Time: time.Now().Truncate(time.Second).Add(time.Second)}, inState(wire.Delivered))
		equal(t, "sends", len(r.got(first.Task)), 1)
	})
}

func TestAScansActionKeepsItsDeliveryIDAcrossARestore(t *testing.T) {
	onEachRestore(t, func(t *testing.T, s *site, kind storetest.Kind) {
		r := newReceiver(t, nil)
		n := s.start()
		n.scanListing(newPagedListing(t, nil), r, taskPerItem)
		s.write("duly.backup", n.get("/v1/backup").body)
		const run = `{"business_date": "2026-12-01"}`
		n.call(http.StatusCreated, "POST /v1/scans/late/run", run)
		n.scanSettled("late")
		action := n.taskIDs("target=hook")[0]

		n, _ = n.restoreInto(kind)
		n.call(http.StatusCreated, "POST /v1/scans/late/run", run)
		equal(t, "the repeat's id", r.await(action, 2).id, r.await(action, 1).id)
	})
}

func TestStepsAndFindingsThatAreMadeAgainAfterARestoreAreUnconfirmed(t *testing.T) {
	onEachRestore(t, func(t *testing.T, s *site, kind storetest.Kind) {
		var sends atomic.Int64
		r := newReceiver(t, func(http.ResponseWriter, delivery) { sends.Add(1) })
		n := s.start()
		n.scanListing(newPagedListing(t, nil), r, taskPerItem)
		n.call(http.StatusOK, "PUT /v1/targets/hook", fmt.Sprintf(`{"type": "http", "url": %q, "secret": "${secret.KEY}", %s}`,
			r.url, notIdempotent))
		n.policy("renewal", `"via": "hook"`, `"steps": [{"before": "1h"}]`)
		soon := time.Now().Add(4 * time.Second)
		n.call(http.StatusCreated, "PUT /v1/schedules/daily", fmt.Sprintf(`{"scan": "late", "every": "1d", "starts_at": %q}`,
			wire.At(soon)))
		s.write("duly.backup", n.get("/v1/backup").body)
		lease := reminderJSON("lease", "renewal", soon.Add(time.Hour), `"lin"`)
		n.call(http.StatusCreated, "PUT /v1/reminders/lease", lease)
		eventually(t, "the first store to deliver", func() bool { return len(n.taskIDs("target=hook&state=delivered")) == 11 })

		n, _ = n.restoreInto(kind)
		n.call(http.StatusCreated, "PUT /v1/reminders/lease", lease)
		eventually(t, "all to be in doubt", func() bool { return len(n.taskIDs("target=hook&state=unconfirmed")) == 11 })
		equal(t, "sends", sends.Load(), 11)
	})
}
