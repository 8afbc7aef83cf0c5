package sql

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	sqlsource "github.com/duly-scheduler/duly/internal/connector/source/sql"
	"github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

type testDB = userdbtest.Database

const (
	closeOrder = `"statements": [
		{"sql": "UPDATE orders SET status = 'closed' WHERE id = :id AND status = 'pending'", "no_rows": "skip"},
		{"sql": "UPDATE stock SET available = available + :qty WHERE sku = :sku", "no_rows": "fail"}]`
	withReceipts = closeOrder + `, "receipts": {"create": true}`
	first        = `{"id": 1, "qty": 2, "sku": "7"}`
)

type oneDatabase struct{ db *userdb.DB }

func (o oneDatabase) UseDatabase(_ context.Context, _, _ string, use func(*userdb.DB) error) error {
	return use(o.db)
}

func kindWith(databases source.Databases) target.Kind {
	return target.Kind{Databases: databases, Types: map[string]func() target.Settings{"sql": New(databases)}}
}

func document(fields string) []byte {
	return []byte(`{"type": "sql", "source": "shop", ` + fields + `}`)
}

// shop makes two pending orders, and connects a target to them.
func shop(t *testing.T, db *testDB, sourceFields map[string]any, fields string) *target.Connection {
	t.Helper()
	db.Run("CREATE TABLE orders (id BIGINT PRIMARY KEY, status VARCHAR(20))", "INSERT INTO orders VALUES (1, 'pending'), (2, 'pending')",
		"CREATE TABLE stock (sku VARCHAR(20) PRIMARY KEY, available INT CHECK (available >= 0))", "INSERT INTO stock VALUES ('7', 0)")
	sources := source.Kind{
		Host:  source.Host{Folders: []string{db.Folder}},
		Types: map[string]func() source.Settings{"postgres": sqlsource.Postgres, "mysql": sqlsource.MySQL, "sqlite": sqlsource.SQLite},
	}
	opened, err := sources.Open(&catalog.Definition{Document: db.Document(sourceFields)})
	brokertest.Must(t, err)
	t.Cleanup(opened.Close)
	c, err := kindWith(oneDatabase{opened.Source.(source.SQL).Database()}).Connect(&target.Target{
		Definition: &catalog.Definition{Document: document(fields)},
	})
	brokertest.Must(t, err)
	t.Cleanup(c.Close)
	return c
}

func delivery(id, payload string) target.Delivery {
	return target.Delivery{ID: id, TaskID: "task-" + id, Payload: []byte(payload)}
}

func expect(t *testing.T, got target.Outcome, kind wire.Outcome, detail string) {
	t.Helper()
	if got.Kind != kind || !strings.Contains(got.Detail.String(), detail) {
		t.Errorf("got %+v, want %s with %q", got, kind, detail)
	}
}

func expectOwnFailure(t *testing.T, got target.Outcome) {
	t.Helper()
	if got.Kind != wire.OutcomeFailed || !got.TaskOnly {
		t.Errorf("got %+v, want a failure of this task alone", got)
	}
}

func has(t *testing.T, db *testDB, query string, want int) {
	t.Helper()
	if got := db.Int(query); got != want {
		t.Errorf("%s gives %d, not %d", query, got, want)
	}
}

func TestOneTransaction(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, nil, withReceipts)
		send := func(id, payload string) target.Outcome { return c.Send(t.Context(), delivery(id, payload)) }
		expect(t, send("a", first), wire.OutcomeAccepted, "")
		expect(t, send("a", first), wire.OutcomeAccepted, "receipt")
		expect(t, send("b", first), wire.OutcomeSkipped, "statements[0]")
		expect(t, send("c", `{"id": 2}`), wire.OutcomeRefused, "qty")
		expectOwnFailure(t, send("c", `{"id": 2, "qty": 1, "sku": "none"}`))
		expectOwnFailure(t, send("c", `{"id": 2, "qty": -9, "sku": "7"}`))
		has(t, db, "SELECT COUNT(*) FROM duly_receipts", 1)
		// A row that is matched counts, though nothing in it changes.
		expect(t, send("c", `{"id": "2", "qty": 0, "sku": 7}`), wire.OutcomeAccepted, "")
		has(t, db, "SELECT available FROM stock", 2)
	})
}

func TestRepeatsAtOnce(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, nil, withReceipts)
		var sends sync.WaitGroup
		for range 12 {
			sends.Go(func() { expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeAccepted, "") })
		}
		sends.Wait()
		has(t, db, "SELECT available FROM stock", 2)
	})
}

func TestBinding(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, map[string]any{"zone": "Asia/Shanghai"}, `"statements": [
			{"sql": "SELECT 1 FROM orders WHERE id = :order.id", "no_rows": "skip"},
			{"sql": "INSERT INTO log VALUES (:task_id, :big, :exact, :at, :none, :order);"}]`)
		db.Run("CREATE TABLE log (task TEXT, big BIGINT, exact " + db.Pick("NUMERIC", "DECIMAL(30,10)", "TEXT") + ", at " +
			db.Pick("TIMESTAMP", "DATETIME", "DATETIME") + ", nought INT, whole TEXT)")
		payload := `{"order": {"id": %d}, "big": 9007199254740993, "exact": 12345678901234567890.0123456789, ` +
			`"at": "2027-03-01T04:00:00Z", "none": null}`
		expect(t, c.Send(t.Context(), delivery("a", fmt.Sprintf(payload, 3))), wire.OutcomeSkipped, "")
		expect(t, c.Send(t.Context(), delivery("b", fmt.Sprintf(payload, 1))), wire.OutcomeAccepted, "")
		has(t, db, `SELECT COUNT(*) FROM log WHERE task = 'task-b' AND big = 9007199254740993
			AND CONCAT(exact, '') = '12345678901234567890.0123456789'
			AND at = '2027-03-01 12:00:00' AND nought IS NULL AND whole = '{"id":1}'`, 1)
	})
}

func TestWhatTheSourceLacks(t *testing.T) {
	db := userdbtest.SQLite(t)
	expect(t, shop(t, db, map[string]any{"writable": nil}, closeOrder).Send(t.Context(), delivery("a", first)), wire.OutcomeFailed,
		"writable: true")
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		expect(t, shop(t, db, nil, closeOrder+`, "receipts": {}`).Send(t.Context(), delivery("a", first)), wire.OutcomeFailed,
			"receipts.create")
	})
}

func TestALockedRowFailsOneTask(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, nil, closeOrder)
		payment, err := db.Begin()
		brokertest.Must(t, err)
		_, err = payment.Exec("UPDATE orders SET status = 'paid' WHERE id = 1")
		brokertest.Must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
		defer cancel()
		expectOwnFailure(t, c.Send(ctx, delivery("a", first)))
		brokertest.Must(t, payment.Commit())
		expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeSkipped, "")
	})
}

func TestALostCommit(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		if db.Type == "sqlite" {
			return // it has no connection to lose
		}
		address, err := url.Parse(db.DSN)
		brokertest.Must(t, err)
		proxy := brokertest.NewProxy(t)
		proxy.Forward(address.Host)
		address.Host = proxy.Address
		c := shop(t, db, map[string]any{"dsn": address.String()}, withReceipts)
		expect(t, c.Send(t.Context(), delivery("b", `{"id": 2, "qty": 1, "sku": "7"}`)), wire.OutcomeAccepted, "")
		withheld, outcome := proxy.WithholdReply("COMMIT"), make(chan target.Outcome)
		go func() { outcome <- c.Send(t.Context(), delivery("a", first)) }()
		<-withheld
		proxy.Down()
		expect(t, <-outcome, wire.OutcomeUnknown, "commit")
		expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeFailed, "not committed")
		proxy.Up()
		expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeAccepted, "receipt")
		has(t, db, "SELECT available FROM stock", 3)
	})
}

func TestReceiptsArePruned(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, nil, withReceipts)
		db.Run("CREATE TABLE duly_receipts (delivery_id VARCHAR(64) PRIMARY KEY, task_id TEXT, keep_until BIGINT)")
		rows := make([]string, pruneRows+10)
		for i := range rows {
			rows[i] = fmt.Sprintf("('%d', '', 1)", i)
		}
		db.Run("INSERT INTO duly_receipts VALUES " + strings.Join(rows, ","))
		c.Send(t.Context(), delivery("a", first))
		has(t, db, "SELECT COUNT(*) FROM duly_receipts", 11)
		c.Send(t.Context(), delivery("b", `{"id": 2, "qty": 1, "sku": "7"}`))
		has(t, db, "SELECT COUNT(*) FROM duly_receipts", 2)
	})
}

func TestIDIsTheTasksOnlyWithoutAPayload(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		const query = `"SELECT 1 FROM stock WHERE sku = :id"`
		c := shop(t, db, nil, `"statements": [{"sql": `+query+`, "no_rows": "skip"}], "guard": {"source": "shop", "query": `+query+`}`)
		for payload, refusal := range map[string]string{
			``:                            "",
			`{"id": "7"}`:                 "",
			`{"orderId": 13, "sku": "7"}`: ":task_id for the task's own id. It has: orderId, sku",
			`{}`:                          "It has: none",
			`[7]`:                         "It has: none",
		} {
			sent := c.Send(t.Context(), target.Delivery{TaskID: "7", Payload: []byte(payload)})
			proceed, asked := c.Ask(t.Context(), c.Guard(), wire.Task{ID: "7", Payload: []byte(payload)}, target.Delivery{})
			if proceed != (refusal == "") {
				t.Errorf("%s: the guard gave %+v", payload, asked)
			}
			if refusal == "" {
				expect(t, sent, wire.OutcomeAccepted, "")
				continue
			}
			expect(t, sent, wire.OutcomeRefused, refusal)
			expect(t, asked, wire.OutcomeRefused, refusal)
		}
	})
}

func TestGuard(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		c := shop(t, db, nil, closeOrder+
			`, "guard": {"source": "shop", "query": "SELECT id, id FROM orders WHERE id = :data.order AND status <> :task_id; -- open"}`)
		ask := func(payload string) (bool, target.Outcome) {
			return c.Ask(t.Context(), c.Guard(), wire.Task{ID: "a", Payload: []byte(payload)}, target.Delivery{})
		}
		if proceed, outcome := ask(`{"data": {"order": 1}}`); !proceed {
			t.Error(outcome)
		}
		_, outcome := ask(`{"data": {"order": 3}}`)
		expect(t, outcome, wire.OutcomeSkipped, "no row")
		_, outcome = ask(`{}`)
		expect(t, outcome, wire.OutcomeRefused, "data.order")
		if c.Guard().BindsOnly("data", "task_id") != nil || c.Guard().BindsOnly("task_id") == nil {
			t.Error("the names that it binds are misjudged")
		}
	})
}

func TestAMyBatisParameterIsRefusedIfItCannotWork(t *testing.T) {
	for sql, refused := range map[string]bool{
		"SELECT 1 FROM orders WHERE id = #{id}":                         true,
		"SELECT 1 FROM orders WHERE id = ${id}":                         true,
		"SELECT 1 FROM orders WHERE id = #{id,jdbcType=BIGINT} AND a;":  true,
		"SELECT 1 FROM orders WHERE id = #{id}\n AND status = 'paid'":   true,
		"SELECT 1 FROM orders WHERE id IN (#{id})":                      true,
		"SELECT '#{id}', '${id}' /* #{id} */ FROM orders -- ${id}":      false,
		"SELECT 1 FROM orders WHERE id = :id #{id} is the order's":      false,
		"SELECT 1 FROM orders WHERE id = #{id} was here\n :id AND TRUE": false,
	} {
		for _, format := range []string{`"statements": [{"sql": %q}]`, closeOrder + `, "guard": {"source": "shop", "query": %q}`} {
			_, _, err := kindWith(nil).Check("default", document(fmt.Sprintf(format, sql)), nil)
			if (err != nil) != refused || (refused && !strings.Contains(err.Error(), "write :id")) {
				t.Errorf("%s: got %v", sql, err)
			}
		}
	}
}

func TestAMyBatisParameterThatMayBeACommentFailsWithAHint(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		const query = `"SELECT 1 FROM orders WHERE status LIKE #{status}"`
		c := shop(t, db, nil, `"statements": [{"sql": `+query+`}], "guard": {"source": "shop", "query": `+query+`}`)
		expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeFailed, "write :status")
		_, outcome := c.Ask(t.Context(), c.Guard(), wire.Task{ID: "a"}, target.Delivery{})
		expect(t, outcome, wire.OutcomeFailed, "write :status")
	})
}

func TestDocuments(t *testing.T) {
	_, references, err := kindWith(nil).Check("default", document(closeOrder+`, "guard": {"source": "replica", "query": "SELECT 1"}`), nil)
	if err != nil || len(references) != 2 || references[0].Name != "shop" || references[1].Name != "replica" {
		t.Error(references, err)
	}
	for fields, want := range map[string]string{
		`"statements": []`:                                           "statements",
		`"statements": [{"sql": "COMMIT"}]`:                          "statements[0].sql",
		`"statements": [{"sql": "CALL f()", "no_rows": "skip"}]`:     "no_rows",
		`"statements": [{"sql": "SELECT 1", "no_rows": "ignore"}]`:   "no_rows",
		closeOrder + `, "receipts": {"table": "a b"}`:                "receipts.table",
		closeOrder + `, "guard": {"query": "SELECT 1"}`:              "guard.source",
		closeOrder + `, "guard": {"source": "a", "query": "DELETE"}`: "guard.query",
	} {
		if _, _, err := kindWith(nil).Check("default", document(fields), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", fields, err)
		}
	}
}
