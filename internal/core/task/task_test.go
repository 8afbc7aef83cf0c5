package task_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

type fixture struct {
	*tasktest.Fixture
	clock *storetest.Clock
}

func each(t *testing.T, test func(t *testing.T, f fixture)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		clock := new(storetest.Clock)
		f := fixture{tasktest.New(t, kind(t), clock), clock}
		f.Define("t")
		test(t, f)
	})
}

// end ends a scheduled task as a dispatcher might.
func (f fixture) end(id string, state wire.State) {
	f.T.Helper()
	_, err := f.Tasks.Conclude(f.T.Context(), f.Call(id), "test", nil, func(*task.Journal, *task.Record) (task.Step, error) {
		step := task.Step{
			Ending:  task.Ending{End: state, Reason: i18n.Verbatim("by the test")},
			Attempt: &task.Attempt{Outcome: wire.OutcomeFailed},
		}
		if state == wire.Running {
			step.Ending, step.Awaiting = task.Ending{}, true
		}
		return step, nil
	})
	f.Must(err)
}

func TestRacingCreatesMakeOneTask(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		var made, conflicts atomic.Int64
		var group sync.WaitGroup
		for i := range 40 {
			group.Go(func() {
				request := wire.NewTask{ID: "a", Target: "t", After: "1h", Payload: fmt.Append(nil, i%2)}
				var created bool
				var err error
				if i%4 < 2 {
					_, created, err = f.Tasks.Create(i18n.English, f.Caller, request)
				} else {
					var result wire.TaskBatchResult
					result, err = f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: []wire.NewTask{request}})
					created = result.Created == 1
				}
				if created {
					made.Add(1)
				}
				if tasktest.Status(err) == http.StatusConflict {
					conflicts.Add(1)
				}
			})
		}
		group.Wait()
		if made.Load() != 1 || conflicts.Load() != 20 || f.Ledger().Due != 1 {
			t.Errorf("%d made, %d conflicts, ledger %+v", made.Load(), conflicts.Load(), f.Ledger())
		}
	})
}

func TestARepeatedCreateMatchesTheFirstRequestAfterAnEdit(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		request := wire.NewTask{ID: "a", Target: "t", After: "90m", Labels: map[string]string{"x": "1", "y": "2"}}
		f.Add(request)
		f.clock.Step(time.Minute)
		_, err := f.Tasks.Edit(t.Context(), f.Call("a"), wire.TaskEdit{Payload: []byte(`2`), After: "1d"})
		f.Must(err)
		request.After, request.Priority = "PT1H30M", wire.Normal
		if got, created, err := f.Tasks.Create(i18n.English, f.Caller, request); err != nil || created || got.Version != 2 ||
			string(got.Payload) != "2" {
			t.Error(got, created, err)
		}
	})
}

func TestABatchIsAllOrNothing(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		good := wire.NewTask{ID: "good", Target: "t", After: "1h"}
		f.Add(wire.NewTask{ID: "taken", Target: "t"})
		_, _, err := f.Tasks.Create(i18n.English, f.Caller, wire.NewTask{Target: "t", At: wire.At(time.Time{})})
		if tasktest.Status(err) != http.StatusUnprocessableEntity {
			t.Errorf("the zero time: %v", err)
		}
		for field, bad := range map[string]wire.NewTask{
			"tasks[1].id":     {ID: "taken", Target: "t", After: "1h"},
			"tasks[1].target": {Target: "nowhere", After: "1h"},
			"tasks[1].at":     {Target: "t", At: "2027-02-30T00:00:00Z"},
		} {
			_, err := f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: []wire.NewTask{good, bad}})
			if p, ok := errors.AsType[*wire.Problem](err); !ok || p.Errors[0].Field != field || f.Ledger().Due != 1 {
				t.Errorf("%s: got %v, and the ledger %+v", field, err, f.Ledger())
			}
		}
		withRepeats := []wire.NewTask{good, good, {ID: "taken", Target: "t", After: "0s"}}
		result, err := f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: withRepeats})
		if err != nil || result != (wire.TaskBatchResult{Created: 1, Existing: 2}) {
			t.Error(result, err)
		}
	})
}

func TestALargeBatchWithTakenIDsMakesTheRest(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.AddMany("t", "a", 200)
		f.AddMany("t", "a", 300)
		tasks := slices.Repeat([]wire.NewTask{{ID: "twin", Target: "t", After: "0s"}}, 200)
		result, err := f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: tasks})
		if result != (wire.TaskBatchResult{Created: 1, Existing: 199}) {
			t.Error(result, err)
		}
		tasks[199].After = "1h"
		_, err = f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: tasks})
		if tasktest.Status(err) != http.StatusConflict || f.Ledger().Due != 301 {
			t.Error(err, f.Ledger())
		}
	})
}

func TestEditsRaceWithoutLosingOne(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Add(wire.NewTask{ID: "a", Target: "t", After: "1h"})
		var conditional atomic.Int64
		var group sync.WaitGroup
		for i := range 20 {
			group.Go(func() {
				call := f.Call("a")
				call.IfVersion = int64(i % 2)
				_, err := f.Tasks.Edit(t.Context(), call, wire.TaskEdit{After: wire.Duration(fmt.Sprint(i+2, "h"))})
				if err == nil && i%2 == 1 {
					conditional.Add(1)
				} else if err != nil && (i%2 == 0 || tasktest.Status(err) != http.StatusPreconditionFailed) {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if got := f.Get("a"); conditional.Load() > 1 || int64(len(got.Changes)) != 10+conditional.Load() || f.Ledger().Open != 1 {
			t.Errorf("%d conditional edits won; got %+v", conditional.Load(), got)
		}
	})
}

func TestPruningKeepsTheLedgerAndWhatIsOpenOrUnconfirmed(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for _, id := range []string{"open", "delivered", "unconfirmed", "recent"} {
			f.Add(wire.NewTask{ID: id, Target: "t", Labels: map[string]string{"k": "v"}})
		}
		f.AddMany("t", "many", 250)
		f.end("delivered", wire.Delivered)
		f.end("unconfirmed", wire.Unconfirmed)
		f.clock.Step(time.Millisecond)
		_, err := f.Tasks.Edit(t.Context(), f.Call("open"), wire.TaskEdit{After: "1h"})
		f.Must(err)
		f.end("recent", wire.Dead)
		f.clock.Step(-time.Millisecond)
		_, err = f.Tasks.CancelAll(t.Context(), f.Caller, wire.Bulk{Filter: wire.Filter{To: "2027-03-01T00:00:01Z"}})
		f.Must(err)
		before := f.Ledger()

		f.clock.Step(time.Hour + time.Millisecond)
		chunks := 0
		for more := true; more; chunks++ {
			more, err = f.Tasks.Prune(t.Context(), time.Hour)
			f.Must(err)
		}
		if after := f.Ledger(); chunks != 3 || after.Due != 254 || after.Cancelled != before.Cancelled || after.Delivered != 1 {
			t.Errorf("in %d chunks, the ledger went from %+v to %+v", chunks, before, after)
		}
		for table, want := range map[string]int64{"tasks": 3, "endings": 2, "attempts": 2, "task_labels": 3, "task_changes": 3} {
			var rows int64
			f.Must(f.DB.Read(t.Context(), func(tx *store.Tx) error {
				_, err := tx.Get(`SELECT count(*) FROM `+table, nil, &rows)
				return err
			}))
			if rows != want {
				t.Errorf("%s has %d rows, want %d", table, rows, want)
			}
		}
		if _, created, err := f.Tasks.Create(i18n.English, f.Caller,
			wire.NewTask{ID: "delivered", Target: "t", After: "1h"}); err != nil || !created {
			t.Error("a pruned id cannot be used again", err)
		}
	})
}

func TestATargetIsDeletedOnlyWithoutOpenTasks(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		key := catalog.Key{Kind: wire.KindTarget, Name: "t"}
		f.AddMany("t", "a", 1)
		if err := f.Catalog.Delete(t.Context(), f.Caller.Actor, key, 0); tasktest.Status(err) != http.StatusConflict {
			t.Fatalf("got %v", err)
		}
		f.end("a0", wire.Dead)
		f.Must(f.Catalog.Delete(t.Context(), f.Caller.Actor, key, 0))
		_, retryErr := f.Tasks.Retry(t.Context(), f.Call("a0"))
		_, _, createErr := f.Tasks.Create(i18n.English, f.Caller, wire.NewTask{Target: "t", After: "0s"})
		retryRefused := retryErr != nil && strings.Contains(retryErr.Error(), "deleted")
		if !retryRefused || tasktest.Status(createErr) != http.StatusUnprocessableEntity {
			t.Error(retryErr, createErr)
		}
		if got := f.Expect("a0", wire.Dead); got.Target != "t" || f.Ledger().Dead != 1 {
			t.Errorf("got %+v", got)
		}
	})
}

func TestTheHistoryOfChangesIsBounded(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		for i := range 110 {
			_, _, err := f.Tasks.Replace(t.Context(), f.Call("a"), wire.NewTask{Target: "t", After: wire.Duration(fmt.Sprint(i+1, "m"))})
			f.Must(err)
		}
		if changes := f.Get("a").Changes; len(changes) != 100 || changes[99].Version != 110 {
			t.Errorf("%d changes are kept", len(changes))
		}
	})
}
