package dispatch

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// newBooking draws a request, and the booking that it stands for.
func (m *model) newBooking() *booking {
	b := &booking{
		target: draw(m, "target", safe, once, later), payload: draw(m, "payload", `1`, `{"n": 2}`), state: wire.Scheduled,
		due: m.now() + draw[int64](m, "due", 0, -5000, 1, 2000, 30_000), lifetime: draw[int64](m, "lifetime", 0, 0, 2500),
	}
	b.first = wire.NewTask{ID: draw(m, "id", "a", "b", "c", "d", "e", "f"), Target: b.target, At: wire.At(time.UnixMilli(b.due)),
		Payload: []byte(b.payload)}
	if b.lifetime != 0 {
		b.first.ExpiresAfter = wire.DurationOf(time.Duration(b.lifetime) * time.Millisecond)
	}
	b.runAt(b.due)
	return b
}

// pick draws a task, usually one in the given states.
func (m *model) pick(likely ...wire.State) (string, *booking) {
	if len(m.tasks) == 0 {
		m.create()
	}
	ids := slices.Sorted(maps.Keys(m.tasks))
	apt := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !slices.Contains(likely, m.tasks[id].shown()) })
	id := draw(m, "task", slices.Concat(apt, apt, apt, ids)...)
	return id, m.tasks[id]
}

// expect checks that a call was taken if it is allowed, and refused as a conflict if not.
func (m *model) expect(allowed bool, err error) bool {
	m.t.Helper()
	if status := tasktest.Status(err); (allowed && err != nil) || (!allowed && status != http.StatusConflict) {
		m.t.Fatalf("allowed: %t; got %d: %v", allowed, status, err)
	}
	return allowed
}

func (m *model) renewDelivery(b *booking, got wire.Task) {
	if got.DeliveryID == b.delivery {
		m.t.Fatalf("%s kept its delivery id", got.ID)
	}
	b.delivery, b.tries, b.unknown = got.DeliveryID, 0, false
}

func (m *model) create() {
	b := m.newBooking()
	existing := m.tasks[b.first.ID]
	if existing != nil && draw(m, "repeat", true, false) {
		b.first = existing.first
	}
	got, created, err := m.Tasks.Create(i18n.English, m.Caller, b.first)
	if !m.expect(existing == nil || reflect.DeepEqual(b.first, existing.first), err) {
		return
	}
	if created != (existing == nil) || (!created && got.State != existing.shown()) {
		m.t.Fatalf("created: %t, as %+v; the model had %+v", created, got, existing)
	}
	if created {
		b.delivery, m.tasks[got.ID] = got.DeliveryID, b
	}
}

func (m *model) replace() {
	wanted := m.newBooking()
	b := m.tasks[wanted.first.ID]
	got, created, err := m.Tasks.Replace(m.T.Context(), m.Call(wanted.first.ID), wanted.first)
	same := b != nil && b.state != wire.Cancelled &&
		b.target == wanted.target && b.payload == wanted.payload && b.due == wanted.due && b.lifetime == wanted.lifetime
	switch {
	case !m.expect(b == nil || same || b.shown() != wire.Running, err) || same:
	case created != (b == nil):
		m.t.Fatalf("created: %t", created)
	case created:
		wanted.delivery, m.tasks[got.ID] = got.DeliveryID, wanted
	case b.state == wire.Scheduled:
		m.change(b, *wanted, got)
	default:
		m.retired[b.state]++
		wanted.first, wanted.attempted, wanted.delivery, m.tasks[got.ID] = b.first, b.attempted, b.delivery, wanted
		m.renewDelivery(wanted, got)
	}
}

func (m *model) change(b *booking, wanted booking, got wire.Task) {
	if b.attempted && (b.target != wanted.target || b.payload != wanted.payload) {
		m.renewDelivery(b, got)
	}
	before := *b
	b.target, b.payload, b.due, b.lifetime = wanted.target, wanted.payload, wanted.due, wanted.lifetime
	if b.due != before.due || b.lifetime != before.lifetime {
		b.runAt(b.due)
	}
	if b.due == before.due {
		b.earliest, b.latest = before.earliest, before.latest
	}
}

func (m *model) edit() {
	id, b := m.pick(wire.Scheduled, wire.Running)
	drawn, wanted := m.newBooking(), *b
	var edit wire.TaskEdit
	switch draw(m, "field", "at", "payload", "target", "priority") {
	case "at":
		edit.At, wanted.due = drawn.first.At, drawn.due
	case "payload":
		edit.Payload, wanted.payload = drawn.first.Payload, drawn.payload
	case "target":
		edit.Target, wanted.target = drawn.target, drawn.target
	default:
		// Back and forth, since the model has no priorities.
		_, err := m.Tasks.Edit(m.T.Context(), m.Call(id), wire.TaskEdit{Priority: wire.High})
		m.expect(b.shown() == wire.Scheduled, err)
		edit.Priority = wire.Normal
	}
	if got, err := m.Tasks.Edit(m.T.Context(), m.Call(id), edit); m.expect(b.shown() == wire.Scheduled, err) {
		m.change(b, wanted, got)
	}
}

func (m *model) cancel() {
	id, b := m.pick(wire.Running)
	got, err := m.Tasks.Cancel(m.T.Context(), m.Call(id))
	if b.state == wire.Dead || b.state == wire.Expired {
		m.expect(true, err)
		b.state = wire.Cancelled
	} else if m.expect(b.shown() == wire.Scheduled || b.state == wire.Cancelled, err) && b.state == wire.Scheduled {
		if m.end(b, wire.Cancelled); b.unknown && !got.MaybeSent {
			m.t.Fatalf("the reply does not say that it may have been sent: %+v", got)
		}
	}
}

func (m *model) runNow() {
	id, b := m.pick(wire.Scheduled)
	if _, err := m.Tasks.Run(m.T.Context(), m.Call(id)); m.expect(b.shown() == wire.Scheduled, err) {
		if now := m.now(); b.due > now {
			b.due = now
			b.runAt(now)
		}
		b.earliest, b.latest = min(b.earliest, m.now()), min(b.latest, m.now())
	}
}

func (b *booking) missed() bool { return b.state == wire.Dead || b.state == wire.Expired }

func (m *model) retry() {
	id, b := m.pick(wire.Dead, wire.Expired)
	if _, err := m.Tasks.Retry(m.T.Context(), m.Call(id)); m.expect(b.missed(), err) {
		b.reopen(max(m.now(), b.due))
	}
}

func (m *model) resend() {
	id, b := m.pick(wire.Delivered)
	if got, err := m.Tasks.Resend(m.T.Context(), m.Call(id)); m.expect(!b.state.Open() && b.state != wire.Cancelled, err) {
		b.reopen(max(m.now(), b.due))
		m.renewDelivery(b, got)
	}
}

func (m *model) resolve() {
	id, b := m.pick(wire.Unconfirmed)
	verdict := draw(m, "verdict", wire.AsDelivered, wire.AsRetry, wire.AsDead)
	switch _, err := m.Tasks.Resolve(m.T.Context(), m.Call(id), verdict); {
	case !m.expect(b.state == wire.Unconfirmed, err):
	case verdict == wire.AsRetry:
		b.reopen(max(m.now(), b.due))
	default:
		m.end(b, wire.State(verdict))
	}
}

func (m *model) complete() {
	m.deliver() // a call that overtakes its own send has a test of its own
	id, b := m.pick(wire.Running)
	ok := draw(m, "ok", true, false)
	late := b.state == wire.Unconfirmed || b.state == wire.Delivered || (b.state == wire.Scheduled && b.unknown)
	report := wire.Completion{OK: &ok}
	if b.deadline != 0 {
		report.Attempt = b.tries + 1 // a report that names none has a test of its own
	}
	switch _, err := m.d.Complete(m.T.Context(), m.Call(id), report); {
	case !m.expect(b.target == later && (b.deadline != 0 || (ok && late)), err) || b.state == wire.Delivered:
	case ok:
		b.attempted = true
		m.end(b, wire.Delivered)
	default:
		m.fail(b)
	}
}

func (m *model) bulk() {
	request := wire.Bulk{Filter: wire.Filter{Target: draw(m, "target", safe, once, later)}}
	call, replay, want := m.Tasks.CancelAll, draw(m, "replay", true, true, false), 0
	if replay {
		call = m.Tasks.Replay
	}
	for _, b := range m.tasks {
		if b.target == request.Target && replay && b.missed() {
			b.reopen(max(m.now(), b.due))
			want++
		} else if b.target == request.Target && !replay && b.shown() == wire.Scheduled {
			m.end(b, wire.Cancelled)
			want++
		}
	}
	for _, request.DryRun = range []bool{true, false} {
		if got, err := call(m.T.Context(), m.Caller, request); err != nil || got.Matched != want {
			m.t.Fatalf("%+v matched %d, want %d: %v", request, got.Matched, want, err)
		}
	}
}
