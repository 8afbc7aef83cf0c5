package schedule

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// One transaction ticks up to tickChunk schedules, and takes no more once it has gathered tickBytes.
	tickChunk = 500
	tickBytes = 4 << 20
	// maxHeldTasks is how many of a schedule's tasks may wait for their turn, not counting backfills. Beyond that its position waits.
	maxHeldTasks = 100

	// lockedWait is the wait for schedules that another transaction has locked.
	lockedWait = 10 * time.Millisecond
	// fullWait is the wait for a schedule whose queue is full.
	fullWait = time.Second
	// brokenWait is the wait for a schedule that cannot be run.
	brokenWait = 10 * time.Second
)

// Tick works on a chunk of the schedules that are due.
func (s *Service) Tick(ctx context.Context) error {
	var next int64
	var anyDue bool
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		if _, err := tx.Get(`SELECT coalesce(min(next_at), $1) FROM schedules`, store.Args{int64(never)}, &next); err != nil {
			return err
		}
		anyDue = next <= tx.Now()
		return nil
	})
	s.untilTick = s.db.Until(next)
	if err != nil || !anyDue {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.tasks.Begin(tx)
		if err != nil {
			return err
		}
		rows, err := lockSchedules(tx, `next_at <= $1 ORDER BY next_at LIMIT $2 {for update skip locked}`, tx.Now(), tickChunk)
		if err != nil || len(rows) == 0 {
			s.untilTick = lockedWait
			return err
		}
		s.untilTick = 0
		m := newMaker(j)
		tx.OnCommit(func() { logPassedOver(s.Log, m.passedOver) })
		return m.tick(rows)
	})
}

// UntilTick returns how long after the last Tick the next is wanted.
func (s *Service) UntilTick() time.Duration { return s.untilTick }

// tick moves each of these locked schedules on by one step. It reads their definitions only now, so that none is older than its row.
func (m *maker) tick(rows []*scheduleRow) error {
	definitions, err := catalog.ByIDs(m.tx, idsOf(rows))
	if err != nil {
		return err
	}
	byID := map[int64]*catalog.Definition{}
	for _, d := range definitions {
		byID[d.ID] = d
	}
	queues, err := loadQueues(m.tx, rows)
	if err != nil {
		return err
	}
	for _, row := range rows {
		if m.gatheredBytes >= tickBytes {
			break
		}
		row.trouble = i18n.Text{}
		// A fault of the store fails the whole transaction anyway. Any other must harm only this schedule.
		if err := m.step(row, byID[row.id], queues[row.id]); err != nil {
			row.trouble = target.PrintableText(i18n.Say("it cannot be run: %s", err))
			row.nextAt = m.tx.Now() + brokenWait.Milliseconds()
		}
		m.tx.Exec(`UPDATE schedules SET version = $2, position = $3, next_at = $4, trouble = $5, pauses = $6 WHERE id = $1`,
			row.id, row.version, row.position, row.nextAt, row.trouble.Stored(), row.pauses)
	}
	if err := m.journal.Make(m.tasks); err != nil {
		return err
	}
	return m.write(rows)
}

// step records what has come due, under the version that was in force at the time.
// It goes no further than the next edit, pause or resume.
func (m *maker) step(row *scheduleRow, d *catalog.Definition, q queue) error {
	edited := row.nextAt == 0
	if edited {
		if err := m.restrictStarted(row); err != nil {
			return err
		}
	}
	if d.Deleted {
		if err := m.withdrawHeld(row); err != nil {
			return err
		}
	}
	p, err := m.compile(d)
	if err != nil && d.Deleted {
		row.nextAt = never // its calendar may have been deleted too, and nobody can correct it now
		return nil
	}
	if err != nil {
		return err
	}
	o := order{plan: p, trigger: wire.TriggerSchedule, by: "schedule " + d.Name}
	o.target, err = m.journal.TargetNamed(d.Namespace, p.targetName())
	if err != nil {
		return err
	}
	current, err := m.periodAtPosition(row, p)
	if err != nil {
		return err
	}
	due := p.findDue(current, row.position, m.tx.Now(), maxHeldTasks-q.heldTasks)
	anyDue := due.anyToRun() || due.queueFull
	if q.hasOpen && !d.Deleted && (edited || anyDue) {
		q, err = m.unblock(o, row, edited, anyDue, q)
		if err != nil {
			return err
		}
	}
	if o.Overlap == overlapLatest && due.anyToRun() {
		due.onTime, err = m.keepLatest(o, due.onTime, q)
		if err != nil {
			return err
		}
	}
	m.addDue(o, due, q)
	row.advance(p, current, due, m.tx.Now())
	return nil
}

// period is a stretch of time in which a schedule was not edited, paused or resumed.
type period struct {
	// inForce is the version that gives its occurrences.
	inForce *plan
	paused  bool
	// replacedAt is when that version was replaced or deleted, and switchedAt when the schedule was next paused or resumed.
	// Either may be never.
	replacedAt, switchedAt int64
}

func (p period) end() int64 { return min(p.replacedAt, p.switchedAt) }

// periodAtPosition returns the period that begins just after the schedule's position.
func (m *maker) periodAtPosition(row *scheduleRow, latest *plan) (period, error) {
	inForce, replacedAt, err := m.versionInForce(row, latest)
	if err != nil {
		return period{}, err
	}
	paused, switchedAt, err := row.pausedAtPosition(latest.Pause)
	if err != nil {
		return period{}, err
	}
	return period{inForce: inForce, paused: paused, replacedAt: replacedAt, switchedAt: switchedAt}, nil
}

// findDue returns the occurrences of a period that have come due since a position. room is how many more tasks may be held.
func (p *plan) findDue(in period, position, now int64, room int) dueTimes {
	limit := min(now-p.delay, in.end())
	if in.paused {
		return dueTimes{position: max(position, limit), next: never}
	}
	// An occurrence that was still waiting out an earlier version's longer jitter is not late.
	present := now - max(p.delay, in.inForce.delay)
	return p.applyMisfire(&in.inForce.timing, position, limit, present, room)
}

// advance moves the row past the occurrences that a step has recorded, and sets when to tick it again.
func (row *scheduleRow) advance(latest *plan, in period, due dueTimes, now int64) {
	row.position = due.position
	versionEnded := due.position >= in.replacedAt
	switch {
	case due.queueFull:
		row.nextAt = now + fullWait.Milliseconds()
		row.trouble = i18n.Say("its queue is full, so its runs from %s on are yet to be made; "+
			"let the queue drain, or cancel what is in it", wire.UnixMilli(due.next))
	case versionEnded && row.version == latest.Version: // the schedule is deleted
		row.nextAt = never
	case versionEnded:
		row.version++
		row.nextAt = now
	case due.position >= in.switchedAt:
		row.nextAt = now
	default:
		row.nextAt = latest.due(min(due.next, in.end()))
	}
}

// versionInForce returns the version whose times the schedule has yet to work through, and when that was replaced or deleted.
func (m *maker) versionInForce(row *scheduleRow, latest *plan) (p *plan, replacedAt int64, err error) {
	if row.version == latest.Version {
		if latest.Deleted {
			return latest, row.deletedAt, nil
		}
		return latest, never, nil
	}
	versions, err := catalog.WithSuccessor(m.tx, row.id, row.version)
	if err != nil {
		return nil, 0, err
	}
	earlier, successor := versions[0], versions[1]
	p, err = compile(earlier)
	if err != nil {
		p = latest // otherwise saving a broken schedule could not correct it
	} else if p.Calendar != "" {
		p.days, _ = m.calendars.Find(p.Namespace, p.Calendar) // it may have been deleted since
	}
	if err := m.takeScanZone(p); err != nil {
		return nil, 0, err
	}
	return p, successor.SavedAt, nil
}

// restrictStarted gives the started runs the schedule's present nodes, so that correcting nodes frees a run that no node may take.
// It compares no versions, since the runs may have been given the nodes of any of them.
func (m *maker) restrictStarted(row *scheduleRow) error {
	started, err := m.lockWaiting(`schedule = $1 AND NOT held`, row.id)
	if err != nil {
		return err
	}
	for _, t := range started {
		m.journal.Restrict(t, row.nodes)
	}
	return nil
}

// codeSkippedForOverlap is the reason of a run that overlap: skip has skipped.
const codeSkippedForOverlap i18n.Code = "run.skipped_for_overlap"

// addDue adds a run for each occurrence, as the overlap policy has it.
func (m *maker) addDue(o order, due dueTimes, q queue) {
	// Examining takes time too: maxExamined occurrences count as a whole transaction's work.
	m.gatheredBytes += due.examined * (tickBytes / maxExamined)
	if len(due.passedOver) > 0 {
		m.passedOver = append(m.passedOver, passedRuns{order: o, times: due.passedOver})
		threshold := wire.DurationOf(time.Duration(o.threshold) * time.Millisecond)
		reason := i18n.Say("passed over: Duly reached it more than %s late; backfill it if it is still wanted", threshold)
		m.addEnded(o, due.passedOver, wire.Expired, reason)
	}
	m.addEnded(o, due.withdrawn, wire.Cancelled, i18n.Say("the schedule was paused or deleted before it had started"))

	skipsOverlap := o.Overlap == "" || o.Overlap == overlapSkip
	if skipsOverlap && q.hasRegular {
		m.addEnded(o, due.onTime, wire.Skipped, codeSkippedForOverlap.Text())
	} else {
		o.held = o.Overlap != overlapAllow && q.hasOpen
		m.addRuns(o, due.onTime)
	}

	o.trigger = wire.TriggerCatchUp
	o.held = true
	m.addRuns(o, due.catchUp)
}
