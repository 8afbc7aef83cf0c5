//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestUnpaidOrdersAreClosedOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name  string
		shop  func(testing.TB) *userdbtest.Database
		store storetest.Kind
	}{
		{"MariaDB shop, PostgreSQL store", userdbtest.MySQL, storetest.Postgres},
		{"PostgreSQL shop, SQLite store", userdbtest.Postgres, storetest.SQLite},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			o := openOrderShop(newSite(t, c.store), c.shop(t))
			o.scanThroughACrash()
			o.closeThroughACrash()
			o.returnCouponsThroughACrash()
			o.payAtTheLastMoment()
			o.changeATimeout()
			o.checkBooks()
			o.checkFollowUps()
			o.node.awaitNotice("operations", "[Cleared] Duly backlog: Target close-order")
		})
	}
}

// scanThroughACrash holds the closing back, so that the scan meets every unpaid order, with a task or without.
func (o *orderShop) scanThroughACrash() {
	t := o.t
	noClosing, noScanning := [2]string{"name: close-order", "paused: true"}, [2]string{"shards: 4", "paused: true"}
	onePageOnly := [2]string{"key: id", "pace: 5m"}
	o.define(noClosing, noScanning)
	o.storefront("place", "-count", "121", "-forget", "4", "-pay", "5").exits(0)
	lastDue := o.task(121).DueAt
	eventually(t, "the last order to be overdue", func() bool { return time.Since(lastDue.Time) > 10*time.Millisecond })
	contains(t, o.node.awaitNotice("operations", "[Firing] Duly backlog: Target close-order").Body, "a backlog of 91, over 90",
		"duly target resume close-order")

	o.define(noClosing, onePageOnly)
	o.node.duly("schedule", "resume", "unpaid-orders")
	o.awaitRun(1, "to keep a page", func(run wire.ScanRun) bool { return run.Coverage == wire.CoveragePartial })
	o.define(noClosing) // the run keeps its pace until it is taken over
	o.crash(func() {})

	unpaid := o.orders("status = 'pending'")
	hadTask := withoutOrders(unpaid, o.printed(`order (\d+) without a task`))
	caught, all := withoutOrders(unpaid, hadTask), int64(len(unpaid))
	equal(t, "unpaid orders with a task, and without", []int{len(hadTask), len(caught)}, []int{73, 24})
	ended := func(run wire.ScanRun) bool { return !run.State.Open() }
	first := o.awaitRun(1, "to end", ended)
	equal(t, "the first run", fmt.Sprint(first.Coverage, " in ", first.Shards), "complete in 4")
	equal(t, "its counts", first.ScanCounts, wire.ScanCounts{
		Scanned: all, Matched: all, Created: int64(len(caught)), Deduplicated: int64(len(hadTask)),
	})
	equal(t, "the next run's", o.awaitRun(2, "to end", ended).ScanCounts, wire.ScanCounts{Scanned: all, Matched: all, Deduplicated: all})
	for decision, want := range map[wire.Decision][]int{wire.DecisionCreated: caught, wire.DecisionDeduplicated: hadTask} {
		findings := list[wire.Finding](o.node.caller, "/v1/scans/unpaid-orders/findings?decision="+string(decision))
		equal(t, "the findings that are "+string(decision),
			orderNumbers(`order-(\d+)`, fmt.Sprint(each(findings, func(f wire.Finding) string { return f.Task }))), want)
	}
}

// closeThroughACrash kills the nodes halfway through a closing, while a payment waits for its order.
func (o *orderShop) closeThroughACrash() {
	stock := o.lockStock()
	o.node.duly("target", "resume", "close-order")
	var held []int
	eventually(o.t, "a closing to be halfway", func() bool {
		held = o.halfClosed()
		return len(held) > 0
	})
	payment := o.storefront("pay", fmt.Sprint(held[0]))
	o.crash(func() {
		must(o.t, stock.Rollback())
		contains(o.t, payment.exits(0), "paid order")
		o.coupons.signal(syscall.SIGSTOP)
	})
	o.node.await(o.task(held[0]).ID, wire.Skipped)
}

// returnCouponsThroughACrash kills the nodes while the coupon service, which is frozen, owes them answers.
func (o *orderShop) returnCouponsThroughACrash() {
	eventually(o.t, "coupons to be on their way", func() bool { return len(o.node.taskIDs("target=return-coupon&state=running")) > 1 })
	o.crash(func() { o.coupons.signal(syscall.SIGCONT) })
	o.awaitClosing("flash")
	contains(o.t, o.storefront("pay", fmt.Sprint(o.orders("status = 'closed'")[0])).exits(0), "refused payment")
}

func (o *orderShop) payAtTheLastMoment() {
	output := o.storefront("place", "-count", "60", "-forget", "5", "-pay", "2", "-pay-after", orderTimeout.String()).exits(0)
	won, lost := strings.Count(output, "paid order"), strings.Count(output, "refused payment")
	o.t.Logf("%d payments beat the closing, and %d did not", won, lost)
	equal(o.t, "payments", won+lost, 30)
	o.awaitClosing("flash")
}

func (o *orderShop) awaitClosing(category string) {
	o.t.Helper()
	eventually(o.t, "the unpaid orders to be closed", func() bool {
		return o.orders("status = 'pending' AND category = '"+category+"'") == nil
	})
}

func (o *orderShop) changeATimeout() {
	t, n := o.t, o.node
	o.storefront("place", "-category", "presale", "-count", "2", "-forget", "2", "-pay", "0").exits(0)
	presale := o.orders("category = 'presale'")
	booked, forgotten := presale[0], presale[1]
	run := o.awaitRun(len(o.runs())+1, "to end", func(run wire.ScanRun) bool { return !run.State.Open() })
	equal(t, "a run before they are due", run.ScanCounts, wire.ScanCounts{Scanned: 2})

	token := n.newToken("operations", wire.Editor)
	set := func(value string) *process {
		return spawn(t, o.home, []string{
			"DULY_URL=" + o.nodes[len(o.nodes)-1].url, "DULY_TOKEN=" + token,
		}, "duly", "parameter", "set", "order_timeout", value)
	}
	contains(t, set("presale=25h").exits(1), "values.presale")
	contains(t, set("presale=500ms").exits(1), "values.presale")
	for path, edit := range map[string][2]string{
		"/v1/parameters/order_timeout": {`"min":"1s"`, `"min":"1ms"`}, "/v1/scans/unpaid-orders": {`"page_size":5`, `"page_size":50`},
	} {
		before := n.get(path).body
		contains(t, before, edit[0])
		n.as(token).call(http.StatusForbidden, "PUT "+path, strings.Replace(before, edit[0], edit[1], 1))
	}

	set("presale=1h").exits(0)
	log := list[wire.AuditEntry](n.caller, "/v1/audit?kind=Parameter")
	equal(t, "entries in the log, with the parameter's making", len(log), 2)
	contains(t, log[0].Actor+": "+log[0].Detail, "operations", "values.presale from 2h to 1h")

	// New tasks and the scan go by a new value. A task that exists keeps its time.
	o.storefront("place", "-category", "presale", "-count", "1", "-pay", "1").exits(0)
	set(fmt.Sprint("presale=", orderTimeout)).exits(0)
	eventually(t, "the scan to catch an order", func() bool { return slices.Contains(o.orders("status = 'closed'"), forgotten) })
	for order, timeout := range map[int]time.Duration{booked: 2 * time.Hour, o.orders("category = 'presale'")[2]: time.Hour} {
		task := o.task(order)
		equal(t, "the timeout of "+task.ID, task.DueAt.Sub(task.CreatedAt.Time).Round(time.Minute), timeout)
		n.duly("task", "run", task.ID)
	}
	o.awaitClosing("presale")
}

func (o *orderShop) checkBooks() {
	t, db := o.t, o.db
	equal(t, "paid orders", o.orders("status = 'paid' AND closed_at IS NULL"), o.printed(`paid order (\d+)`))
	closed := o.orders("status = 'closed'")
	equal(t, "closed orders", closed, withoutOrders(o.printed(`placed order (\d+)`), o.printed(`paid order (\d+)`)))
	equal(t, "orders closed early", o.orders(fmt.Sprintf("closed_at < created_at + INTERVAL '%.0f' SECOND", orderTimeout.Seconds())), nil)
	equal(t, "receipts", db.Int("SELECT COUNT(*) FROM duly_receipts"), len(closed))
	sold := db.Int("SELECT SUM(qty) FROM orders WHERE status = 'paid'")
	equal(t, "the stock that is available, frozen and sold",
		[]int{
			db.Int("SELECT available FROM stock"), db.Int("SELECT frozen FROM stock"), db.Int("SELECT sold FROM stock"),
		}, []int{1_000_000 - sold, 0, sold})
}

func (o *orderShop) checkFollowUps() {
	t, n, closed := o.t, o.node, o.orders("status = 'closed'")
	for _, target := range []string{"close-order", "return-coupon", "inbox"} {
		eventually(t, "the tasks of "+target+" to end", func() bool { return n.taskIDs("state=scheduled,running&target="+target) == nil })
		equal(t, "deliveries to "+target, len(n.taskIDs("state=delivered&target="+target)), len(closed))
		equal(t, "tasks that it missed", n.taskIDs("state=dead,expired,unconfirmed&target="+target), nil)
	}

	// The service prints a line for each delivery id.
	const returned = `returned coupon SAVE-\d+ of order (\d+)\n`
	eventually(t, "the coupon service to print", func() bool { return len(o.printed(returned)) >= len(closed) })
	equal(t, "orders whose coupon was returned", o.printed(returned), closed)
	var sends []time.Time
	for _, id := range n.taskIDs("target=return-coupon") {
		attempts := n.task(id).Attempts // one that was lost in a crash has the time of the takeover
		sends = append(sends, attempts[len(attempts)-1].StartedAt.Time)
	}
	slices.SortFunc(sends, time.Time.Compare)
	for i := couponsPerSecond; i < len(sends); i++ {
		if span := sends[i].Sub(sends[i-couponsPerSecond]); span < 500*time.Millisecond { // a send may start well after its turn
			t.Fatalf("%d coupons were sent in %v", couponsPerSecond+1, span)
		}
	}

	for _, customer := range []string{"lin", "ada"} {
		notices := each(list[wire.InboxMessage](n.caller, "/v1/inbox/"+customer+"?limit=100"), func(m wire.InboxMessage) string {
			return m.Title + ". " + m.Body
		})
		equal(t, "the notices of "+customer, orderNumbers(`Order (\d+) was closed. It was not paid in time`, fmt.Sprint(notices)),
			o.orders("status = 'closed' AND customer = '"+customer+"'"))
	}
}
