package reminder

import (
	"context"
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/field"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/task"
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

// tally counts under the time of the step, so that all that came of it falls in one window.
func (w *work) tally(policy int64, rung *task.Rung, count, by int64) {
	w.journal.Tally(policy, rung.At, int64(rung.Step)*countsPerStep+count, by)
}

// expected is false for a task that was withdrawn, or not needed.
func expected(end wire.State) bool { return end != wire.Cancelled && end != wire.Skipped }

// cameDue is expected, but holds for a miss that has been dismissed too.
func cameDue(t *task.Record) bool { return expected(t.End) || t.Excused() }

func difference(now, before bool) int64 {
	switch {
	case now == before:
		return 0
	case now:
		return 1
	}
	return -1
}

// count brings the funnel up to date. A step is delivered once, even if both its messages are.
func (w *work) count(events []task.Event, partners map[string]*task.Record) {
	for _, e := range events {
		rung, delivered := e.Terms.Rung, difference(e.End == wire.Delivered, e.Was == wire.Delivered)
		if rung.Fallback {
			w.tally(e.Owner, rung, countFallbacks, delivered)
		} else {
			w.tally(e.Owner, rung, countDue, difference(cameDue(e.Record), expected(e.Was)))
		}
		if partner := partners[e.ID]; partner == nil || partner.End != wire.Delivered {
			w.tally(e.Owner, rung, countDelivered, delivered)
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
		p, now := compile(d), tx.Now()
		if to = min(to, now+1); from == math.MinInt64 {
			from = to - funnelWindow.Milliseconds()
		}
		funnel = wire.Funnel{From: wire.UnixMilli(min(from, to)), To: wire.UnixMilli(to), Steps: []wire.FunnelStep{}}
		tallies := map[int64]int64{}
		if from < to {
			if _, tallies, err = task.OwnerTotals(tx, p.ID, from, to-1); err != nil {
				return err
			}
		}
		// The ledger counts whole minutes, and the rest of the last one may not have come yet.
		if minuteEnd := time.UnixMilli(to - 1).Truncate(time.Minute).Add(time.Minute).UnixMilli(); minuteEnd > now && from < to {
			err = task.EachOpen(tx, namespace, p.ID, now+1, minuteEnd+p.window.Milliseconds(), func(terms *task.Terms) {
				if rung := terms.Rung; !rung.Fallback && now < rung.At && rung.At < minuteEnd {
					tallies[int64(rung.Step)*countsPerStep+countDue]--
				}
			})
		}
		funnel.Steps = p.funnelSteps(tallies)
		return err
	})
	return funnel, err
}

// funnelSteps lists the policy's steps, and then any others that have counts: those that an edit removed, and the ends of snoozes.
func (p *policy) funnelSteps(tallies map[int64]int64) (steps []wire.FunnelStep) {
	for i := 1; i <= maxMessages+1; i++ {
		number := i % (maxMessages + 1)
		of := func(count int64) int64 { return tallies[int64(number)*countsPerStep+count] }
		s := wire.FunnelStep{
			Step: number, Name: p.step(number).name, Due: of(countDue), Delivered: of(countDelivered),
			Read: of(countRead), Clicked: of(countClicked), Done: of(countDone), Fallbacks: of(countFallbacks),
		}
		if s.Name == "" {
			s.Name = "no longer in the policy"
		}
		if i < len(p.steps) || s.Due+s.Delivered+s.Read+s.Done > 0 {
			steps = append(steps, s)
		}
	}
	return steps
}
