package reminder

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// What the funnel counts for each step. These numbers are stored.
const (
	countDue = iota
	countDelivered
	countRead
	countClicked
	countDone
	countFallbacks
	countsPerStep = 8
)

const funnelWindow = 30 * day

// funnelPlace is where a message is counted. At is the time of its step, so that all of a step's counts fall in one window.
type funnelPlace struct {
	Policy int64 `json:"policy"`
	At     int64 `json:"at"`
	Line   int   `json:"line"`
}

func placeOf(policy int64, step *taskStep) funnelPlace {
	return funnelPlace{Policy: policy, At: step.At, Line: step.funnelLine()}
}

// tallyKind is the number under which the ledger keeps one of a line's counts.
func tallyKind(line int, count int64) int64 { return int64(line)*countsPerStep + count }

func (w *work) tally(policy int64, step *taskStep, count, by int64) {
	w.tallyAt(placeOf(policy, step), count, by)
}

func (w *work) tallyAt(place funnelPlace, count, by int64) {
	w.journal.Tally(place.Policy, place.At, tallyKind(place.Line, count), by)
}

// countsAsDue is false for the end of a task that was withdrawn or not needed.
func countsAsDue(end wire.State) bool { return end != wire.Cancelled && end != wire.Skipped }

// cameDue is countsAsDue for a task. It is also true for a miss that has been dismissed.
func cameDue(t *task.Record) bool { return countsAsDue(t.End) || t.Excused() }

// countChange returns 1 if something counts now and did not before, -1 for the reverse, and otherwise 0.
func countChange(now, before bool) int64 {
	switch {
	case now == before:
		return 0
	case now:
		return 1
	}
	return -1
}

// countEvents brings the funnel up to date. A step counts as delivered once, even if both its messages are delivered.
func (w *work) countEvents(events []task.Event, partners map[string]*task.Record) {
	for _, e := range events {
		step := stepOf(e.Record)
		delivered := countChange(e.End == wire.Delivered, e.Was == wire.Delivered)
		if step.Fallback {
			w.tally(e.Owner, step, countFallbacks, delivered)
		} else {
			w.tally(e.Owner, step, countDue, countChange(cameDue(e.Record), countsAsDue(e.Was)))
		}
		if partner := partners[e.ID]; partner == nil || partner.End != wire.Delivered {
			w.tally(e.Owner, step, countDelivered, delivered)
		}
	}
}

// Funnel shows what came of a policy's steps. It reads the ledger, so its cost does not grow with the number of reminders.
func (s *Service) Funnel(ctx context.Context, namespace, name string, query wire.FunnelQuery) (wire.Funnel, error) {
	from, to, err := field.Window(query.From, query.To, query.Zone, nil)
	if err != nil {
		return wire.Funnel{}, err
	}
	var funnel wire.Funnel
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, namespace, catalog.Key{Kind: wire.KindPolicy, Name: name})
		if err != nil {
			return err
		}
		p := compilePolicy(d)
		now := tx.Now()
		lines, err := s.linesOf(tx, p)
		if err != nil {
			return err
		}
		to = min(to, now+1)
		if from == math.MinInt64 {
			from = to - funnelWindow.Milliseconds()
		}
		tallies, err := p.readTallies(tx, from, to, now)
		if err != nil {
			return err
		}
		steps := p.funnelSteps(lines, tallies, i18n.Reader(ctx))
		funnel = wire.Funnel{From: wire.UnixMilli(min(from, to)), To: wire.UnixMilli(to), Steps: steps}
		return nil
	})
	return funnel, err
}

// readTallies returns the counts, by tallyKind, of the steps whose time is from from up to, but not including, to.
func (p *policy) readTallies(tx *store.Tx, from, to, now int64) (map[int64]int64, error) {
	if from >= to {
		return nil, nil
	}
	_, tallies, err := ledger.OwnerTotals(tx, p.ID, from, to-1)
	if err != nil {
		return nil, err
	}
	// The ledger counts whole minutes. Steps in the rest of the present minute have not come due, so they are taken off.
	minuteEnd := time.UnixMilli(to - 1).Truncate(time.Minute).Add(time.Minute).UnixMilli()
	if minuteEnd <= now {
		return tallies, nil
	}
	err = task.EachOpen(tx, p.Namespace, p.ID, now+1, minuteEnd+p.window.Milliseconds(), func(terms *task.Terms) {
		step := stepIn(terms)
		if !step.Fallback && now < step.At && step.At < minuteEnd {
			tallies[tallyKind(step.funnelLine(), countDue)]--
		}
	})
	return tallies, err
}

// funnelSteps lists the policy's steps. Steps that an edit removed, and the ends of snoozes, follow if they have counts.
func (p *policy) funnelSteps(lines *funnelLines, tallies map[int64]int64, reader i18n.Language) (steps []wire.FunnelStep) {
	counted := func(number int, name i18n.Text, line int) wire.FunnelStep {
		return wire.FunnelStep{
			Step:      number,
			Name:      reader.Words(name),
			Due:       tallies[tallyKind(line, countDue)],
			Delivered: tallies[tallyKind(line, countDelivered)],
			Read:      tallies[tallyKind(line, countRead)],
			Clicked:   tallies[tallyKind(line, countClicked)],
			Done:      tallies[tallyKind(line, countDone)],
			Fallbacks: tallies[tallyKind(line, countFallbacks)],
		}
	}
	addIfCounted := func(s wire.FunnelStep) {
		if s.Due+s.Delivered+s.Read+s.Done > 0 {
			steps = append(steps, s)
		}
	}
	for number := 1; number < len(lines.ofStep); number++ {
		steps = append(steps, counted(number, p.step(number).name, lines.ofStep[number]))
	}
	for line := range lines.timings {
		if !slices.Contains(lines.ofStep, line) {
			addIfCounted(counted(lines.number(line), i18n.Say("no longer in the policy"), line))
		}
	}
	addIfCounted(counted(0, p.step(0).name, 0))
	return steps
}
