// Package tasktest sets up a store with targets whose sends a test answers itself.
package tasktest

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// Fixture is one node's view of a store.
type Fixture struct {
	T       testing.TB
	DB      *store.DB
	Kind    target.Kind
	Catalog *catalog.Catalog
	Targets *target.Directory
	Tasks   *task.Service
	Caller  task.Caller
	// Answer is called for each send, with the target's name.
	Answer func(ctx context.Context, name string, d target.Delivery) target.Outcome
}

// New opens a store. With a nil clock it keeps the database's own. Its targets accept everything.
func New(t testing.TB, address string, clock *storetest.Clock) *Fixture {
	t.Helper()
	caller := task.Caller{Actor: audit.Actor{Namespace: "default", Name: "tester"}}
	f := &Fixture{T: t, DB: storetest.Open(t, address, clock), Caller: caller}
	f.Answer = func(context.Context, string, target.Delivery) target.Outcome {
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Verbatim("ok")}
	}
	f.Kind = target.Kind{Types: map[string]func() target.Settings{
		"test": func() target.Settings { return &sender{fixture: f} },
		"chat": func() target.Settings { return &chat{sender: sender{fixture: f}} },
	}}
	f.Catalog = catalog.New(f.DB, map[wire.Kind]catalog.Kind{wire.KindTarget: task.TargetKind{Kind: f.Kind}})
	f.Targets = f.Kind.NewDirectory()
	f.Tasks = task.NewService(f.DB, f.Targets)
	return f
}

type sender struct {
	Own     string `json:"own_name"`
	fixture *Fixture
}

func (s *sender) Idempotent() bool                             { return true }
func (s *sender) Open(*secret.Scrubber) (target.Sender, error) { return s, nil }
func (s *sender) Jobs() target.Jobs                            { return target.Jobs{OutliveSend: true} }
func (s *sender) TakesCompletion()                             {}
func (s *sender) Close()                                       {}

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	return s.fixture.Answer(ctx, s.Own, d)
}

// Must fails the test on an error.
func (f *Fixture) Must(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}

// Define saves a target. settings are JSON members, such as `"rate": "5/s"`.
func (f *Fixture) Define(name string, settings ...string) {
	f.T.Helper()
	f.saveTarget(name, "test", settings)
}

func (f *Fixture) saveTarget(name, targetType string, settings []string) {
	f.T.Helper()
	members := append([]string{fmt.Sprintf(`"type": %q, "own_name": %q`, targetType, name)}, settings...)
	document := "{" + strings.Join(members, ", ") + "}"
	_, _, err := f.Catalog.Save(f.T.Context(), f.Caller.Actor, catalog.Key{Kind: wire.KindTarget, Name: name}, []byte(document), 0)
	f.Must(err)
}

// Add makes tasks. One that has no time is due at once.
func (f *Fixture) Add(tasks ...wire.NewTask) {
	f.T.Helper()
	for i := range tasks {
		if tasks[i].At == "" && tasks[i].After == "" {
			tasks[i].After = "0s"
		}
	}
	_, err := f.Tasks.CreateBatch(f.T.Context(), f.Caller, wire.TaskBatch{Tasks: tasks})
	f.Must(err)
}

// AddMany makes n tasks that are due at once, with the ids prefix0, prefix1 and so on.
func (f *Fixture) AddMany(targetName, prefix string, n int) {
	f.T.Helper()
	tasks := make([]wire.NewTask, n)
	for i := range tasks {
		tasks[i] = wire.NewTask{ID: fmt.Sprint(prefix, i), Target: targetName}
	}
	f.Add(tasks...)
}

// Call addresses a task.
func (f *Fixture) Call(id string) task.Call { return task.Call{Caller: f.Caller, ID: id} }

// Get returns a task that must exist.
func (f *Fixture) Get(id string) wire.Task {
	f.T.Helper()
	found, err := f.Tasks.Get(f.T.Context(), f.Caller.Namespace, id)
	f.Must(err)
	return found
}

// Expect returns a task that must be in a state.
func (f *Fixture) Expect(id string, state wire.State) wire.Task {
	f.T.Helper()
	found := f.Get(id)
	if found.State != state {
		f.T.Fatalf("%s is %s (%s), want %s; attempts: %+v", id, found.State, found.Reason, state, found.Attempts)
	}
	return found
}

// Ledger accounts for all time.
func (f *Fixture) Ledger() wire.Ledger {
	f.T.Helper()
	allTime := wire.LedgerQuery{From: "1900-01-01T00:00:00Z", To: "2200-01-01T00:00:00Z"}
	ledger, err := f.Tasks.Ledger(f.T.Context(), f.Caller.Namespace, nil, allTime)
	f.Must(err)
	return ledger
}

// Counts returns a ledger's counts that are not 0, by state. Open tasks stand under Scheduled.
func Counts(l wire.Ledger) map[wire.State]int64 {
	counts := map[wire.State]int64{}
	for state, n := range map[wire.State]int64{
		wire.Scheduled: l.Open, wire.Delivered: l.Delivered, wire.Skipped: l.Skipped, wire.Cancelled: l.Cancelled,
		wire.Previewed: l.Previewed, wire.Unconfirmed: l.Unconfirmed, wire.Dead: l.Dead, wire.Expired: l.Expired,
	} {
		if n != 0 {
			counts[state] = n
		}
	}
	return counts
}

// Status returns the HTTP status that an error stands for: 200 for nil, and 500 for one that is no problem.
func Status(err error) int {
	if p, ok := problem.As(err); ok {
		return p.Status
	}
	if err != nil {
		return http.StatusInternalServerError
	}
	return http.StatusOK
}
