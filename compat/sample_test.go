package compat

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/backup"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/migrations"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// sample is what was known of a store when it was copied.
type sample struct {
	At      time.Time `json:"at"`
	Format  int64     `json:"format"`
	Token   string    `json:"token"`
	Session string    `json:"session"`
	// Retrying is the delivery id under which the task of that name has been tried.
	Retrying string  `json:"retrying"`
	Answers  answers `json:"answers"`
}

func TestReleasedSamplesOpenWhole(t *testing.T) {
	t.Parallel()
	eachRelease(t, func(t *testing.T, r release) {
		t.Parallel()
		storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
			t.Parallel()
			r.checkStore(t, kind)
			r.checkBackup(t, kind)
		})
	})
}

// This keeps fill in step with the code, so that a new table is noticed when it is added and not at the release.
func TestUpcomingSamplesOpenWhole(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		t.Parallel()
		r, address := upcoming(t), kind(t)
		r.makeSample(t, address)
		r.checkStore(t, kind)
		if isPostgres(address) {
			r.checkBackup(t, storetest.SQLite)
		}
	})
}

func isPostgres(address string) bool { return strings.HasPrefix(address, "postgres") }

func (r release) makeSample(t *testing.T, address string) {
	n, received, s := fill(t, address)
	defer n.stop()
	name, copyStore := sqliteSample, r.copySQLite
	if isPostgres(address) {
		name, copyStore = postgresSample, r.copyPostgres
		stopFolding(t, address)
	}
	n.add("latest", "orders", `"after": "1d"`)
	s.Format, s.Retrying, s.Answers = migrations.LatestFormat(), received.got("retrying").header.Get("Webhook-Id"), n.askEverything()
	copyStore(t, address)
	text, err := wire.Marshal(s)
	must(t, err)
	r.write(t, name, text)
}

func (r release) checkStore(t *testing.T, kind storetest.Kind) {
	t.Run("store", func(t *testing.T) {
		t.Parallel()
		if address := kind(t); isPostgres(address) {
			_, err := connect(t, address).Exec(t.Context(), string(r.read(t, postgresFile)))
			must(t, err)
			r.checkSample(t, postgresSample, address)
		} else {
			must(t, os.WriteFile(address, r.read(t, sqliteFile), 0o600))
			r.checkSample(t, sqliteSample, address, "ledger_deltas")
		}
	})
}

func (r release) checkBackup(t *testing.T, kind storetest.Kind) {
	t.Run("backup", func(t *testing.T) {
		t.Parallel()
		address := kind(t)
		_, err := backup.Restore(t.Context(), bytes.NewReader(r.read(t, backupFile)), address)
		must(t, err)
		r.checkSample(t, postgresSample, address, "nodes")
	})
}

// checkSample opens a copy. unused are the tables that such a copy never has rows in.
func (r release) checkSample(t *testing.T, name, address string, unused ...string) {
	var s sample
	must(t, json.Unmarshal(r.read(t, name), &s))
	for _, table := range emptyTables(t, address, s.Format) {
		if !slices.Contains(unused, table) {
			t.Errorf("the sample has nothing in %s; have fill make such a record", table)
		}
	}
	received := newReceiver(t)
	received.ailing.Store(true)
	n := startNode(t, address, received, stoppedAt(s.At))
	r.checkDeclared(t, answerKinds, n.lostAnswers(s.Answers))
	if n.heldUp().AcknowledgedBy == "" {
		t.Error("the alert is no longer acknowledged")
	}
	n.checkDefinitions()
	n.checkAccess(s)
	n.stop()

	received.ailing.Store(false)
	n = startNode(t, address, received, runningFrom(s.At.AddDate(0, 0, 6)))
	n.checkOpenTasks(s, received)
	n.checkOtherOpenWork(s)
}

func emptyTables(t *testing.T, address string, format int64) (empty []string) {
	db, err := engines.Open(t.Context(), address, store.Options{Format: format})
	must(t, err)
	defer db.Close()
	must(t, db.Read(t.Context(), func(tx *store.Tx) error {
		tables, err := tx.Tables()
		for i := 0; i < len(tables) && err == nil; i++ {
			var filled bool
			if filled, err = tx.Get(`SELECT 1 FROM `+tables[i].Name+` LIMIT 1`, nil, new(int64)); !filled {
				empty = append(empty, tables[i].Name)
			}
		}
		return err
	}))
	return empty
}

// checkDefinitions saves each again as it is, which today's rules must allow.
func (n node) checkDefinitions() {
	var documents []json.RawMessage
	for _, kind := range wire.Kinds() {
		documents = append(documents, list[json.RawMessage](n, "/v1/"+kind.Collection())...)
	}
	for _, applied := range n.apply(documents) {
		if applied.Effect != wire.Unchanged {
			n.t.Errorf("saving %s %s again changed %q", applied.Kind, applied.Name, applied.Fields)
		}
	}
}

func (n node) checkAccess(s sample) {
	n.as(s.Session).task(waitingID)
	n.as(n.signIn(user, password)).task(waitingID)
	n.as(s.Token).call("POST /v1/tasks", waitingRequest) // a repeat, not a conflict
	var inbox wire.List[wire.Message]
	must(n.t, json.Unmarshal(s.Answers[wire.DefaultNamespace]["/v1/inbox/lin"], &inbox))
	opened := 0
	for _, message := range inbox.Items {
		if path, signed := strings.CutPrefix(message.Link, publicURL); signed {
			n.as("").call("GET "+path, "")
			opened++
		}
	}
	if opened == 0 {
		n.t.Error("the inbox has no signed link")
	}
}

func (n node) checkOpenTasks(s sample, received *receiver) {
	n.call("POST /v1/targets/held/resume", "")
	n.call("POST /v1/tasks/awaited/complete", `{"ok": true}`)
	n.call("POST /v1/tasks/unconfirmed/resolve", `{"as": "delivered"}`)
	n.add("new", "guarded", `"after": "0s", "payload": {"vip": false}`)
	for _, id := range []string{waitingID, "edited", "latest", "retrying", "held-1", "held-2", "awaited", "unconfirmed", "new"} {
		n.await(id, wire.Delivered)
	}
	n.in("other").await("waiting", wire.Delivered)

	verifier, err := webhooks.NewWebhook(signingKey)
	must(n.t, err)
	got := received.got(waitingID)
	must(n.t, verifier.Verify([]byte(got.body), got.header))
	for what, values := range map[string][2]string{
		"the payload":                        {got.body, waitingPayload},
		"a header that is stored as secret":  {got.header.Get("X-Shop"), "written-out"},
		"the delivery id of a retry":         {received.got("retrying").header.Get("Webhook-Id"), s.Retrying},
		"what a finished task has sent anew": {received.got("delivered").body, ""},
	} {
		if values[0] != values[1] {
			n.t.Errorf("%s is %q, want %q", what, values[0], values[1])
		}
	}
}

func (n node) checkOtherOpenWork(s sample) {
	n.awaitRunAfter("hourly", s.At)
	n.awaitRunAfter("daily", s.At)
	steps := n.steps("lease")
	n.await(steps[slices.IndexFunc(steps, func(step wire.ReminderStep) bool {
		return step.Step == 2 && !step.Fallback
	})].Task, wire.Delivered)

	resumed := n.awaitScan("pages", 2)
	n.call("POST /v1/scans/customers/run", "{}")
	again := n.awaitScan("customers", 2)
	const want = "pages: 3 read, complete; customers: 1 matched, 0 acted on again"
	if got := fmt.Sprintf("pages: %d read, %s; customers: %d matched, %d acted on again",
		resumed.Scanned, resumed.Coverage, again.Matched, again.Created); got != want {
		n.t.Errorf("got %s, want %s", got, want)
	}
	whole := 0
	for _, message := range list[wire.Message](n, "/v1/inbox/lin") {
		if strings.Count(message.Body, "- page ") == 3 {
			whole++
		}
	}
	if whole != 2 {
		n.t.Errorf("%d digests have all three pages, want the one before the sample and the one that it interrupted", whole)
	}
}
