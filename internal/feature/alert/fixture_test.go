package alert

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const every = 5 * time.Second

// fixture has the standard alerts, the target orders, and the channels chat and mail.
type fixture struct {
	*tasktest.Fixture
	alerts    *Service
	address   string
	clock     *storetest.Clock
	elapsed   time.Duration
	schedules *schedule.Service

	mu      sync.Mutex
	log     strings.Builder
	heard   []heard
	outcome map[string]wire.Outcome // by channel; the default is to accept
}

type heard struct {
	wire.AlertMessage
	via, id, address string
}

func each(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		f := &fixture{address: kind(t), clock: new(storetest.Clock), outcome: map[string]wire.Outcome{}}
		f.Fixture = tasktest.New(t, f.address, f.clock)
		targets := f.Kind
		targets.Types["chat"] = func() target.Settings { return &chat{f} }
		f.Catalog = catalog.New(f.DB, map[wire.Kind]catalog.Kind{
			wire.KindTarget: task.TargetKind{Kind: targets}, wire.KindAlert: Kind{targets}, wire.KindContact: reminder.ContactKind{},
			wire.KindSchedule: schedule.Kind{}, wire.KindCalendar: workdays.Kind{}, wire.KindPolicy: reminder.PolicyKind{Targets: targets},
		})
		f.schedules, f.alerts = schedule.NewService(f.DB, f.Tasks), f.node("a", f.DB)
		f.Must(f.DB.WriteAs(t.Context(), store.Solitary, func(tx *store.Tx) error { return Provide(tx, f.Catalog, wire.DefaultNamespace) }))
		f.Define("orders")
		f.save(wire.KindTarget, "chat", `{"type": "chat", "paused": true, "rate": "1/h"}`)
		f.save(wire.KindTarget, "mail", `{"type": "chat"}`)
		test(t, f)
	})
}

func (f *fixture) node(name string, db *store.DB) *Service {
	reminders, err := reminder.NewService(f.T.Context(), reminder.Config{DB: db, Tasks: f.Tasks, Targets: f.Kind})
	f.Must(err)
	scans := new(scan.Service)
	scans.Start(scan.Config{DB: db, Tasks: f.Tasks, Reminders: reminders})
	return NewService(Config{
		DB: db, Targets: f.Targets, Kind: f.Kind, Scans: scans, Reminders: reminders, Node: name, PublicURL: "https://duly.example.com/",
		Every: every, Log: slog.New(slog.NewTextHandler(f, nil)), Elapsed: func() time.Duration { return f.elapsed },
	})
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

type chat struct{ f *fixture }

func (*chat) MarshalJSON() ([]byte, error)                   { return []byte("{}"), nil }
func (*chat) Idempotent() bool                               { return false }
func (*chat) Vendor() target.Vendor                          { return target.Vendor{} }
func (c *chat) Open(*secret.Scrubber) (target.Sender, error) { return c, nil }
func (*chat) Close()                                         {}

func (c *chat) Send(ctx context.Context, d target.Delivery) target.Outcome {
	m, failure := channel.Read(ctx, d)
	if failure != nil {
		return *failure
	}
	c.f.mu.Lock()
	defer c.f.mu.Unlock()
	h := heard{via: d.Target, id: d.ID, address: m.Address("email")}
	if err := json.Unmarshal(d.Payload, &h.AlertMessage); err != nil {
		return *channel.Refuse("%s", err)
	}
	c.f.heard = append(c.f.heard, h)
	if outcome := c.f.outcome[d.Target]; outcome != "" {
		return target.Outcome{Kind: outcome, Detail: i18n.Verbatim("it is " + string(outcome))}
	}
	return target.Outcome{Kind: wire.OutcomeAccepted}
}

func (f *fixture) trySave(kind wire.Kind, name, document string) error {
	_, _, err := f.Catalog.Save(f.T.Context(), f.Caller.Actor, catalog.Key{Kind: kind, Name: name}, []byte(document), 0)
	return err
}

func (f *fixture) save(kind wire.Kind, name, document string) {
	f.T.Helper()
	f.Must(f.trySave(kind, name, document))
}

func (f *fixture) route() {
	f.save(wire.KindAlert, DefaultName, `{"via": "chat", "fallback": "mail", "owner": "Payments"}`)
}

// only turns the other standard alerts off.
func (f *fixture) only(kept wire.Metric) {
	for _, m := range wire.Metrics() {
		if m != kept {
			f.Must(f.Catalog.Delete(f.T.Context(), f.Caller.Actor, catalog.Key{Kind: wire.KindAlert, Name: StandardName(m)}, 0))
		}
	}
}

func (f *fixture) pass(d time.Duration) {
	f.clock.Step(d)
	f.elapsed += d
}

// after lets time pass, evaluates, and returns the messages of that evaluation.
func (f *fixture) after(d time.Duration) []heard {
	f.T.Helper()
	f.pass(d)
	f.Must(f.alerts.Evaluate(f.T.Context()))
	return f.messages(f.alerts)
}

func (f *fixture) messages(nodes ...*Service) (all []heard) {
	for _, node := range nodes {
		node.Wait()
	}
	all, f.heard = f.heard, nil
	return all
}

// expect wants messages, each as "ROUTE TITLE".
func (f *fixture) expect(all []heard, want ...string) {
	f.T.Helper()
	var got []string
	for _, h := range all {
		got = append(got, h.via+" "+h.Title)
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
		f.T.Fatalf("at %s the messages are %q, want %q", f.elapsed, got, want)
	}
}

func (f *fixture) firing() (firings []wire.Firing) {
	f.Must(f.DB.Read(f.T.Context(), func(tx *store.Tx) (err error) {
		firings, err = f.alerts.Firing(tx, wire.DefaultNamespace)
		return err
	}))
	return firings
}

// end ends tasks. Those that are delivered were sent just now.
func (f *fixture) end(state wire.State, ids ...string) {
	f.T.Helper()
	for _, id := range ids {
		_, err := f.Tasks.Conclude(f.T.Context(), f.Call(id), "test", nil, func(j *task.Journal, _ *task.Record) (task.Step, error) {
			now := j.Tx().Now()
			step := task.Step{Ending: task.Ending{End: state}}
			if state == wire.Delivered {
				step.Attempt = &task.Attempt{StartedAt: now, Outcome: wire.OutcomeAccepted, Sent: true}
			}
			return step, nil
		})
		f.Must(err)
	}
}

// due makes n tasks that are due now, and returns their ids.
func (f *fixture) due(targetName string, n int) (ids []string) {
	tasks := make([]wire.NewTask, n)
	for i := range tasks {
		ids = append(ids, fmt.Sprint(targetName, "-", f.elapsed, "-", n, "-", i))
		tasks[i] = wire.NewTask{ID: ids[i], Target: targetName}
	}
	f.Add(tasks...)
	return ids
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (f *fixture) join(name string) {
	_, err := cluster.Join(f.T.Context(), f.DB, cluster.Config{Name: name, Term: time.Minute, Log: f.alerts.Log})
	f.Must(err)
}
