package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// everything is what the API shows of a store that is at rest.
func everything(c caller) (shown []string) {
	for _, path := range []string{
		"/v1/tasks?limit=1000", "/v1/tasks?label=shop:%E4%B8%80", "/v1/ledger?from=2020-01-01T00:00:00Z&to=2120-01-01T00:00:00Z",
		"/v1/targets", "/v1/targets/shop/versions", "/v1/tokens", "/v1/namespaces", "/v1/audit",
	} {
		shown = append(shown, c.get(path).body)
	}
	return shown
}

func TestABackupRestoresWholeIntoEitherKindOfStore(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		r := newReceiver(t, func(w http.ResponseWriter, d delivery) {
			if d.taskID == "refused" {
				w.WriteHeader(http.StatusGone)
			}
			_, _ = io.WriteString(w, `{"n": 9007199254740993}`)
		})
		n := s.start()
		n.target("next", r.url)
		n.target("shop", r.url)
		n.call(http.StatusOK, "PUT /v1/targets/shop",
			fmt.Sprintf(`{"type": "http", "url": %q, "secret": %q, "then": [{"target": "next", "after": "1h"}]}`, r.url, signingKey))
		n.duly("namespace", "create", "team")
		producer := n.newToken("shop", wire.Producer)
		n.add("sent", "shop", "0s", `"payload": { "a" : "<一>" }`, `"labels": {"shop": "一"}`)
		n.add("refused", "shop", "0s")
		n.add("waiting", "shop", "1d", `"priority": "low"`, `"expires_after": "1h"`)
		n.call(http.StatusOK, "PATCH /v1/tasks/waiting", `{"after": "2d"}`)
		n.await("sent", wire.Delivered)
		n.await("refused", wire.Dead)
		file := filepath.Join(s.home, "duly.backup")
		contains(t, n.duly("backup", file), "4 tasks")
		n.as(producer).call(http.StatusForbidden, "GET /v1/backup", "")
		want := everything(n.caller)
		if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
			t.Error(info, err)
		}

		storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
			other := newSite(t, kind)
			contains(t, other.run("duly", "restore", file, "--db", other.db).exits(0), "4 tasks")
			contains(t, other.run("duly", "restore", file, "--db", other.db).exits(1), "not empty")
			restored := other.start()
			equal(t, "the restored store", everything(restored.caller), want)

			// Its tokens, keys, ids and numbering all go on working.
			restored.as(producer).add("new", "shop", "0s")
			restored.call(http.StatusOK, "POST /v1/tasks", taskJSON("refused", "shop", "0s"))
			restored.call(http.StatusOK, "POST /v1/tasks/waiting/run", "")
			restored.target("another", r.url)
			restored.call(http.StatusConflict, "DELETE /v1/targets/next", "")
			restored.await("new", wire.Delivered)
			restored.await("waiting", wire.Delivered)
		})
	})
}

func TestABackupUnderLoadIsConsistentAndItsRunningTasksGoOn(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		backedUp := make(chan struct{})
		r := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
			if strings.HasPrefix(d.taskID, "held") {
				select {
				case <-backedUp:
				case <-t.Context().Done():
				}
			}
		})
		n := s.start()
		n.target("safe", r.url, `"timeout": "5m"`)
		n.target("once", r.url, `"timeout": "5m"`, `"idempotent": false`)
		held := n.add("held-safe", "safe", "0s")
		n.add("held-once", "once", "0s")
		r.await("held-safe", 1)
		r.await("held-once", 1)

		var load sync.WaitGroup
		load.Go(func() {
			for i := range 5000 {
				select {
				case <-backedUp:
					return
				default:
					if _, err := n.try("POST /v1/tasks", taskJSON(fmt.Sprint(i), "safe", "0s")); err != nil {
						t.Error(err)
					}
				}
			}
		})
		r.await("20", 1)
		n.duly("backup", "duly.backup")
		close(backedUp)
		load.Wait()
		n.stop()

		s.db = storetest.SQLite(t)
		s.run("duly", "restore", "duly.backup", "--db", s.db, "--paused").exits(0)
		restored := s.start()
		restored.await("held-once", wire.Unconfirmed)
		restored.await("held-safe", wire.Scheduled)
		ledger := decode[wire.Ledger](restored.get("/v1/ledger"))
		equal(t, "tasks in the ledger", int(ledger.Due), len(restored.taskIDs("limit=1000")))
		equal(t, "delivered ones", int(ledger.Delivered), len(restored.taskIDs("state=delivered")))
		status := decode[wire.Status](restored.get("/v1/status"))
		equal(t, "the backlog", status.Targets[2].Backlog, ledger.Open)
		equal(t, "the target", status.Targets[2].State, wire.TargetPaused)
		contains(t, restored.duly("status"), "safe", "paused", " up ")

		restored.duly("target", "resume", "safe")
		equal(t, "the repeat's id", r.await("held-safe", 2).header.Get("Webhook-Id"), held.DeliveryID)
	})
}

func TestABadBackupIsRefusedAndLeavesTheStoreEmpty(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start("--db", storetest.SQLite(t))
		n.target("shop", "http://127.0.0.1:9/")
		n.add("a", "shop", "1d")
		whole := n.duly("backup", "-")
		unzipped, err := gzip.NewReader(bytes.NewReader([]byte(whole)))
		must(t, err)
		text, err := io.ReadAll(unzipped)
		must(t, err)
		plain := string(text)

		for content, want := range map[string]string{
			"": "not a backup", "kind: Target\n": "not a backup", whole[:len(whole)-6]: "cut short",
			plain[:strings.LastIndex(plain, `{"rows"`)]:                                       "cut short",
			strings.Replace(plain, `"duly_backup":`, `"duly_backup":9999`, 1):                 "newer version",
			strings.Replace(plain, `"table":"tasks"`, `"table":"tasks; DROP TABLE queue"`, 1): "damaged",
		} {
			s.write("bad.backup", content)
			contains(t, s.run("duly", "restore", "bad.backup", "--db", s.db).exits(1), want)
		}
		s.write("plain.backup", "\ufeff"+strings.ReplaceAll(plain, "\n", "\r\n"))
		contains(t, s.run("duly", "restore", "plain.backup", "--db", s.db).exits(0), "1 task")

		s.write("precious.txt", "not a backup")
		contains(t, n.command("backup", "precious.txt").exits(1), "left alone")
	})
}
