//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

func TestAfterADayStoppedOneReplayMendsWhatWasMissed(t *testing.T) {
	// In 20 hours an hourly schedule has 21 runs. One of every ten minutes has too many for each to get a task.
	const perSecond, lasting, perishable, hourly, frequent = 10, 40, 15, 21, 121
	const due, missed = lasting + perishable + 2*hourly + frequent, perishable + hourly - 1 + frequent

	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		d, told := goOnCall(r), newWatchRoutes(r.site)
		shop, began := d.receiver(nil), d.status().Now
		d.target("orders", shop.url, fmt.Sprintf(`"rate": "%d/s"`, perSecond))
		d.target("reports", shop.url)
		backlog := d.book("order", "orders", lasting, "2h")
		d.book("offer", "orders", perishable, "3h", `"expires_after": "1h"`)
		first := began.Truncate(time.Hour).Add(2 * time.Hour)
		for policy, every := range map[string]string{"all": "1h", "latest": "1h", "skip": "10m"} {
			d.call(http.StatusCreated, "PUT /v1/schedules/"+policy,
				fmt.Sprintf(`{"target": "reports", "every": %q, "starts_at": %q, "ends_at": %q, "misfire": {"policy": %q}}`,
					every, wire.At(first), wire.At(first.Add(20*time.Hour+time.Minute)), policy))
		}
		d.command("watch", "--notify", "notify.yaml", "--every", "200ms", "--for", "400ms").prints("All is well")

		for _, n := range r.nodes {
			n.stop()
		}
		awaitWatchMessage(t, told, "Duly is not well: the server does not answer")
		lacks(t, told.String(), "Duly is well again")
		r.clock.set(24 * time.Hour)
		returned := time.Now()
		for _, n := range r.nodes {
			n.restart()
		}
		awaitWatchMessage(t, told, "Duly is well again")

		d.awaitLedger(began, due, due-missed, missed)
		equal(t, "the runs that were made up, by policy", each([]string{"all", "latest", "skip"}, func(name string) int {
			return len(d.taskIDs("state=delivered&schedule=" + name))
		}), []int{hourly, 1, 0})
		arrivals := each(backlog, func(id string) time.Time { return shop.await(id, 1).at })
		slices.SortFunc(arrivals, time.Time.Compare)
		for i, at := range arrivals {
			if at.Sub(returned) < time.Duration(i/perSecond)*time.Second {
				t.Errorf("%d of the backlog came within %v, at a rate of %d/s", i+1, at.Sub(returned), perSecond)
			}
		}
		raised := [][2]string{{"missed", "orders"}, {"missed", "reports"}, {"run-overdue", "latest"}, {"run-overdue", "skip"}}
		for _, about := range raised {
			contains(t, d.awaitPage(about[0], wire.AlertFiring, about[1]).Body, "Next: duly replay")
		}
		equal(t, "the runs that the alerts call passed over",
			[]int64{
				d.awaitTold("run-overdue", "latest").Expired, d.awaitTold("run-overdue", "skip").Expired,
			}, []int64{hourly - 1, frequent})
		expired := list[wire.Task](d.caller, "/v1/tasks?state=expired")

		contains(t, d.duly("replay", "--from", began.String()), fmt.Sprint(missed))
		d.awaitLedger(began, due, due, 0)
		delivered := d.taskIDs("state=delivered")
		equal(t, "the tasks delivered", len(delivered), due)
		for _, id := range delivered {
			equal(t, "the requests for "+id, len(shop.got(id)), 1)
		}
		for _, task := range expired {
			equal(t, "the delivery id of "+task.ID, deliveryIDsAt(shop, task.ID), []string{task.DeliveryID})
		}
		for _, about := range raised {
			d.awaitPage(about[0], wire.AlertCleared, about[1])
		}

		// The backlog was a day late, which stays in the window of lateness for five minutes.
		d.pass(7 * time.Minute)
		d.awaitStatus("no alert but that of the drill's own step", func(status wire.Status) bool { return len(status.Alerts) == 1 })
	})
}

// awaitLedger waits until nothing that was due since a time is open, and checks how it ended.
func (d *onCall) awaitLedger(from wire.Time, due, delivered, expired int64) {
	d.t.Helper()
	var ledger wire.Ledger
	eventually(d.t, fmt.Sprint("the ledger to close on ", due, " tasks"), func() bool {
		ledger = decode[wire.Ledger](d.get("/v1/ledger?from=" + from.String()))
		return ledger.Due >= due && ledger.Open == 0
	})
	equal(d.t, "due, delivered and expired", []int64{ledger.Due, ledger.Delivered, ledger.Expired}, []int64{due, delivered, expired})
}
