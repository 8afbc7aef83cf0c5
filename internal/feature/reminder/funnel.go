package reminder

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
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

// funnelPlace is where a message is counted: under the time of its step, so that all that came of it falls in one window.
type funnelPlace struct {
	Policy int64 `json:"policy"`
	At     int64 `json:"at"`
	Line   int   `json:"line"`
}

func placeOf(policy int64, step *taskStep) funnelPlace {
	return funnelPlace{Policy: policy, At: step.At, Line: cmp.Or(step.Line, step.Step)}
}

// tallyKind is the number under which the ledger keeps one of a line's counts.
func tallyKind(line int, count int64) int64 { return int64(line)*countsPerStep + count }

func (w *work) tally(policy int64, step *taskStep, count, by int64) {
	w.tallyAt(placeOf(policy, step), count, by)
}

func (w *work) tallyAt(place funnelPlace, count, by int64) {
	w.journal.Tally(place.Policy, place.At, tallyKind(place.Line, count), by)
}

// countsAsDue is false for a task that was withdrawn, or not needed.
func countsAsDue(end wire.State) bool { return end != wire.Cancelled && end != wire.Skipped }

// cameDue is expected, but holds for a miss that has been dismissed too.
func cameDue(t *task.Record) bool { return countsAsDue(t.End) || t.Excused() }

func countChange(now, before bool) int64 {
	switch {
	case now == before:
		return 0
	case now:
		return 1
	}
	return -1
}

// countEvents brings the funnel up to date. A step is delivered once, even if both its messages are.
func (w *work) countEvents(events []task.Event, partners map[string]*task.Record) {
	for _, e := range events {
		step, delivered := stepOf(e.Record), countChange(e.End == wire.Delivered, e.Was == wire.Delivered)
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
func (s *Service) Funnel(ctx context.Context, namespace, name string, query wire.FunnelQuery) (funnel wire.Funnel, err error) {
	from, to, err := field.Window(query.From, query.To, query.Zone, nil)
	if err != nil {
		return funnel, err
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, namespace, catalog.Key{Kind: wire.KindPolicy, Name: name})
		if err != nil {
			return err
		}
		p, now := compilePolicy(d), tx.Now()
		lines, err := s.linesOf(tx, p)
		if err != nil {
			return err
		}
		if to = min(to, now+1); from == math.MinInt64 {
			from = to - funnelWindow.Milliseconds()
		}
		funnel = wire.Funnel{From: wire.UnixMilli(min(from, to)), To: wire.UnixMilli(to), Steps: []wire.FunnelStep{}}
		tallies := map[int64]int64{}
		if from < to {
			if _, tallies, err = ledger.OwnerTotals(tx, p.ID, from, to-1); err != nil {
				return err
			}
		}
		// The ledger counts whole minutes, and the rest of the last one may not have come yet.
		if minuteEnd := time.UnixMilli(to - 1).Truncate(time.Minute).Add(time.Minute).UnixMilli(); minuteEnd > now && from < to {
			err = task.EachOpen(tx, namespace, p.ID, now+1, minuteEnd+p.window.Milliseconds(), func(terms *task.Terms) {
				if step := stepIn(terms); !step.Fallback && now < step.At && step.At < minuteEnd {
					tallies[tallyKind(placeOf(p.ID, step).Line, countDue)]--
				}
			})
		}
		funnel.Steps = p.funnelSteps(lines, tallies)
		return err
	})
	return funnel, err
}

// funnelSteps lists the policy's steps, and then any others that have counts: those that an edit removed, and the ends of snoozes.
func (p *policy) funnelSteps(l *funnelLines, tallies map[int64]int64) (steps []wire.FunnelStep) {
	counted := func(number int, name string, line int) wire.FunnelStep {
		of := func(count int64) int64 { return tallies[tallyKind(line, count)] }
		return wire.FunnelStep{
			Step: number, Name: name, Due: of(countDue), Delivered: of(countDelivered),
			Read: of(countRead), Clicked: of(countClicked), Done: of(countDone), Fallbacks: of(countFallbacks),
		}
	}
	addIfCounted := func(s wire.FunnelStep) {
		if s.Due+s.Delivered+s.Read+s.Done > 0 {
			steps = append(steps, s)
		}
	}
	for number := 1; number < len(l.ofStep); number++ {
		steps = append(steps, counted(number, p.step(number).name, l.ofStep[number]))
	}
	for line := range l.timings {
		if !slices.Contains(l.ofStep, line) {
			addIfCounted(counted(l.number(line), "no longer in the policy", line))
		}
	}
	addIfCounted(counted(0, p.step(0).name, 0))
	return steps
}
