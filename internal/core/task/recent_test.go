package task_test

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// firstTarget is the id of t.
const firstTarget = 1

func (f fixture) step(id string, step task.Step) {
	f.T.Helper()
	decide := func(*task.Journal, *task.Record) (task.Step, error) { return step, nil }
	_, err := f.Tasks.Conclude(f.T.Context(), f.Call(id), "test", nil, decide)
	f.Must(err)
}

// deliver ends a task with a send that starts now.
func (f fixture) deliver(id string) {
	f.T.Helper()
	attempt := &task.Attempt{StartedAt: f.DB.Now(), Outcome: wire.OutcomeAccepted, Sent: true}
	f.step(id, task.Step{Ending: task.Ending{End: wire.Delivered}, Attempt: attempt})
}

func (f fixture) missesSince(since int64) (misses ledger.Misses) {
	f.T.Helper()
	f.Must(f.DB.Read(f.T.Context(), func(tx *store.Tx) error {
		found, err := ledger.MissesSince(tx, []int64{firstTarget}, since)
		misses = found[firstTarget]
		return err
	}))
	return misses
}

func TestMissesCountWhenTheyHappenUntilTheyAreMended(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		start := f.DB.Now()
		f.Add(wire.NewTask{ID: "dead", Target: "t"}, wire.NewTask{ID: "expired", Target: "t", At: "2027-03-01T01:00:00Z"},
			wire.NewTask{ID: "unsure", Target: "t", At: "2027-03-01T02:00:00Z"}, wire.NewTask{ID: "excused", Target: "t"})
		f.clock.Step(7*24*time.Hour + 10*time.Second)
		since := f.DB.Now()
		f.end("dead", wire.Dead)
		f.end("excused", wire.Skipped)
		f.clock.Step(time.Minute)
		f.end("expired", wire.Expired)
		f.end("unsure", wire.Unconfirmed)
		latest := since + 50_000
		expect := func(since int64, want ledger.Misses) {
			t.Helper()
			for range 2 {
				if got := f.missesSince(since); got != want {
					t.Fatalf("got %+v, want %+v", got, want)
				}
				f.fold()
			}
		}
		expect(since, ledger.Misses{Unconfirmed: 1, Dead: 1, Expired: 1, EarliestDueAt: start, LatestAt: latest})
		expect(latest, ledger.Misses{Unconfirmed: 1, Expired: 1, EarliestDueAt: start + time.Hour.Milliseconds(), LatestAt: latest})

		f.clock.Step(time.Minute)
		_, retryErr := f.Tasks.Retry(t.Context(), f.Call("dead"))
		_, resendErr := f.Tasks.Resend(t.Context(), f.Call("expired"))
		_, resolveErr := f.Tasks.Resolve(t.Context(), f.Call("unsure"), wire.AsDead)
		for _, err := range []error{retryErr, resendErr, resolveErr} {
			f.Must(err)
		}
		expect(since, ledger.Misses{Dead: 1, EarliestDueAt: start + 2*time.Hour.Milliseconds(), LatestAt: latest + 60_000})
		_, err := f.Tasks.Replay(t.Context(), f.Caller, wire.Bulk{Filter: wire.Filter{Target: "t"}})
		f.Must(err)
		expect(since, ledger.Misses{})
	})
}

func TestAMissKeepsItsDueTimeWhenAnotherIsMendedInTheSameFold(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		start := f.DB.Now()
		f.Add(wire.NewTask{ID: "old", Target: "t"})
		f.clock.Step(time.Hour)
		f.Add(wire.NewTask{ID: "new", Target: "t"})
		f.end("new", wire.Dead)
		f.fold()
		f.end("old", wire.Dead)
		_, err := f.Tasks.Retry(t.Context(), f.Call("new"))
		f.Must(err)
		f.fold()
		if got := f.missesSince(f.DB.Now()); got.Total() != 1 || got.EarliestDueAt != start {
			t.Errorf("%+v", got)
		}
	})
}

func TestLongDelaysCountWhenTheyEndAndOnlyOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Add(wire.NewTask{ID: "old", Target: "t"}, wire.NewTask{ID: "late", Target: "t", At: "2027-03-01T01:00:00Z"},
			wire.NewTask{ID: "a", Target: "t", At: "2027-03-01T01:02:00Z"}, wire.NewTask{ID: "b", Target: "t", At: "2027-03-01T01:02:00Z"})
		f.clock.Step(time.Hour)
		since := f.DB.Now()
		f.clock.Step(2*time.Minute + 5*time.Millisecond)
		for _, id := range []string{"old", "late", "a", "b"} {
			f.deliver(id)
		}
		f.Must(f.DB.Read(t.Context(), func(tx *store.Tx) error {
			want := ledger.Deliveries{Tasks: 3, Lateness: wire.Lateness{P50: 5, P99: 3_720_005, Max: 3_720_005}}
			got, err := ledger.DeliveriesSince(tx, []int64{firstTarget}, since)
			if len(got) != 1 || got[firstTarget] != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			return err
		}))
	})
}

func TestAMendedMissIsLateOnlyFromItsMending(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		missed := map[string]wire.State{"dead": wire.Dead, "expired": wire.Expired, "unsure": wire.Unconfirmed}
		for id, state := range missed {
			f.Add(wire.NewTask{ID: id, Target: "t"})
			f.end(id, state)
		}
		f.clock.Step(time.Hour)
		_, retryErr := f.Tasks.Retry(t.Context(), f.Call("dead"))
		_, replayErr := f.Tasks.Replay(t.Context(), f.Caller, wire.Bulk{Filter: wire.Filter{Target: "t"}})
		_, resolveErr := f.Tasks.Resolve(t.Context(), f.Call("unsure"), wire.AsRetry)
		for _, err := range []error{retryErr, replayErr, resolveErr} {
			f.Must(err)
		}
		f.clock.Step(5 * time.Millisecond)
		for id := range missed {
			f.deliver(id)
		}
		ledger, err := f.Tasks.Ledger(t.Context(), f.Caller.Namespace, nil, wire.LedgerQuery{})
		if f.Must(err); ledger.Delivered != 3 || ledger.Lateness != (wire.Lateness{P50: 5, P99: 5, Max: 5}) {
			t.Errorf("%+v", ledger)
		}
	})
}

func TestOnlyWorkWithNothingWrongIsUnderWay(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		now, failed := f.DB.Now(), &task.Attempt{Outcome: wire.OutcomeFailed}
		f.Add(wire.NewTask{ID: "claimed", Target: "t"}, wire.NewTask{ID: "claimed again", Target: "t"})
		f.step("claimed again", task.Step{Attempt: failed, Entry: task.Entry{RunAt: now}})
		f.Must(f.DB.Write(t.Context(), func(tx *store.Tx) error {
			queue := task.Queue{Target: firstTarget, Priority: 1}
			claim := task.Claim{Queue: queue, From: task.First, Claimant: task.Claimant{Lease: 1}, Tasks: 2, Bytes: 1 << 20}
			_, err := claim.Take(tx)
			return err
		}))
		for id, step := range map[string]task.Step{
			"accepted": {Attempt: &task.Attempt{Outcome: wire.OutcomeAccepted}, Entry: task.Entry{RunAt: now + 1000, Awaiting: true}},
			"digested": {Entry: task.Entry{RunAt: now + 1000}},
			"failing":  {Attempt: failed, Entry: task.Entry{RunAt: now + 1000}},
		} {
			f.Add(wire.NewTask{ID: id, Target: "t"})
			f.step(id, step)
		}
		f.Add(wire.NewTask{ID: "unclaimed", Target: "t"}, wire.NewTask{ID: "future", Target: "t", After: "1s"})
		f.Must(f.DB.Read(t.Context(), func(tx *store.Tx) error {
			underWay, _ := task.CountUnderWay(tx, firstTarget, 0)
			ofAnOwner, _ := task.CountUnderWay(tx, firstTarget, 99)
			backlogs, err := task.Backlogs(tx, []int64{firstTarget})
			if underWay != 3 || ofAnOwner != 0 || backlogs[firstTarget].Tasks != 6 {
				t.Errorf("%d under way, %d of an owner, the backlog %+v", underWay, ofAnOwner, backlogs)
			}
			return err
		}))
	})
}
