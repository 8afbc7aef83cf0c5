package e2e

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func TestAFailedPageLeavesAGapThatTheNextRunFills(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		var mended atomic.Bool
		l := newPagedListing(t, func(_ *http.Request, page int) int {
			if page == 3 && !mended.Load() {
				return http.StatusInternalServerError
			}
			return http.StatusOK
		})
		r, n := newReceiver(t, nil), s.start()
		n.scanListing(l, r, digestOfItems)

		cut := n.scanOnce("late")
		equal(t, "the run", cut.summary(), "dead partial: scanned 4, matched 4, created 4, deduplicated 0, failed 0; sent 1 of 1")
		contains(t, cut.StoppedBecause, "page 3", "500")
		equal(t, "what is kept", n.lateKeys(), everyListedKey()[:4])
		lacks(t, n.get("/v1/scans/late").body, "last_complete_at")

		mended.Store(true)
		equal(t, "the next run", n.scanOnce("late").summary(),
			"delivered complete: scanned 6, matched 6, created 6, deduplicated 0, failed 0; sent 1 of 1")
		equal(t, "the pages", l.asked(), []int{1, 2, 3, 3, 4, 5})
		equal(t, "the findings", n.lateKeys(), everyListedKey())
		digests := n.lateBodies(r)
		if len(digests) != 2 {
			t.Fatalf("the digests: %q", digests)
		}
		contains(t, digests[0], "Late (partial)", "there may be more", "item 1.", "item 4.")
		contains(t, digests[1], "item 5.", "item 10.")
		lacks(t, digests[1], "partial", "item 4.")
	})
}

func TestADaysScanAskedForTwiceAtOnceRunsOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		asked := make(chan struct{})
		l := newPagedListing(t, func(request *http.Request, _ int) int {
			select {
			case <-asked:
			case <-request.Context().Done():
			}
			return http.StatusOK
		})
		r, n := newReceiver(t, nil), s.start()
		n.scanListing(l, r, `"zone": "UTC", "repeat": {"per": "day"}, `+digestOfItems)
		const route, day = "POST /v1/scans/late/run", `{"business_date": "2027-03-01"}`

		statuses := make([]int, 2)
		var callers sync.WaitGroup
		for i := range statuses {
			callers.Go(func() {
				answer, err := n.try(route, day)
				if statuses[i] = answer.status; err != nil {
					t.Error(err)
				}
			})
		}
		callers.Wait()
		close(asked)
		slices.Sort(statuses)
		equal(t, "the answers", statuses, []int{http.StatusOK, http.StatusCreated})
		equal(t, "the run", n.scanSettled("late").summary(),
			"delivered complete: scanned 10, matched 10, created 10, deduplicated 0, failed 0; sent 1 of 1")
		equal(t, "runs", len(n.scanRecords("late")), 1)

		n.call(http.StatusCreated, route, day)
		equal(t, "the day again", n.scanSettled("late").summary(),
			"delivered complete: scanned 10, matched 10, created 0, deduplicated 10, failed 0; sent 0 of 0")
		equal(t, "messages", len(n.lateBodies(r)), 1)
	})
}

func TestAQuietScanIsOnRecordAndSendsNothing(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r, n := newReceiver(t, nil), s.start()
		n.scanListing(newPagedListing(t, nil), r, `"when": "item.id > 100", `+digestOfItems)
		run := n.scanOnce("late")
		equal(t, "the run", run.summary(), "delivered complete: scanned 10, matched 0, created 0, deduplicated 0, failed 0; sent 0 of 0")
		equal(t, "its version", run.Version, 1)
		equal(t, "its tasks", n.taskIDs("scan=late"), nil)
		contains(t, n.get("/v1/scans/late").body, "last_complete_at")
		contains(t, n.get("/v1/scans/late/runs").body, `"matched":0`, `"created":0`, `"deduplicated":0`, `"failed":0`, `"due":0`)
	})
}

func TestAnUntouchedRowIsFoundPastItsDeadline(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		db := userdbtest.SQLite(t)
		// The second row moves the position past the first, which no reading of changes meets again.
		db.Run(`CREATE TABLE tasks (id INTEGER PRIMARY KEY, due_at DATETIME, updated_at DATETIME)`,
			`INSERT INTO tasks VALUES (1, '2999-01-01 00:00:00', '2020-01-01 00:00:00'), (2, '2999-01-01 00:00:00', '2021-01-01 00:00:00')`)
		r, n := newReceiver(t, nil), s.start("--allow-files", db.Folder)
		n.target("hook", r.url)
		n.call(http.StatusCreated, "PUT /v1/sources/shop", string(db.Document(nil)))
		const scan = `{"source": "shop", "query": "SELECT * FROM tasks", "key": "id", "when": "item.due_at < now",
			"action": {"target": "hook", "id": "late-{{ item.id }}"}, "changes": {"column": "updated_at"`
		contains(t, n.call(http.StatusUnprocessableEntity, "PUT /v1/scans/late", scan+`}}`).body, "full_every")
		n.call(http.StatusCreated, "PUT /v1/scans/late", scan+`, "full_every": "2s"}}`)
		equal(t, "matches at first", n.scanOnce("late").Matched, 0)

		// Set only now, so that a slow machine cannot pass the deadline before the first run. updated_at stays as it is.
		db.Run(`UPDATE tasks SET due_at = datetime('now', '+1 second') WHERE id = 1`)
		var run scanRecord
		eventually(t, "a run that finds the row", func() bool {
			run = n.scanOnce("late")
			return run.Created > 0
		})
		equal(t, "the run", run.summary(), "delivered complete: scanned 2, matched 1, created 1, deduplicated 0, failed 0; sent 1 of 1")
		equal(t, "incremental", run.Incremental, false)
		equal(t, "requests", len(r.got("late-1")), 1)
	})
}

func TestAScanGoesOnFromItsPositionAfterItsNodeEnds(t *testing.T) {
	t.Parallel()
	for signal, end := range map[string]func(*node){"SIGKILL": func(n *node) { n.kill() }, "SIGTERM": (*node).stop} {
		t.Run(signal, func(t *testing.T) {
			onEachStore(t, func(t *testing.T, s *site) {
				// Page 3 hangs for the first node, so one that waited for the scan would not end.
				var ended atomic.Bool
				l := newPagedListing(t, func(request *http.Request, page int) int {
					if page == 3 && !ended.Load() {
						<-request.Context().Done()
					}
					return http.StatusOK
				})
				r, n := newReceiver(t, nil), s.start("--lease", "3s")
				n.scanListing(l, r, `"timeout": "5m", `+taskPerItem)
				n.call(http.StatusCreated, "POST /v1/scans/late/run", "")
				eventually(t, "two pages to be acted on", func() bool {
					return n.scanRecords("late")[0].Delivery.Delivered == 4 && slices.Contains(l.asked(), 3)
				})
				end(n)
				ended.Store(true)

				n = s.start()
				equal(t, "the run", n.scanSettled("late").summary(),
					"delivered complete: scanned 10, matched 10, created 10, deduplicated 0, failed 0; sent 10 of 10")
				equal(t, "runs", len(n.scanRecords("late")), 1)
				equal(t, "the pages", slices.Compact(l.asked()), []int{1, 2, 3, 4, 5})
				equal(t, "the findings", n.lateKeys(), everyListedKey())
				equal(t, "requests", len(n.lateBodies(r)), 10)
			})
		})
	}
}
