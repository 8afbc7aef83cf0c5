package alert

import (
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const (
	missedFiring  = "chat [Firing] Duly missed: Target orders"
	missedCleared = "chat [Cleared] Duly missed: Target orders"
)

func TestItRepeatsUntilAcknowledgedAndSaysWhenItHasCleared(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		f.expect(f.after(0))
		f.end(wire.Dead, f.due("orders", 2)...)
		first := f.after(every)
		f.expect(first, missedFiring)
		contains(t, first[0].Body, "Target orders: 2 missed in the last 1 day (2 dead).", "Owner: Payments",
			"Runbook: https://duly.example.com/runbooks/missed",
			"Next: duly replay --target orders --from 2027-03-01T00:00:00.000Z", "duly alert ack missed")
		contains(t, first[0].URL, "https://duly.example.com/tasks?", "target=orders", "state=unconfirmed%2Cdead%2Cexpired")

		f.expect(f.after(29 * time.Minute))
		again := f.after(time.Minute)
		if f.expect(again, missedFiring); again[0].id == first[0].id {
			t.Error("a repeat has the first message's id, so a receiver would drop it")
		}
		heeded, err := f.alerts.Acknowledge(t.Context(), f.Caller.Actor, "missed", wire.Acknowledgement{})
		if err != nil || len(heeded) != 1 || f.firing()[0].AcknowledgedBy != "tester" {
			t.Fatalf("acknowledged %+v, %v", heeded, err)
		}
		f.expect(f.after(2 * time.Hour))

		replayed, err := f.Tasks.Replay(t.Context(), f.Caller,
			wire.Bulk{Filter: wire.Filter{Target: "orders", From: f.firing()[0].Tasks.From}})
		if err != nil || replayed.Matched != 2 {
			t.Fatalf("replayed %+v, %v", replayed, err)
		}
		f.expect(f.after(every), missedCleared)
		f.expect(f.after(time.Hour))
		_, err = f.alerts.Acknowledge(t.Context(), f.Caller.Actor, "missed", wire.Acknowledgement{})
		if tasktest.Status(err) != http.StatusConflict {
			t.Errorf("acknowledging what has cleared gave %v", err)
		}
	})
}

func TestAMissAfterAQuietSpellIsNewsDespiteAnAcknowledgement(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		f.end(wire.Dead, f.due("orders", 1)...)
		f.expect(f.after(0), missedFiring)
		_, err := f.alerts.Acknowledge(t.Context(), f.Caller.Actor, "missed", wire.Acknowledgement{Subject: "orders"})
		f.Must(err)
		f.pass(5 * time.Minute)
		f.end(wire.Expired, f.due("orders", 1)...)
		f.expect(f.after(every))
		f.pass(11 * time.Minute)
		f.end(wire.Unconfirmed, f.due("orders", 1)...)
		news := f.after(every)
		f.expect(news, missedFiring)
		contains(t, news[0].Body, "(1 dead, 1 expired, 1 unconfirmed)")
	})
}

func TestAnAcknowledgementHidesNeitherAFloodNorATrickle(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		miss := func(after time.Duration, n int) []heard {
			f.pass(after)
			f.end(wire.Dead, f.due("orders", n)...)
			return f.after(0)
		}
		acknowledge := func() {
			_, err := f.alerts.Acknowledge(t.Context(), f.Caller.Actor, "missed", wire.Acknowledgement{})
			f.Must(err)
		}
		f.expect(miss(0, 1), missedFiring)
		acknowledge()
		f.expect(miss(time.Minute, 9))
		f.expect(miss(time.Minute, 1), missedFiring)
		acknowledge()
		for range 4 {
			f.expect(miss(6*time.Minute, 1))
		}
		f.expect(miss(6*time.Minute, 1), missedFiring)
	})
}

func TestWithoutARouteItShowsAndIsSentOnceThereIsOne(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.end(wire.Dead, f.due("orders", 1)...)
		f.expect(f.after(0))
		if firing := f.firing(); len(firing) != 1 || firing[0].Untold != NoRoute {
			t.Fatalf("firing: %+v", firing)
		}
		contains(t, f.log.String(), `level=ERROR msg="alert firing, and nobody is being told"`, "alert=missed")
		f.route()
		f.expect(f.after(every), missedFiring)
		if firing := f.firing()[0]; firing.Untold != "" || firing.ToldVia != "chat" {
			t.Errorf("firing: %+v", firing)
		}
	})
}

func TestTheSecondRouteFollowsAndBothAreTriedAgain(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		f.outcome["chat"], f.outcome["mail"] = wire.OutcomeUnknown, wire.OutcomeRefused
		f.end(wire.Dead, f.due("orders", 1)...)
		both := []string{missedFiring, "mail [Firing] Duly missed: Target orders"}
		first := f.after(0)
		f.expect(first, both...)
		if untold := f.firing()[0].Untold; untold != "chat: it is unknown; mail: it is refused" {
			t.Errorf("untold: %q", untold)
		}
		f.expect(f.after(every))
		delete(f.outcome, "mail")
		second := f.after(2 * every)
		if f.expect(second, both...); second[0].id != first[0].id || f.firing()[0].ToldVia != "mail" {
			t.Errorf("ids %s and %s, firing %+v", first[0].id, second[0].id, f.firing())
		}
		f.expect(f.after(time.Minute))
	})
}

func TestManySubjectsShareOneMessageInTheContactsWords(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.save(wire.KindContact, "lin", `{"zone": "Asia/Shanghai", "language": "zh", "addresses": {"email": "lin@example.com"}}`)
		f.save(wire.KindAlert, DefaultName, `{"via": "mail", "owner": "lin"}`)
		for _, name := range strings.Fields("a b c d e") {
			f.Define(name)
			f.end(wire.Dead, f.due(name, 1)...)
		}
		all := f.after(0)
		f.expect(all, "mail 【告警】Duly missed：目标 a 及另外 4 项")
		contains(t, all[0].Body, "目标 c：最近 1 天内漏发 1 个任务（失败 1）。", "08:00（Asia/Shanghai",
			"查看：https://duly.example.com/tasks?", "target=c", "另有 2 项。", "负责人：lin")
		if all[0].address != "lin@example.com" || len(all[0].Firings) != 5 {
			t.Errorf("to %q, with %d firings", all[0].address, len(all[0].Firings))
		}
	})
}

func TestItFiresOnceForTheCluster(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		nodes := []*Service{f.alerts, f.node("b", f.DB), f.node("c", f.DB)}
		f.end(wire.Dead, f.due("orders", 1)...)
		for range 5 {
			f.pass(defaultRepeat)
			errs := make([]error, len(nodes))
			var evaluating sync.WaitGroup
			for i, node := range nodes {
				evaluating.Go(func() { errs[i] = node.Evaluate(t.Context()) })
			}
			evaluating.Wait()
			f.Must(errors.Join(errs...))
			f.expect(f.messages(nodes...), missedFiring)
		}
		if logged := strings.Count(f.log.String(), `msg="alert firing"`); logged != 1 {
			t.Errorf("it was logged %d times", logged)
		}
	})
}

func TestAMessageThatADeadNodeClaimedIsSentByAnother(t *testing.T) {
	r := compile(definition(`{"metric": "missed", "via": "chat"}`))
	r.repeat = defaultRepeat.Milliseconds()
	b := board{}
	b.advance(r, []reading{{subject: subject(wire.KindTarget, "orders")}}, 1000)
	first := b.claim(r, 1000)
	meanwhile := b.claim(r, claimFor)
	later := b.claim(r, 1000+claimFor)
	if len(first) != 1 || len(meanwhile) != 0 || len(later) != 1 {
		t.Errorf("claimed %d, %d and %d", len(first), len(meanwhile), len(later))
	}
}

func TestTurningItOffEndsItsFiringsWithoutAWord(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricMissed)
		f.end(wire.Dead, f.due("orders", 1)...)
		f.expect(f.after(0), missedFiring)
		f.save(wire.KindAlert, "missed", `{"metric": "missed", "paused": true}`)
		if f.expect(f.after(time.Hour)); len(f.firing()) != 0 {
			t.Errorf("firing: %+v", f.firing())
		}
		f.save(wire.KindAlert, "missed", `{"metric": "missed", "paused": false}`)
		f.expect(f.after(every), missedFiring)
	})
}

func TestANodeWithoutItsStoreTellsByTheRoutesThatItKnew(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.save(wire.KindContact, "lin", `{"addresses": {"email": "lin@example.com"}}`)
		f.save(wire.KindAlert, DefaultName, `{"via": "mail", "to": "lin"}`)
		working := f.alerts.DB
		lost, err := engines.Open(t.Context(), storetest.SQLite(t), store.Options{Clock: f.clock.Now})
		f.Must(err)
		f.Must(errors.Join(f.alerts.Start(t.Context()), lost.Close()))

		f.alerts.DB = lost
		failing := func(d time.Duration) []heard {
			if f.pass(d); f.alerts.Evaluate(t.Context()) == nil {
				t.Fatal("a closed store answered")
			}
			return f.messages(f.alerts)
		}
		f.expect(failing(0))
		f.expect(failing(29 * time.Second))
		told := failing(time.Second)
		if f.expect(told, "mail [Firing] Duly store-down: Node a"); told[0].address != "lin@example.com" {
			t.Errorf("it went to %q", told[0].address)
		}
		f.expect(failing(time.Minute))
		f.alerts.DB = working
		f.expect(f.after(every), "mail [Cleared] Duly store-down: Node a")
	})
}
