//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

func TestWhenEverySendFailsSomeoneKnowsWithinTwoMinutes(t *testing.T) {
	onEachBreakableRig(t, func(t *testing.T, r *rig) {
		d := goOnCall(r)
		var broken atomic.Bool
		shop := d.receiver(func(w http.ResponseWriter, _ delivery) {
			if broken.Load() {
				w.WriteHeader(http.StatusInternalServerError)
			}
		})
		d.target("orders", shop.url)

		// The route has a backlog that will last for weeks, and another target fails, which is known and put up with.
		d.addDue("queued", "pager", 30)
		d.target("legacy", d.receiver(func(w http.ResponseWriter, _ delivery) { w.WriteHeader(http.StatusInternalServerError) }).url)
		d.addDue("old", "legacy", 30)
		d.outlastPatience()
		d.awaitPage("delivery-ratio", wire.AlertFiring, "legacy")
		equal(t, "alarms about waiting for a rate", len(d.pages("delivery-ratio", wire.AlertFiring, "pager")), 0)
		d.duly("alert", "ack", "delivery-ratio")
		for _, id := range d.addDue("well", "orders", 20) {
			d.await(id, wire.Delivered)
		}

		broken.Store(true)
		brokenAt := d.status().Now.Time
		failing := d.book("order", "orders", 10, "0s", `"expires_after": "5m"`)
		d.awaitStatus("orders to be failing", func(status wire.Status) bool {
			return slices.ContainsFunc(status.Targets, func(s wire.TargetStatus) bool {
				return s.Name == "orders" && s.State == wire.TargetFailing
			})
		})
		d.outlastPatience()
		page := d.awaitPage("delivery-ratio", wire.AlertFiring, "orders")
		took := d.awaitTold("delivery-ratio", "orders").ToldAt.Sub(brokenAt)
		if t.Logf("told after %v by the server's clock", took); took > 2*time.Minute {
			t.Error("that is over two minutes")
		}
		contains(t, page.Body, "0% delivered, below 95%", "0 of 10 tasks", "10 overdue", "Owner: Payments", "/runbooks/delivery_ratio")
		equal(t, "the tasks behind its link", d.linked(page.URL), failing)
		if waiting := len(d.taskIDs("target=pager&state=scheduled")); waiting < 29 {
			t.Errorf("the route's backlog has shrunk to %d", waiting)
		}

		d.pager.refusing.Store(true)
		d.pass(5 * time.Minute)
		missed := each(failing, func(id string) wire.Task { return d.await(id, wire.Expired) })
		equal(t, "the route that took the second alert", d.awaitTold("missed", "orders").ToldVia, "mail")
		mails := d.mails("[Firing] Duly missed: Target orders")
		if len(mails) != 1 {
			t.Fatalf("%d mails tell of the misses", len(mails))
		}
		contains(t, mails[0], "expired)", "Owner: Payments", "/runbooks/missed", "/tasks?")

		d.pager.refusing.Store(false)
		broken.Store(false)
		failures := each(failing, func(id string) int { return len(shop.got(id)) })
		command := strings.Fields(regexp.MustCompile(`Next: duly replay .*`).FindString(mails[0]))
		if len(command) == 0 {
			t.Fatalf("the mail gives no replay:\n%s", mails[0])
		}
		contains(t, d.duly(command[2:]...), "10")
		for i, task := range missed {
			d.await(task.ID, wire.Delivered)
			equal(t, "the delivery ids of "+task.ID, deliveryIDsAt(shop, task.ID), slices.Repeat([]string{task.DeliveryID}, failures[i]+1))
		}
		d.awaitPage("missed", wire.AlertCleared, "orders")
		d.awaitPage("delivery-ratio", wire.AlertCleared, "orders")

		d.outlastPatience()
		equal(t, "alarms about the ratio", len(d.pages("delivery-ratio", wire.AlertFiring, "orders")), 1)
		equal(t, "mails about the misses", len(d.mails("[Firing] Duly missed: Target orders")), 1)
		equal(t, "what the replay has left firing", slices.DeleteFunc(d.status().Alerts, func(f wire.Firing) bool {
			return f.Subject.Name != "orders"
		}), []wire.Firing{})
	})
}

// onCall is a rig whose standard alerts are routed, and otherwise as they came.
type onCall struct {
	*node
	t     *testing.T
	rig   *rig
	pager *pager
	mail  *mailServer
}

func goOnCall(r *rig) *onCall {
	d := &onCall{node: r.nodes[0], t: r.t, rig: r, pager: newPager(r.t), mail: newMailServer(r.t)}
	d.target("pager", d.pager.url, `"rate": "1/d"`)
	d.call(http.StatusCreated, "PUT /v1/targets/mail",
		fmt.Sprintf(`{"type": "email", "host": "127.0.0.1", "port": %d, "tls": "none", "from": "duly@example.com"}`, d.mail.port))
	d.duly("alert", "route", "pager", "--fallback", "mail", "--to", "ops@example.com", "--owner", "Payments")
	return d
}

// receiver allows for the clock's steps.
func (d *onCall) receiver(script func(http.ResponseWriter, delivery)) *receiver {
	r := newReceiver(d.t, script)
	r.lead.Store(int64(25 * time.Hour))
	return r
}

// book makes up to 100 like tasks, and returns their ids in order.
func (d *onCall) book(prefix, target string, count int, after string, fields ...string) (ids []string) {
	d.t.Helper()
	for i := range count {
		ids = append(ids, fmt.Sprintf("%s-%02d", prefix, i))
	}
	d.call(http.StatusOK, "POST /v1/tasks/batch", batchJSON(each(ids, func(id string) string {
		return taskJSON(id, target, after, fields...)
	})...))
	return ids
}

func (d *onCall) status() wire.Status {
	d.t.Helper()
	return decode[wire.Status](d.get("/v1/status"))
}

// pass moves the clock on, and waits for an evaluation at the new time, which the alert about the step gives away.
// It also lets messages end, since a further step would run out their claims.
func (d *onCall) pass(span time.Duration) {
	d.t.Helper()
	then := d.status().Now.Add(span)
	d.rig.stepClock(time.Duration(d.rig.clock.offset.Load()) + span)
	d.awaitStatus(fmt.Sprint("an evaluation ", span, " later"), func(status wire.Status) bool {
		return slices.ContainsFunc(status.Alerts, func(f wire.Firing) bool {
			return f.Metric == wire.MetricClockStep && !f.Earliest.Before(then)
		}) &&
			!slices.ContainsFunc(status.Alerts, func(f wire.Firing) bool { return f.ToldAt.IsZero() })
	})
}

// outlastPatience lets the alerts see how things stand, and then see it last for a minute.
func (d *onCall) outlastPatience() {
	d.t.Helper()
	d.pass(15 * time.Second)
	d.pass(time.Minute)
}

func (d *onCall) pages(alert, state, subject string) []wire.AlertMessage {
	return slices.DeleteFunc(d.pager.got(alert, state), func(m wire.AlertMessage) bool {
		return !slices.ContainsFunc(m.Firings, func(f wire.Firing) bool { return f.Subject.Name == subject })
	})
}

func (d *onCall) awaitPage(alert, state, subject string) wire.AlertMessage {
	d.t.Helper()
	eventually(d.t, fmt.Sprintf("a page that %s is %s for %s", alert, state, subject), func() bool {
		return len(d.pages(alert, state, subject)) > 0
	})
	return d.pages(alert, state, subject)[0]
}

// awaitTold returns a firing once a route has accepted it.
func (d *onCall) awaitTold(alert, subject string) (told wire.Firing) {
	d.t.Helper()
	d.awaitStatus(fmt.Sprintf("%s to be told for %s", alert, subject), func(status wire.Status) bool {
		return slices.ContainsFunc(status.Alerts, func(f wire.Firing) bool {
			told = f
			return f.Name == alert && f.Subject.Name == subject && !f.ToldAt.IsZero()
		})
	})
	return told
}

// mails returns the texts of those with a subject.
func (d *onCall) mails(subject string) (texts []string) {
	d.mail.mu.Lock()
	defer d.mail.mu.Unlock()
	for _, raw := range d.mail.mail["ops@example.com"] {
		if got, text := d.mail.read(raw); got == subject {
			texts = append(texts, text)
		}
	}
	return texts
}

// linked lists the tasks that a link to the console picks.
func (d *onCall) linked(link string) []string {
	d.t.Helper()
	address, err := url.Parse(link)
	must(d.t, err)
	equal(d.t, "the linked page", address.Path, "/tasks")
	return slices.Sorted(slices.Values(d.taskIDs(address.RawQuery)))
}

func deliveryIDsAt(r *receiver, taskID string) []string {
	return each(r.got(taskID), func(got delivery) string { return got.id })
}
