package alert

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// says evaluates after a while, and wants what is then firing to have these messages.
func (f *fixture) says(after time.Duration, want ...string) {
	f.T.Helper()
	f.after(after)
	var got []string
	for _, firing := range f.firing() {
		got = append(got, firing.Message)
		if chinese := (Voice{i18n.Chinese, time.UTC}).Describe(firing); strings.Contains(chinese, "%!") || chinese == firing.Message {
			f.T.Errorf("in Chinese: %s", chinese)
		}
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.T.Fatalf("at %s it says\n%q, want\n%q", f.elapsed, got, want)
	}
}

func TestOverdueWorkCountsAgainstTheRatioAndExcusedWorkDoesNot(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only(wire.MetricDeliveryRatio)
		f.end(wire.Delivered, f.due("orders", 19)...)
		f.end(wire.Skipped, f.due("orders", 5)...)
		f.Add(wire.NewTask{ID: "later", Target: "orders", After: "1h"})
		f.due("orders", 1)
		f.says(0)
		f.says(time.Minute) // 95% exactly
		late := f.due("orders", 3)
		f.end(wire.Delivered, late[2])
		f.says(every)
		f.says(time.Minute, "Target orders: 86.95% delivered, below 95%: 20 of 23 tasks expected in the last 5 minutes (3 overdue).")
		f.end(wire.Cancelled, late[:2]...)
		f.says(every)
		// What is overdue counts for as long as it is, though the window has moved on.
		f.says(time.Minute * 10)
		f.says(time.Minute, "Target orders: 0% delivered, below 95%: 0 of 1 tasks expected in the last 5 minutes (1 overdue).")
	})
}

func TestAFloodThatWentWellDoesNotHideThatNothingGetsThroughNow(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only(wire.MetricDeliveryRatio)
		f.end(wire.Delivered, f.due("orders", 100)...)
		f.pass(every)
		stuck := f.due("orders", 2)
		f.says(30 * time.Second)
		f.says(time.Minute, "Target orders: 0% delivered, below 95%: 0 of 2 tasks expected in the last 1 minute 35 seconds (2 overdue).")
		f.end(wire.Delivered, stuck[0])
		f.says(every)
	})
}

func TestARunThatHangsWithNoDeadlineIsToldDespiteAnAcknowledgement(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricRunOverdue)
		f.save(wire.KindSchedule, "often", `{"every": "1m", "target": "orders", "misfire": {"policy": "skip", "threshold": "5s"}}`)
		tick := func(after time.Duration) []heard {
			f.pass(after)
			f.Must(f.schedules.Tick(t.Context()))
			return f.after(0)
		}
		const firing = "chat [Firing] Duly run-overdue: Schedule often"
		f.expect(tick(90*time.Second), firing)
		_, err := f.alerts.Acknowledge(t.Context(), f.Caller.Actor, "run-overdue", wire.Acknowledgement{})
		f.Must(err)
		f.expect(tick(30 * time.Second))
		for range 2 {
			f.expect(tick(time.Minute))
		}
		news := tick(time.Minute)
		f.expect(news, firing)
		contains(t, news[0].Body, "its run of 2027-03-01T00:02:00.000Z has not ended, so those after it are being skipped")
	})
}

func TestABusyTargetDoesNotHideAQuietOne(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only(wire.MetricDeliveryRatio)
		f.Define("quiet", `"paused": true`)
		f.end(wire.Delivered, f.due("orders", 40)...)
		f.due("quiet", 1)
		f.says(0)
		f.says(time.Minute, "Target quiet: 0% delivered, below 95%: 0 of 1 tasks expected in the last 5 minutes (1 overdue). It is paused.")
		f.save(wire.KindAlert, "delivery-ratio", `{"metric": "delivery_ratio", "except": "quiet"}`)
		f.says(every)
	})
}

func TestWorkThatAReceiverHasAcceptedIsNotOverdue(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.only(wire.MetricDeliveryRatio)
		call := f.Call(f.due("orders", 1)[0])
		_, err := f.Tasks.Conclude(t.Context(), call, "test", nil, func(j *task.Journal, _ *task.Record) (task.Step, error) {
			now := j.Tx().Now()
			entry := task.Entry{Awaiting: true, RunAt: now + time.Hour.Milliseconds()}
			return task.Step{Entry: entry, Attempt: &task.Attempt{StartedAt: now}}, nil
		})
		f.Must(err)
		f.says(0)
		f.says(30 * time.Minute)
	})
}

func TestBacklog(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only(wire.MetricBacklog)
		f.due("orders", 10_000)
		f.says(0)
		f.says(2 * time.Minute)
		one := f.due("orders", 1)
		f.says(every)
		f.says(time.Minute, "Target orders: a backlog of 10001, over 10000; the oldest was due Mon 1 Mar 2027, 00:00 (UTC).")
		f.end(wire.Delivered, one...)
		f.says(every)
	})
}

func TestOldTasksAreNoticedWhenTheyEndLateOrBadly(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only("")
		f.save(wire.KindAlert, "late", `{"metric": "lateness"}`)
		f.save(wire.KindAlert, "lost", `{"metric": "missed", "target": "orders", "window": "1h"}`)
		ids := f.due("orders", 2)
		f.end(wire.Dead, f.due("mail", 1)...)
		f.says(72 * time.Hour)
		f.end(wire.Delivered, ids[0])
		f.end(wire.Expired, ids[1])
		const lost = "Target orders: 1 missed in the last 1 hour (1 expired)."
		f.says(every, "Target orders: the slowest 1% of deliveries in the last 5 minutes were 3 days late or more, over 1 minute.", lost)
		f.says(6*time.Minute, lost)
		f.says(time.Hour)
	})
}

func TestRunsThatArePassedOverOrOverdue(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.only(wire.MetricRunOverdue)
		f.save(wire.KindSchedule, "often", `{"every": "1m", "target": "orders", "misfire": {"policy": "skip", "threshold": "1s"}}`)
		f.save(wire.KindSchedule, "slow", `{"every": "3h", "target": "orders", "deadline": "30m"}`)
		f.save(wire.KindAlert, "of-slow", `{"metric": "backlog", "schedule": "slow", "threshold": 0}`)
		f.pass(3*time.Hour + 30*time.Second)
		f.Must(f.schedules.Tick(t.Context()))
		const passed = "Schedule often: of its runs, 180 passed over; the first was planned for Mon 1 Mar 2027, 00:01 (UTC)."
		const waiting = "Schedule slow: a backlog of 1, over 0."
		f.says(0, waiting, passed)
		if command := f.firing()[1].Command; command != "duly replay --schedule often --from 2027-03-01T00:01:00.000Z" {
			t.Errorf("the command is %q", command)
		}
		f.says(30*time.Minute, waiting, passed,
			"Schedule slow: of its runs, 1 past the deadline; the first was planned for Mon 1 Mar 2027, 03:00 (UTC).")
		f.end(wire.Delivered, "duly:run:slow:2027-03-01T03:00:00.000Z")
		f.Must(f.Catalog.Delete(t.Context(), f.Caller.Actor, catalog.Key{Kind: wire.KindSchedule, Name: "often"}, 0))
		f.says(every)
	})
}

func TestAPolicysCalendarRunsOut(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.only(wire.MetricCalendarEnding)
		f.save(wire.KindCalendar, "cn-workdays", `{"holidays": ["2027-01-01"]}`)
		f.save(wire.KindPolicy, "renewal", `{"via": "mail", "calendar": "cn-workdays", "steps": [{"before": "1d"}]}`)
		f.says(275 * day) // 1 December
		f.says(2*day, "Calendar cn-workdays: it does not cover 2028, so only its weekly pattern holds in that year.")
		f.save(wire.KindCalendar, "cn-workdays", `{"holidays": ["2027-10-01", "2028-10-02"]}`)
		f.says(every)
	})
}

func TestAStepOfTheClockIsToldAndDelaysNoRepeat(t *testing.T) {
	each(t, func(_ *testing.T, f *fixture) {
		f.route()
		f.only(wire.MetricClockStep)
		f.says(0)
		f.clock.Step(2 * time.Second)
		f.says(every)
		f.clock.Step(time.Hour - 2*time.Second)
		f.says(55*time.Second, "Store: its clock went forward by 1 hour, to Mon 1 Mar 2027, 01:01 (UTC).")
		f.clock.Step(-2 * time.Hour)
		f.says(time.Minute, "Store: its clock went back by 2 hours, to Sun 28 Feb 2027, 23:02 (UTC).")
		f.expect(f.after(31*time.Minute), "chat [Firing] Duly clock-step: Store")
		f.says(30 * time.Minute)
	})
}

func TestNodesThatAreDown(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		f.only(wire.MetricNodeDown)
		f.join("b")
		f.says(time.Minute)
		f.Must(f.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`UPDATE nodes SET lapsed = TRUE`)
			return nil
		}))
		f.says(every)
		f.says(30*time.Second, "Node b: it is down, and others have its work; it was last seen Mon 1 Mar 2027, 00:00 (UTC).")
	})
}

func definition(document string) *catalog.Definition {
	return &catalog.Definition{Document: []byte(document)}
}

func TestFaultsNameTheField(t *testing.T) {
	each(t, func(t *testing.T, f *fixture) {
		for document, want := range map[string]string{
			`{}`:                 "metric: is required",
			`{"metric": "load"}`: "metric: must be delivery_ratio, backlog",
			`{"metric": "delivery_ratio", "threshold": 95}`:                  "threshold: must be a ratio",
			`{"metric": "delivery_ratio", "threshold": "NaN"}`:               "threshold: must be a ratio",
			`{"metric": "backlog", "threshold": -1}`:                         "threshold: must be a whole number",
			`{"metric": "backlog", "threshold": [1]}`:                        "threshold: must be a whole number",
			`{"metric": "lateness", "threshold": 500}`:                       "threshold: ",
			`{"metric": "store_down", "threshold": 1}`:                       "threshold: does not go with store_down",
			`{"threshold": 5}`:                                               "threshold: needs a metric",
			`{"metric": "missed", "window": "10s", "for": "5m"}`:             "for: must be shorter than window",
			`{"metric": "missed", "target": "orders", "except": ["orders"]}`: "except: names the one target",
			`{"metric": "missed", "window": "8d"}`:                           "window: must be 7d at most",
			`{"metric": "node_down", "target": "orders"}`:                    "target: does not go with node_down",
			`{"metric": "missed", "target": "orders", "schedule": "s"}`:      "schedule: cannot stand beside target",
			`{"metric": "missed", "policy": "none"}`:                         `policy: there is no Policy "none"`,

			`{"metric": "missed", "via": "orders"}`: `via: Target "orders" has the type test, which carries no messages`,

			`{"metric": "missed", "via": "chat", "fallback": "chat"}`: "fallback: is the same as via",
			`{"metric": "missed", "runbook": "javascript:alert(1)"}`:  "runbook: must be an http or https URL",
			`{"metric": "missed", "owner": "a\nb"}`:                   "owner: must be 256 bytes at most, on one line",
			`{"metric": "missed", "language": "fr"}`:                  "language: must be en or zh",
		} {
			if err := f.trySave(wire.KindAlert, "mine", document); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want %q", document, err, want)
			}
		}
		f.save(wire.KindAlert, "mine", `{"metric": "delivery_ratio", "threshold": "99.5%", "via": "chat"}`)
		if err := f.Catalog.Delete(t.Context(), f.Caller.Actor, catalog.Key{Kind: wire.KindTarget, Name: "chat"}, 0); err == nil {
			t.Error("an alert's route could be deleted")
		}
	})
}
