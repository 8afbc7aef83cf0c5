package reminder

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// world is a store whose clock stands at Monday 2027-03-01 00:00 UTC, with real dispatchers, the targets chat, mail and inbox,
// and the contacts lin and boss.
type world struct {
	*tasktest.Fixture
	reminders *Service
	clock     *storetest.Clock
	box       *inbox.Box
	nodes     []*dispatch.Dispatcher

	mu   sync.Mutex
	sent []sent
	// answer, unless it is nil, may give a send another outcome than accepted.
	answer func(sent) wire.Outcome
}

type sent struct {
	wire.Message
	via      string
	at       time.Time
	delivery target.Delivery
}

func (s sent) token() string { return s.Link[strings.LastIndex(s.Link, "/")+1:] }

func eachWorld(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) { test(t, newWorld(t, kind)) })
}

func newWorld(t *testing.T, kind storetest.Kind) *world {
	w := &world{clock: new(storetest.Clock)}
	w.Fixture = tasktest.New(t, kind(t), w.clock)
	w.box, w.Answer = inbox.NewBox(w.DB), w.receive
	w.Kind.Types[inbox.Name] = w.box.New
	var err error
	w.reminders, err = NewService(t.Context(), Config{DB: w.DB, Tasks: w.Tasks, Targets: w.Kind, PublicURL: "https://duly.example/"})
	w.Must(err)
	w.Catalog = catalog.New(w.DB, map[wire.Kind]catalog.Kind{
		wire.KindTarget:   task.TargetKind{Kind: w.Kind},
		wire.KindPolicy:   PolicyKind{w.Kind},
		wire.KindContact:  ContactKind{},
		wire.KindCalendar: workdays.Kind{},
	})
	w.Define("chat")
	w.Define("mail")
	w.Must(w.try(wire.KindTarget, inbox.Name, `"type": "inbox"`))
	w.Must(w.try(wire.KindContact, "lin", `"zone": "UTC", "addresses": {"email": "lin@example.com"}`))
	w.Must(w.try(wire.KindContact, "boss", `"zone": "UTC"`))
	w.addNode()
	return w
}

func (w *world) addNode() {
	log := slog.New(slog.DiscardHandler)
	member, err := cluster.Join(w.T.Context(), w.DB, cluster.Config{Name: fmt.Sprint("node", len(w.nodes)), Term: time.Hour, Log: log})
	w.Must(err)
	node := dispatch.New(dispatch.Config{DB: w.DB, Tasks: w.Tasks, Targets: w.Targets, Kind: w.Kind, Member: member, Log: log})
	w.nodes = append(w.nodes, node)
	w.T.Cleanup(node.Drain)
}

func (w *world) receive(_ context.Context, via string, d target.Delivery) target.Outcome {
	s := sent{via: via, at: w.now(), delivery: d}
	if err := json.Unmarshal(d.Payload, &s.Message); err != nil {
		w.T.Error(err)
	}
	w.mu.Lock()
	answer := w.answer
	w.sent = append(w.sent, s)
	w.mu.Unlock()
	if answer == nil {
		return target.Outcome{Kind: wire.OutcomeAccepted}
	}
	return target.Outcome{Kind: answer(s), TaskOnly: true, Result: []byte(`{"id":"m1"}`)}
}

func (w *world) answerWith(answer func(sent) wire.Outcome) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answer = answer
}

// failing gives one target's sends an outcome.
func (w *world) failing(via string, outcome wire.Outcome) {
	w.answerWith(func(s sent) wire.Outcome {
		if s.via == via {
			return outcome
		}
		return wire.OutcomeAccepted
	})
}

func (w *world) now() time.Time { return time.UnixMilli(w.DB.Now()).UTC() }

func (w *world) try(kind wire.Kind, name, members string) error {
	_, _, err := w.Catalog.Save(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: kind, Name: name}, []byte("{"+members+"}"), 0)
	return err
}

// policy saves the policy p.
func (w *world) policy(members string) {
	w.T.Helper()
	w.Must(w.try(wire.KindPolicy, "p", members))
}

// march reads a day and a time in March 2027, such as "02 09:00".
func march(text string) time.Time {
	t, err := time.Parse("2006-01-02 15:04", "2027-03-"+text)
	if err != nil {
		panic(err)
	}
	return t
}

func forLin(id, due string) wire.NewReminder {
	return wire.NewReminder{ID: id, Policy: "p", DueAt: wire.At(march(due)), To: wire.To("lin"), Title: "Renew " + id}
}

func (w *world) set(given wire.NewReminder) wire.Reminder {
	w.T.Helper()
	shown, _, err := w.reminders.Set(w.T.Context(), w.Caller.Actor, given.ID, given, false)
	w.Must(err)
	return shown
}

func (w *world) finish(id string, state wire.ReminderState) {
	w.T.Helper()
	_, err := w.reminders.Finish(w.T.Context(), w.Caller.Actor, id, state)
	w.Must(err)
}

func (w *world) get(id string) wire.Reminder {
	w.T.Helper()
	shown, err := w.reminders.Get(w.T.Context(), "default", id)
	w.Must(err)
	return shown
}

// settle waits until the dispatchers have done all that is due, and returns the next time at which anything is.
func (w *world) settle() (next int64) {
	w.T.Helper()
	ctx, poll := w.T.Context(), time.NewTicker(2*time.Millisecond)
	defer poll.Stop()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); <-poll.C {
		for _, node := range w.nodes {
			_, err := node.Expire(ctx)
			w.Must(err)
			w.Must(node.Sweep(ctx))
			w.Must(node.Refresh(ctx))
		}
		w.Must(w.DB.Read(ctx, func(tx *store.Tx) error {
			targets, err := w.Targets.Current(tx)
			if next = task.Last.At; err != nil {
				return err
			}
			return tx.Query(`SELECT target, run_at, expires_at, lease FROM queue`, nil, func(row store.Row) error {
				var id, runAt, expiresAt, lease int64
				err := row.Scan(&id, &runAt, &expiresAt, &lease)
				if next = min(next, expiresAt); lease != 0 {
					next = 0
				} else if !targets.ByID(id).Paused {
					next = min(next, runAt)
				}
				return err
			})
		}))
		if next > w.DB.Now() {
			return next
		}
	}
	w.T.Fatal("the dispatchers did not come to rest")
	return 0
}

// runTo takes the clock to a time, and stops wherever anything is due on the way.
func (w *world) runTo(text string) {
	w.T.Helper()
	for end := march(text).UnixMilli(); ; {
		next := w.settle()
		if w.DB.Now() >= end {
			return
		}
		w.clock.Step(time.Duration(min(next, end)-w.DB.Now()) * time.Millisecond)
	}
}

// jumpTo is runTo after an outage.
func (w *world) jumpTo(text string) {
	w.T.Helper()
	w.clock.Step(march(text).Sub(w.now()))
	w.settle()
}

// expectSent compares what has been sent since the last call, each as "02 09:00 chat lin".
func (w *world) expectSent(want ...string) []sent {
	w.T.Helper()
	messages := w.takeSent()
	got := make([]string, len(messages))
	for i, s := range messages {
		got[i] = s.at.Format("02 15:04") + " " + s.via + " " + s.To
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.T.Fatalf("sent %q, want %q", got, want)
	}
	return messages
}

func (w *world) takeSent() []sent {
	w.mu.Lock()
	defer w.mu.Unlock()
	messages := w.sent
	w.sent = nil
	return messages
}

// expectSteps compares a reminder's steps, each as "02 09:00 chat delivered", and checks that the policy's ledger and the targets' agree.
func (w *world) expectSteps(id string, want ...string) []wire.ReminderStep {
	w.T.Helper()
	steps := w.get(id).Steps
	got := make([]string, len(steps))
	for i, s := range steps {
		got[i] = fmt.Sprintf("%s %s %s", s.At.Format("02 15:04"), s.Via, s.State)
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the steps are %q, want %q\n%+v", got, want, steps)
	}
	query := wire.LedgerQuery{Policy: "p", From: "1900-01-01T00:00:00Z", To: "2200-01-01T00:00:00Z"}
	own, err := w.Tasks.Ledger(w.T.Context(), "default", nil, query)
	if w.Must(err); own != w.Ledger() {
		w.T.Fatalf("the policy's ledger is %+v, and the targets' %+v", own, w.Ledger())
	}
	return steps
}

// expectFunnel compares each step's due, delivered, read, clicked, done and fallbacks.
func (w *world) expectFunnel(want ...string) {
	w.T.Helper()
	funnel, err := w.reminders.Funnel(w.T.Context(), "default", "p", wire.FunnelQuery{})
	w.Must(err)
	got := make([]string, len(funnel.Steps))
	for i, s := range funnel.Steps {
		got[i] = fmt.Sprint(s.Due, s.Delivered, s.Read, s.Clicked, s.Done, s.Fallbacks)
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the funnel is %q, want %q", got, want)
	}
}

func (w *world) replay() int {
	w.T.Helper()
	result, err := w.Tasks.Replay(w.T.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Policy: "p"}})
	w.Must(err)
	w.settle()
	return result.Matched
}

func expectProblem(t *testing.T, err error, status int, words string) {
	t.Helper()
	if tasktest.Status(err) != status || !strings.Contains(fmt.Sprint(err), words) {
		t.Errorf("got %d %v, want %d with %q", tasktest.Status(err), err, status, words)
	}
}
