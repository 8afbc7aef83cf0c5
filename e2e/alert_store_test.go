//go:build linux

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestAKilledNodeIsToldOfOnceAndSoIsItsReturn(t *testing.T) {
	t.Parallel()
	r := newRig(newSite(t, storetest.Postgres)).staffed()
	n, victim := r.nodes[0], r.nodes[2]
	chat := n.routeAlertsToChat()
	// On a busy host the others' short leases can run out too.
	n.call(http.StatusOK, "PUT /v1/alerts/node-down", `{"metric": "node_down", "for": "2s", "except": ["a", "b"]}`)
	victim.kill()
	contains(t, chat.nth("node-down", 1).Body, "Node c: it is down, and others have its work")
	r.nodes[1].awaitAlert("node-down", `"told_via":"chat"`)
	victim.restart()
	chat.nth("node-down", 2)
	for _, n := range r.nodes {
		n.stop() // whatever it had to send is then sent
	}
	equal(t, "the messages", chat.titles("node-down"), []string{"[Firing] Duly node-down: Node c", "[Cleared] Duly node-down: Node c"})
}

func TestEachNodeTellsThatItsStoreIsDownByTheRoutesThatItKnew(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n := r.nodes[0]
		n.newAlertRoute("chat", func(w http.ResponseWriter, _ delivery) { w.WriteHeader(http.StatusBadGateway) })
		mail := n.newAlertRoute("mail", nil)
		n.call(http.StatusCreated, "PUT /v1/contacts/lin", `{"addresses": {"email": "lin@example.com"}}`)
		n.duly("alert", "route", "chat", "--fallback", "mail", "--to", "lin")
		n.call(http.StatusOK, "PUT /v1/alerts/store-down", `{"metric": "store_down", "for": "1s"}`)
		var firing, cleared []string
		for _, n := range r.nodes {
			restartNode(n) // it has then read the routes for certain
			firing, cleared = append(firing, "[Firing] Duly store-down: Node "+n.name()), append(cleared,
				"[Cleared] Duly store-down: Node "+n.name())
		}

		end := r.outages()[0].begin(r)
		told := mail.nth("store-down", len(r.nodes))
		contains(t, told.Body, "it cannot use its store", "Cause: ", "until the store is back")
		equal(t, "the address", told.Addresses["email"], "lin@example.com")
		equal(t, "the messages", slices.Sorted(slices.Values(mail.titles("store-down"))), firing)

		end()
		mail.nth("store-down", 2*len(r.nodes))
		equal(t, "the later messages", slices.Sorted(slices.Values(mail.titles("store-down")[len(r.nodes):])), cleared)
		equal(t, "what still fires", n.alertSubjects("store-down"), nil)
	})
}

func TestAScanIsStaleAnHourAfterARunThatNoneHasCompleted(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n, hook := r.nodes[0], newReceiver(t, nil)
		n.persistent = true
		hook.lead.Store(int64(24 * time.Hour))
		var broken atomic.Bool
		n.scanListing(newPagedListing(t, func(_ *http.Request, page int) int {
			if page == 3 && broken.Load() {
				return http.StatusForbidden
			}
			return http.StatusOK
		}), hook, taskPerItem)
		n.call(http.StatusCreated, "PUT /v1/scans/never-run", strings.Replace(listingScan(taskPerItem), "late", "never-run", 1))
		chat := n.routeAlertsToChat()
		n.call(http.StatusCreated, "PUT /v1/alerts/strict", `{"metric": "scan_stale", "scan": "late", "threshold": "2h"}`)
		equal(t, "the first run", n.scanOnce("late").Coverage, "complete")

		// A scan that merely rests is stale only by a threshold.
		r.stepClock(3 * time.Hour)
		contains(t, chat.nth("strict", 1).Body, "Scan late: no complete run for 3 hours", "; the last ended ")
		equal(t, "scans that are stale by the standard", n.alertSubjects("scan-stale"), nil)
		equal(t, "scans that the scoped alert fires about", n.alertSubjects("strict"), []string{"late"})

		broken.Store(true)
		equal(t, "the second run", n.scanOnce("late").Coverage, "partial")
		r.stepClock(3*time.Hour + 50*time.Minute)
		n.awaitAlert("strict", "3 hours 5")
		equal(t, "scans that are stale within the hour", n.alertSubjects("scan-stale"), nil)
		r.stepClock(4*time.Hour + time.Minute)
		told := chat.nth("scan-stale", 1)
		equal(t, "the title", told.Title, "[Firing] Duly scan-stale: Scan late")
		contains(t, told.Body, "no complete run for 4 hours", "Cause: ", "403")
		contains(t, n.obeyAlert(told.Firings[0]), "partial")

		broken.Store(false)
		n.duly("scan", "run", "late", "--wait")
		equal(t, "the next message", chat.nth("scan-stale", 2).Title, "[Cleared] Duly scan-stale: Scan late")
		equal(t, "what the scoped alert still fires about", n.alertSubjects("strict"), nil)
	})
}

func TestALongFirstAttemptRaisesNoAlert(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		n, answer := r.nodes[0], make(chan struct{})
		n.persistent = true
		hook := newReceiver(t, func(http.ResponseWriter, delivery) { stall(t, answer) })
		n.target("slow", hook.url, `"timeout": "30m"`)
		n.target("stopped", hook.url, `"paused": true`) // its task, which is as old, shows that the alerts have looked
		n.add("long", "slow", "0s")
		n.add("held", "stopped", "0s")
		hook.await("long", 1)
		r.stepClock(10 * time.Minute)
		n.call(http.StatusOK, "PUT /v1/alerts/delivery-ratio", `{"metric": "delivery_ratio"}`)
		n.call(http.StatusOK, "PUT /v1/alerts/lateness", `{"metric": "lateness"}`)
		held := n.awaitAlert("delivery-ratio", "Target stopped")
		equal(t, "targets that deliver too little", n.alertSubjects("delivery-ratio"), []string{"stopped"})

		close(answer)
		n.await("long", wire.Delivered)
		n.obeyAlert(held)
		n.awaitAlert("lateness", "Target stopped")
		equal(t, "targets that are late", n.alertSubjects("lateness"), []string{"stopped"})
	})
}
