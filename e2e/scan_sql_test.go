package e2e

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

// specifiedScan is the example that scans were specified by. Keep it as it is written.
const specifiedScan = `
kind: Source
name: shop
type: postgres                   # mysql | sqlite (with dsn), http, files
dsn: ${secret.SHOP_DSN}
zone: Asia/Shanghai              # of columns that carry none, and of :now; without it such a column is an error
writable: true                   # default false; only sql targets write
---
kind: Scan
name: overdue-tasks
source: shop
query: SELECT id, title, owner, due_at FROM tasks WHERE status <> 'done'    # may bind :now and others
key: id
page_size: 500
when: item.due_at < now
level: 'now - item.due_at > duration("3d") ? "high" : "low"'
repeat: {per: level, every: 3d}  # act once per item (default) | level | change | day (the business date) | run
action: {target: todo-api, id: "todo:{{ item.id }}:{{ business_date }}", payload: {id: "{{ item.id }}", title: "{{ item.title }}"}}
budget: {time: 10m, items: 1000000, tokens: 200000}
preview: false                   # a preview uses up no live cursor or de-duplication
---
kind: Target
name: close-order
type: sql
source: shop
statements:                      # one transaction; :NAME binds a payload field
  - {sql: "UPDATE orders SET status = 'closed' WHERE id = :id AND status = 'pending'", no_rows: skip}
  - {sql: "UPDATE stock SET frozen = frozen - :qty, available = available + :qty WHERE sku = :sku", no_rows: fail}
receipts: {table: duly_receipts, create: true}      # written in the same transaction, which makes the effect exactly-once
then: [{target: return-coupon}]
---
kind: Parameter
name: order_timeout              # param("order_timeout", item.category)
type: duration
values: {default: 30m, flash: 5m, presale: 2h}
min: 1m
max: 24h
`

func TestTheSpecifiedScanWorksAsWritten(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		db := userdbtest.Postgres(t)
		db.Run(`CREATE TABLE tasks (id bigint PRIMARY KEY, title text, owner text, status text, due_at timestamp)`,
			`INSERT INTO tasks SELECT id, title, 'lin', status, now() AT TIME ZONE 'Asia/Shanghai' + due::interval FROM (VALUES
				(1, 'Report', 'open', '-1 hour'), (2, 'Audit', 'open', '-4 days'), (3, 'Plan', 'open', '1 hour'), (4, 'Filed',
				'done', '-1 day')
			) AS v (id, title, status, due)`,
			`CREATE TABLE orders (id bigint PRIMARY KEY, status text)`, `INSERT INTO orders VALUES (7, 'pending')`,
			`CREATE TABLE stock (sku text PRIMARY KEY, frozen int, available int)`, `INSERT INTO stock VALUES ('tea', 2, 0)`)
		s.env = append(s.env, "DULY_SECRET_SHOP_DSN="+db.DSN)
		s.write("scan.yaml", specifiedScan)
		r, n := newReceiver(t, nil), s.start()
		n.target("todo-api", r.url)
		n.target("return-coupon", r.url)
		n.duly("apply", "-f", "scan.yaml")

		n.duly("scan", "run", "overdue-tasks", "--business-date", "2027-03-01", "--wait")
		equal(t, "the run", n.scanSettled("overdue-tasks").summary(),
			"delivered complete: scanned 3, matched 2, created 2, deduplicated 0, failed 0; sent 2 of 2")
		equal(t, "a to-do", r.await("todo:1:2027-03-01", 1).body, `{"id":1,"title":"Report"}`)
		findings := list[wire.Finding](n.caller, "/v1/scans/overdue-tasks/findings?limit=10")
		equal(t, "levels", each(findings, func(f wire.Finding) string { return f.Key + " " + f.Level }), []string{"2 high", "1 low"})
		contains(t, n.duly("scan", "runs", "overdue-tasks"), "complete", "2 delivered")
		contains(t, n.duly("scan", "findings", "overdue-tasks"), "Audit", "high")
		contains(t, n.duly("scan", "explain", "overdue-tasks", "1"), "todo:1:2027-03-01")

		db.Run(`UPDATE tasks SET due_at = due_at - interval '5 days' WHERE id = 1`)
		equal(t, "a new level", n.scanOnce("overdue-tasks").summary(),
			"delivered complete: scanned 3, matched 2, created 1, deduplicated 1, failed 0; sent 1 of 1")

		n.add("close-7", "close-order", "0s", `"payload": {"id": 7, "qty": 2, "sku": "tea"}`)
		n.await("close-7", wire.Delivered)
		equal(t, "the stock", db.Int(`SELECT available FROM stock`), 2)
		equal(t, "what follows", len(n.taskIDs("target=return-coupon")), 1)

		// The target of the scan's runs is Duly's own, so it is neither listed nor exported.
		exported := n.duly("get", "--yaml")
		lacks(t, n.duly("get", "targets")+n.get("/v1/targets").body+exported, "scan:overdue-tasks")
		s.write("all.yaml", exported)
		n.duly("apply", "-f", "all.yaml")
		equal(t, "the version after applying the export", n.scanOnce("overdue-tasks").Version, 1)
		n.duly("namespace", "create", "copy")
		n.stop()
		s.env = append(s.env, "DULY_SECRET__COPY__SHOP_DSN="+db.DSN, "DULY_SECRET__COPY__KEY="+signingKey)
		n = s.start()
		n.duly("apply", "-f", "all.yaml", "--namespace", "copy")
		equal(t, "the copy", n.duly("get", "--yaml", "--namespace", "copy"), exported)
	})
}

func TestAReminderFollowsItsRow(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		db := userdbtest.SQLite(t)
		db.Run(`CREATE TABLE contracts (id INTEGER PRIMARY KEY, title TEXT, ends_at DATETIME)`,
			`INSERT INTO contracts VALUES (1, 'Lease', '2090-01-01 00:00:00'), (2, 'Cleaning', '2090-01-01 00:00:00'), (3, 'Power', `+
				`'2090-01-01 00:00:00')`)
		n := s.start("--allow-files", db.Folder)
		n.defineLadder()
		n.call(http.StatusCreated, "PUT /v1/sources/shop", string(db.Document(nil)))
		n.call(http.StatusCreated, "PUT /v1/scans/ending", `{"source": "shop", "query": "SELECT * FROM contracts", "key": "id",
			"action": {"reminder": {"policy": "renewal", "due_at": "{{ item.ends_at }}", "to": ["lin"],
			"title": "{{ item.title }}", "gone": "done"}}}`)
		reminders := func() []string {
			return slices.Sorted(slices.Values(each(list[wire.Reminder](n.caller, "/v1/reminders?limit=10"), func(r wire.Reminder) string {
				return r.ID + " " + r.Title + " " + r.DueAt.UTC().Format(time.DateOnly) + " " + string(r.State)
			})))
		}
		n.duly("scan", "run", "ending", "--wait")
		equal(t, "at first", reminders(), []string{
			"ending:1 Lease 2090-01-01 open", "ending:2 Cleaning 2090-01-01 open", "ending:3 Power 2090-01-01 open",
		})

		db.Run(`UPDATE contracts SET title = 'New lease', ends_at = '2091-06-01 00:00:00' WHERE id = 1`,
			`DELETE FROM contracts WHERE id = 2`)
		n.duly("scan", "run", "ending", "--wait")
		equal(t, "then", reminders(), []string{
			"ending:1 New lease 2091-06-01 open", "ending:2 Cleaning 2090-01-01 done", "ending:3 Power 2090-01-01 open",
		})
	})
}
