package e2e

import (
	"path/filepath"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestABackupKeepsAScansMemoryAndPosition(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		l, r, n := newPagedListing(t, nil), newReceiver(t, nil), s.start()
		n.scanListing(l, r, `"budget": {"items": 6}, `+taskPerItem)
		equal(t, "the first run", n.scanOnce("late").summary(),
			"delivered partial: scanned 6, matched 6, created 6, deduplicated 0, failed 0; sent 6 of 6")
		records := func() string { return n.get("/v1/scans/late/runs").body + n.get("/v1/scans/late/findings").body }
		want := records()
		n.duly("backup", "duly.backup")
		n.stop()

		otherKind := storetest.SQLite
		if filepath.IsAbs(s.db) {
			otherKind = storetest.Postgres
		}
		s.db = otherKind(t)
		s.run("duly", "restore", "duly.backup", "--db", s.db).exits(0)
		n = s.start()
		equal(t, "the records", records(), want)
		equal(t, "the rest", n.scanOnce("late").summary(),
			"delivered complete: scanned 4, matched 4, created 4, deduplicated 0, failed 0; sent 4 of 4")
		equal(t, "the pages", l.asked(), []int{1, 2, 3, 4, 5})
		equal(t, "from the start", n.scanOnce("late").summary(),
			"delivered partial: scanned 6, matched 6, created 0, deduplicated 6, failed 0; sent 0 of 0")
		equal(t, "the findings", n.lateKeys(), everyListedKey())
	})
}
