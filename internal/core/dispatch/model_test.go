package dispatch

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// The model's targets, and their policy in milliseconds.
const (
	safe  = "safe"  // bears a repeat
	once  = "once"  // does not
	later = "later" // calls back

	modelAttempts = 3
	modelBackoff  = 1000
	modelThrottle = 2000
	modelWithin   = 5000
	modelKeep     = 60_000
)

// booking is what the promises say a task must be like.
type booking struct {
	first               wire.NewTask
	target, payload     string
	state               wire.State
	due, finished       int64
	lifetime, expiresAt int64
	// It may not be sent before earliest, and must have been by latest.
	earliest, latest int64
	delivery         string
	tries            int
	attempted        bool
	unknown          bool
	deadline         int64 // of its completion call
	held             bool
}

// model drives a world with random calls, outcomes, crashes and steps of the clock, and predicts every task's state.
type model struct {
	*world
	t       *rapid.T
	dice    *rand.Rand
	tasks   map[string]*booking
	retired map[wire.State]int64 // bookings that were replaced or pruned, and stay in the ledger
	blocked map[string]int64
	failing map[string]int
	// unsettled is set while a node sends what it will not live to settle.
	unsettled map[string]bool
}

// TestTheModel runs from a fixed seed. Try others with -rapid.seed and -rapid.checks.
func TestTheModel(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{
		"rapid.seed": "20270301", "rapid.checks": "12", "rapid.steps": "80", "rapid.nofailfile": "true",
	} {
		if !given[name] {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		rapid.Check(t, func(rt *rapid.T) {
			m := &model{t: rt, tasks: map[string]*booking{}, retired: map[wire.State]int64{}}
			m.world = newWorld(&run{TB: t, rapid: rt}, kind)
			m.play()
		})
	})
}

// run lets a fixture fail, and clean up after, one run of a property.
type run struct {
	testing.TB
	rapid *rapid.T
}

func (r *run) Cleanup(fn func())                 { r.rapid.Cleanup(fn) }
func (r *run) Fatal(args ...any)                 { r.rapid.Fatal(args...) }
func (r *run) Fatalf(format string, args ...any) { r.rapid.Fatalf(format, args...) }

func (m *model) play() {
	m.defineTargets()
	m.Answer = m.receive
	m.dice = rand.New(rand.NewPCG(rapid.Uint64().Draw(m.t, "outcomes"), 0))
	act := func(action func()) func(*rapid.T) { return func(*rapid.T) { action() } }
	m.t.Repeat(map[string]func(*rapid.T){
		"": act(m.check), "create": act(m.create), "replace": act(m.replace), "rebook": act(m.replace), "edit": act(m.edit),
		"cancel": act(m.cancel), "run": act(m.runNow), "retry": act(m.retry), "resend": act(m.resend), "resolve": act(m.resolve),
		"complete": act(m.complete), "bulk": act(m.bulk), "upkeep": act(m.upkeep), "crash": act(m.crash), "claim": act(m.claim),
		"deliver": act(m.deliver), "step": act(m.step), "wait": act(func() { m.step(); m.deliver() }),
	})

	// Nothing ends silently: left alone, every task ends.
	for round := 0; slices.ContainsFunc(slices.Collect(maps.Values(m.tasks)), func(b *booking) bool { return b.state.Open() }); round++ {
		if round == 200 {
			m.t.Fatal("some tasks never end")
		}
		m.deliver()
		m.clock.Step(time.Minute)
	}
	m.check()
}

// defineTargets saves a new version of each, which starts in good health, and tries at once what was waiting for a retry.
func (m *model) defineTargets() {
	common := fmt.Sprintf(`"retry": {"attempts": %d, "backoff": "%dms"}, "timeout": "%dms"`, modelAttempts, modelBackoff,
		1e6+m.d.Member.Lease().ID%1e9)
	m.Define(safe, common)
	m.Define(once, common, `"idempotent": false`)
	m.Define(later, common, fmt.Sprintf(`"completion": {"within": "%dms"}`, modelWithin))
	m.blocked, m.failing = map[string]int64{}, map[string]int{}
	for _, b := range m.tasks {
		if b.state == wire.Scheduled && b.attempted && b.deadline == 0 && b.due <= m.now() {
			b.earliest, b.latest = min(b.earliest, m.now()), min(b.latest, m.now())
		}
	}
}

func (m *model) now() int64 { return m.clock.Now().UnixMilli() }

func draw[T any](m *model, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(m.t, label)
}

// check compares every task, and the ledger, with the model.
func (m *model) check() {
	list, err := m.Tasks.List(m.T.Context(), m.Caller.Namespace, wire.Filter{}, wire.Page{})
	m.Must(err)
	if len(list.Items) != len(m.tasks) {
		m.t.Fatalf("%d tasks are listed, want %d", len(list.Items), len(m.tasks))
	}
	counts := maps.Clone(m.retired)
	for _, got := range list.Items {
		b := m.tasks[got.ID]
		if got.State != b.shown() || got.DueAt.UnixMilli() != b.due || got.Target != b.target || string(got.Payload) != b.payload ||
			got.DeliveryID != b.delivery || (!b.state.Open() && got.Reason == "") || (b.unknown && b.state.Open() && !got.MaybeSent) {
			m.t.Fatalf("the store has\n%+v\nand the model\n%+v", got, *b)
		}
		counts[b.state]++
	}
	ledger := m.Ledger()
	if diff := cmp.Diff(counts, tasktest.Counts(ledger)); diff != "" {
		m.t.Fatalf("the ledger differs (-want +got):\n%s", diff)
	}
	for _, n := range counts {
		ledger.Due -= n
	}
	if ledger.Due != 0 {
		m.t.Fatalf("the ledger's counts miss its total by %d", ledger.Due)
	}
}

func (b *booking) shown() wire.State {
	if b.state == wire.Scheduled && (b.held || b.deadline != 0) {
		return wire.Running
	}
	return b.state
}

func (b *booking) runAt(instant int64) {
	b.earliest, b.latest, b.expiresAt = instant, instant, 0
	if b.lifetime != 0 {
		b.expiresAt = instant + b.lifetime
	}
}

func (b *booking) reopen(instant int64) {
	b.state, b.tries, b.unknown = wire.Scheduled, 0, false
	b.runAt(instant)
}

func (m *model) end(b *booking, state wire.State) {
	b.state, b.finished, b.deadline = state, m.now(), 0
}

func (m *model) giveUp(b *booking, state wire.State) {
	if b.unknown {
		state = wire.Unconfirmed
	}
	m.end(b, state)
}

func (m *model) fail(b *booking) {
	b.deadline = 0
	if b.tries++; b.tries == modelAttempts {
		m.giveUp(b, wire.Dead)
		return
	}
	wait := int64(modelBackoff) << (b.tries - 1)
	b.earliest, b.latest = m.now()+wait, m.now()+wait*5/4
}

func (m *model) lose(b *booking) {
	if b.unknown = true; b.target == once {
		m.end(b, wire.Unconfirmed)
	} else {
		m.fail(b)
	}
}

// receive is every target. It checks what it is sent, and answers at random.
func (m *model) receive(_ context.Context, name string, d target.Delivery) target.Outcome {
	b, now := m.tasks[d.TaskID], m.now()
	if b == nil || b.state != wire.Scheduled || b.deadline != 0 || now < b.earliest || now < b.due ||
		(b.expiresAt != 0 && now >= b.expiresAt) || name != b.target ||
		string(d.Payload) != b.payload || d.ID != b.delivery || d.Attempt != b.tries+1 {
		m.t.Errorf("at %d, %s was sent %+v, while the model has %+v", now, name, d, b)
		return target.Outcome{Kind: wire.OutcomeRefused}
	}
	outcomes := []wire.Outcome{wire.OutcomeAccepted, wire.OutcomeSkipped, wire.OutcomeRefused}
	if m.failing[name] < tripAfter-1 { // a target that is down has tests of its own
		outcomes = append(outcomes, wire.OutcomeFailed, wire.OutcomeFailed, wire.OutcomeUnknown, wire.OutcomeUnknown)
	}
	if name != later {
		outcomes = append(outcomes, wire.OutcomeThrottled)
	}
	outcome := target.Outcome{
		Kind: outcomes[m.dice.IntN(len(outcomes))], Detail: i18n.Verbatim("by chance"), Unfinished: true,
		RetryAfter: modelThrottle * time.Millisecond,
	}
	if b.attempted = true; m.unsettled != nil {
		m.unsettled[d.TaskID] = true
		return outcome
	}
	switch outcome.Kind {
	case wire.OutcomeAccepted:
		if m.failing[name] = 0; name == later {
			b.deadline = now + modelWithin
		} else {
			m.end(b, wire.Delivered)
		}
	case wire.OutcomeSkipped:
		m.end(b, wire.Skipped)
	case wire.OutcomeRefused:
		m.end(b, wire.Dead)
	case wire.OutcomeThrottled:
		b.earliest, b.latest, m.blocked[name] = now+modelThrottle, now+modelThrottle+1, now+modelThrottle+1
	case wire.OutcomeFailed:
		m.failing[name]++
		m.fail(b)
	case wire.OutcomeUnknown:
		m.failing[name]++
		m.lose(b)
	}
	return outcome
}

// claim leaves tasks held, for calls and crashes to run into.
func (m *model) claim() {
	m.turn()
	for _, l := range m.d.lanes {
		for j := range l.jobs {
			m.tasks[j.record.ID].held = true
		}
	}
}

func (m *model) deliver() {
	now := m.now()
	for _, b := range m.tasks {
		if b.held = false; b.deadline != 0 && b.deadline <= now {
			m.lose(b)
		}
	}
	m.catchUp()
	for id, b := range m.tasks {
		switch {
		case b.state != wire.Scheduled || b.deadline != 0:
		case b.expiresAt != 0 && b.expiresAt <= now:
			m.giveUp(b, wire.Expired)
		case b.latest <= now && m.blocked[b.target] <= now:
			m.t.Fatalf("%s was not sent by %d: %+v", id, now, *b)
		}
	}
}

func (m *model) crash() {
	m.claim()
	m.unsettled = map[string]bool{}
	if rapid.Bool().Draw(m.t, "after sending") {
		m.work()
	}
	stale := m.replaceNode()
	for id, b := range m.tasks {
		switch {
		case !b.held || b.deadline != 0:
		case m.unsettled[id] && b.target == once:
			m.end(b, wire.Unconfirmed)
		case m.unsettled[id] || (b.target == safe && b.expiresAt == 0):
			b.unknown, b.attempted = true, true
		}
		b.held = false
	}
	m.unsettled = nil
	stale.work()
	stale.turn()
	m.defineTargets() // what it learnt of its targets' health is still true, and has reached their gates
}

func (m *model) step() {
	step := draw(m, "step", time.Millisecond, time.Second, 3*time.Second, 20*time.Second, time.Hour, -2*time.Second, -time.Hour)
	if step < 0 {
		m.deliver() // a claim was due when it was made
	}
	m.clock.Step(step)
}

func (m *model) upkeep() {
	_, err := ledger.Fold(m.T.Context(), m.DB)
	m.Must(err)
	_, err = m.Tasks.Prune(m.T.Context(), modelKeep*time.Millisecond)
	m.Must(err)
	maps.DeleteFunc(m.tasks, func(_ string, b *booking) bool {
		pruned := !b.state.Open() && b.state != wire.Unconfirmed && b.finished < m.now()-modelKeep
		if pruned {
			m.retired[b.state]++
		}
		return pruned
	})
}
