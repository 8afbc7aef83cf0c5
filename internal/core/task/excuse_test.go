package task_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestACancelDismissesOnlyTheMissesThatItNames(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.AddMany("t", "a", 6)
		endings := map[string]wire.State{
			"a0": wire.Dead, "a1": wire.Dead, "a2": wire.Expired, "a3": wire.Expired, "a4": wire.Unconfirmed,
		}
		for id, state := range endings {
			f.step(id, task.Step{Ending: task.Ending{End: state, Reason: i18n.Verbatim("no luck")}})
		}
		f.clock.Step(time.Hour)
		for range 2 {
			got, err := f.Tasks.Cancel(t.Context(), f.Call("a0"))
			if f.Must(err); got.State != wire.Cancelled || got.Reason != "dismissed by "+f.Caller.Name+" when it was dead: no luck" {
				t.Fatalf("got %+v", got)
			}
		}
		if _, err := f.Tasks.Cancel(t.Context(), f.Call("a4")); tasktest.Status(err) != http.StatusConflict {
			t.Errorf("cancelling an unconfirmed task gives %v", err)
		}
		for _, c := range []struct {
			states          wire.Strings
			matched, missed int
		}{{nil, 1, 4}, {wire.Strings{"dead"}, 1, 3}, {wire.Strings{"scheduled,expired"}, 2, 1}} {
			for _, dryRun := range []bool{true, false} {
				request := wire.Bulk{Filter: wire.Filter{Target: "t", State: c.states}, DryRun: dryRun}
				got, err := f.Tasks.CancelAll(t.Context(), f.Caller, request)
				if f.Must(err); got.Matched != c.matched {
					t.Fatalf("%+v, dry run %t: got %+v", c, dryRun, got)
				}
			}
			misses := f.missesSince(0)
			l := f.Ledger()
			if misses.Total() != int64(c.missed) || l.Missed() != int64(c.missed) || l.Cancelled != int64(6-c.missed) {
				t.Fatalf("%+v: the misses are %+v, and the ledger %+v", c, misses, l)
			}
		}
		f.Must(f.DB.Read(t.Context(), func(tx *store.Tx) error {
			entries, err := store.Column[string](tx, `SELECT detail FROM audit WHERE action = 'cancel'`)
			if len(entries) != 4 {
				t.Errorf("the audit log has %q", entries)
			}
			return err
		}))
	})
}
