package imported_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/imported"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const day = 24 * time.Hour

type world struct {
	*tasktest.Fixture
	t       *testing.T
	clock   *storetest.Clock
	imports *imported.Service
}

// eachWorld has the imports first and second, of tasks.
func eachWorld(t *testing.T, test func(t *testing.T, w world)) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := world{t: t, clock: new(storetest.Clock)}
		w.Fixture = tasktest.New(t, kind(t), w.clock)
		w.imports = &imported.Service{DB: w.DB, Tasks: w.Tasks}
		w.Define("orders")
		for _, name := range []string{"first", "second"} {
			_, err := w.imports.Start(t.Context(), w.Caller.Namespace, nil, wire.ImportStart{Kind: wire.ImportOfTasks, Name: name})
			w.Must(err)
		}
		test(t, w)
	})
}

func (w world) store(name string, rows ...wire.NewTask) (wire.ImportResult, error) {
	return w.imports.StoreTasks(w.t.Context(), w.Caller, name, wire.ImportRules{Overwrite: true}, rows)
}

func (w world) stores(want wire.ImportResult, rows ...wire.NewTask) {
	w.t.Helper()
	if got, err := w.store("first", rows...); got != want || err != nil {
		w.t.Fatalf("got %+v and %v, want %+v", got, err, want)
	}
}

// passes moves the clock on, and prunes all that there is to prune.
func (w world) passes(d time.Duration) {
	w.clock.Step(d)
	for more := true; more; {
		_, err := w.Tasks.Prune(w.t.Context(), day)
		w.Must(err)
		more, err = w.imports.Prune(w.t.Context(), day)
		w.Must(err)
	}
}

func row(id string, at wire.Instant) wire.NewTask {
	return wire.NewTask{ID: id, Target: "orders", At: at}
}

func TestARowIsRememberedAfterItsTaskIsPruned(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		old, far := row("old", "2027-03-02T00:00:00Z"), row("far", "2035-01-01T00:00:00Z")
		w.stores(wire.ImportResult{Created: 2}, old, far)
		_, err := w.Tasks.CancelAll(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Import: "first", To: "2030-01-01T00:00:00Z"}})
		w.Must(err)
		w.passes(399 * day)
		if _, err := w.Tasks.Get(t.Context(), w.Caller.Namespace, "old"); tasktest.Status(err) != http.StatusNotFound {
			t.Fatal("it was not pruned:", err)
		}
		w.stores(wire.ImportResult{Unchanged: 2}, old, far)

		w.passes(2 * day)
		list, err := w.imports.List(t.Context(), w.Caller.Namespace, nil, wire.ImportQuery{Kind: wire.ImportOfTasks}, wire.Page{})
		if err != nil || len(list.Items) != 1 || list.Items[0].Name != "first" {
			t.Errorf("only the import that still has a task should be left: %+v, %v", list, err)
		}
		w.stores(wire.ImportResult{Created: 1, Unchanged: 1}, old, far)
	})
}

func TestAnImportCannotTouchAnothersRows(t *testing.T) {
	eachWorld(t, func(t *testing.T, w world) {
		w.stores(wire.ImportResult{Created: 1}, row("1", "2030-01-01T00:00:00Z"))
		_, err := w.store("second", row("2", "2030-01-01T00:00:00Z"), row("1", "2031-01-01T00:00:00Z"))
		if tasktest.Status(err) != http.StatusConflict {
			t.Error("got", err)
		}
		gone, err := w.imports.Gone(t.Context(), w.Caller,
			wire.GoneRows{Kind: wire.ImportOfTasks, Import: "second", IDs: []string{"1"}, Cancel: true})
		if task := w.Expect("1", wire.Scheduled); err != nil || gone.Cancelled != 0 || task.DueAt.Year() != 2030 {
			t.Errorf("%+v, %v, %+v", gone, err, task)
		}
		w.stores(wire.ImportResult{Created: 1}, row("2", "2030-01-01T00:00:00Z"))
	})
}
