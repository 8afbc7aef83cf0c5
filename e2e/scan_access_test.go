package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

func TestASourceIsNeitherOutsideItsFoldersNorTheStore(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		inside, outside := userdbtest.SQLite(t), userdbtest.SQLite(t)
		folders := inside.Folder
		if filepath.IsAbs(s.db) {
			folders += "," + filepath.Dir(s.db)
		}
		n := s.start("--allow-files", folders)
		for _, document := range []string{string(outside.Document(nil)), fmt.Sprintf(`{"type": "files", "path": %q}`, outside.Folder)} {
			contains(t, n.call(http.StatusUnprocessableEntity, "PUT /v1/sources/shop", document).body, "--allow-files")
		}
		n.call(http.StatusCreated, "PUT /v1/sources/shop", string(inside.Document(nil)))
		if filepath.IsAbs(s.db) {
			contains(t, n.call(http.StatusUnprocessableEntity, "PUT /v1/sources/own", fmt.Sprintf(`{"type": "sqlite", "dsn": %q}`,
				s.db)).body, "own store")
			return
		}

		// A server has many addresses, so the store is known only once a connection is made.
		n.target("hook", newReceiver(t, nil).url)
		n.call(http.StatusCreated, "PUT /v1/sources/own", fmt.Sprintf(`{"type": "postgres", "dsn": %q}`, s.db))
		n.call(http.StatusCreated, "PUT /v1/scans/own", `{"source": "own", "query": "SELECT 1 AS id", "key": "id", `+taskPerItem+`}`)
		run := n.scanOnce("own")
		equal(t, "the run", run.summary(), "dead none: scanned 0, matched 0, created 0, deduplicated 0, failed 0; sent 0 of 0")
		contains(t, run.StoppedBecause, "own store")
	})
}

func TestScansKeepToRolesAndNamespaces(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.env = append(s.env, "DULY_SECRET__TEAM__KEY="+signingKey)
		l, r, n := newPagedListing(t, nil), newReceiver(t, nil), s.start()
		n.scanListing(l, r, taskPerItem)
		viewer, operator := n.as(n.newToken("viewer", wire.Viewer)), n.as(n.newToken("operator", wire.Operator))
		trial := `{"document": ` + listingScan(taskPerItem) + `}`

		viewer.call(http.StatusForbidden, "POST /v1/scans/late/run", "")
		operator.call(http.StatusForbidden, "PUT /v1/scans/late", listingScan(digestOfItems))
		operator.call(http.StatusForbidden, "POST /v1/scan-trials", trial)
		equal(t, "a dry run's findings", len(decode[wire.ScanTrialResult](n.call(http.StatusOK, "POST /v1/scan-trials", trial)).Findings),
			10)
		equal(t, "what it left", len(n.scanRecords("late"))+len(n.lateKeys())+len(n.taskIDs("scan=late")), 0)
		equal(t, "an operator's run", operator.scanOnce("late").Created, 10)
		equal(t, "a viewer's findings", viewer.lateKeys(), everyListedKey())
		contains(t, viewer.get("/v1/scans/late/explain?key=1").body, `"acted":true`)

		n.duly("namespace", "create", "team")
		team := n.as(n.in("team").newToken("lead", wire.Admin)).in("team")
		for _, route := range []string{
			"GET /v1/sources/listing", "GET /v1/scans/late/runs", "GET /v1/scans/late/findings", "GET /v1/scans/late/explain?key=1",
			"POST /v1/scans/late/run",
		} {
			team.call(http.StatusNotFound, route, "")
		}
		refusal, err := team.try("POST /v1/scan-trials", trial)
		must(t, err)
		equal(t, "a dry run on our source", refusal.status/100, 4)
		team.scanListing(l, newReceiver(t, nil), taskPerItem)
		equal(t, "their findings at first", team.lateKeys(), nil)
		equal(t, "their run, with a memory of its own", team.scanOnce("late").Created, 10)
		equal(t, "our requests", len(n.lateBodies(r)), 10)
	})
}
