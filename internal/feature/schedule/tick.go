package schedule

import (
	"context"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// One transaction ticks up to tickChunk schedules, and takes no more once it has gathered tickWork bytes.
	tickChunk = 500
	tickWork  = 4 << 20
	// maxQueued is how many of a schedule's tasks may wait for their turn, backfills aside. Its position then waits too.
	maxQueued = 100
	// These are the waits for a schedule that another transaction holds, for one whose queue is full, and for one that is broken.
	lockedWait = 10 * time.Millisecond
	fullWait   = time.Second
	brokenWait = 10 * time.Second
)

// Tick works on a chunk of the schedules that are due.
func (s *Service) Tick(ctx context.Context) error {
	var next int64
	var due bool
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		_, err := tx.Get(`SELECT coalesce(min(next_at), $1) FROM schedules`, store.Args{int64(never)}, &next)
		due = next <= tx.Now()
		return err
	})
	if s.untilTick = s.db.Until(next); err != nil || !due {
		return err
	}
	return s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.tasks.Begin(tx)
		if err != nil {
			return err
		}
		rows, err := lockSchedules(tx, `next_at <= $1 ORDER BY next_at LIMIT $2 {for update skip locked}`, tx.Now(), tickChunk)
		if s.untilTick = 0; err != nil || len(rows) == 0 {
			s.untilTick = lockedWait
			return err
		}
		m := newMaker(j)
		tx.OnCommit(func() { logPassedOver(s.Log, m.passedOver) })
		return m.tick(rows)
	})
}

// UntilTick returns how long after the last Tick the next is wanted.
func (s *Service) UntilTick() time.Duration { return s.untilTick }

// tick takes each of these locked schedules a step on. Their definitions are read only now, so that none is older than its row.
func (m *maker) tick(rows []*progress) error {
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
		if m.work >= tickWork {
			break
		}
		row.trouble = ""
		// A fault of the store's stays with the transaction. Any other is this schedule's alone.
		if err := m.step(row, byID[row.id], queues[row.id]); err != nil {
			row.trouble, row.nextAt = target.Printable("it cannot be run: "+err.Error()), m.tx.Now()+brokenWait.Milliseconds()
		}
		m.tx.Exec(`UPDATE schedules SET version = $2, position = $3, next_at = $4, trouble = $5, pauses = $6 WHERE id = $1`,
			row.id, row.version, row.position, row.nextAt, row.trouble, row.pauses)
	}
	if err := m.journal.Make(m.tasks); err != nil {
		return err
	}
	return m.write(rows)
}

// step puts on record what has come due, under the version that was in force at the time.
// It goes no further than the next edit, pause or resume.
func (m *maker) step(row *progress, d *catalog.Definition, q queue) error {
	edited := row.nextAt == 0
	if edited {
		if err := m.followNodes(row); err != nil {
			return err
		}
	}
	p, err := m.compile(d)
	if d.Deleted {
		if withdrawErr := m.withdrawHeld(row); withdrawErr != nil || err != nil {
			row.nextAt = never // its calendar may be gone too
			return withdrawErr
		}
	} else if err != nil {
		return err
	}
	o := order{plan: p, cause: wire.TriggerSchedule, by: "schedule " + d.Name}
	if o.target, err = m.journal.TargetNamed(d.Namespace, p.targetName()); err != nil {
		return err
	}
	inForce, replacedAt, err := m.inForce(row, p)
	if err != nil {
		return err
	}
	paused, switchedAt, err := row.pausedAtPosition(d.Pause)
	if err != nil {
		return err
	}
	now := m.tx.Now()
	limit := min(now-p.delay, replacedAt, switchedAt)
	r := reckoning{position: max(row.position, limit), next: never}
	if !paused {
		// What was still waiting out a longer jitter is not late.
		r = p.reckon(&inForce.timing, row.position, limit, now-max(p.delay, inForce.delay), maxQueued-q.queued)
	}
	due := len(r.onTime) > 0 || len(r.catchUp) > 0 || r.full
	if q.open && !d.Deleted && (edited || due) {
		if q, err = m.unblock(o, row, edited, due, q); err != nil {
			return err
		}
	}
	if o.Overlap == overlapLatest && len(r.onTime)+len(r.catchUp) > 0 {
		if r.onTime, err = m.keepLatest(o, r.onTime, q); err != nil {
			return err
		}
	}
	m.add(o, r, q)

	row.position, row.nextAt = r.position, p.due(min(r.next, replacedAt, switchedAt))
	switch {
	case r.full:
		row.nextAt = now + fullWait.Milliseconds()
		row.trouble = fmt.Sprintf("its queue is full, so its runs from %s on are yet to be made; let the queue drain, or cancel what is in it", wire.UnixMilli(r.next))
	case r.position >= replacedAt && row.version == d.Version: // it is deleted
		row.nextAt = never
	case r.position >= replacedAt:
		row.version, row.nextAt = row.version+1, now
	case r.position >= switchedAt:
		row.nextAt = now
	}
	return nil
}

// inForce returns the version whose times the schedule has yet to work through, and when that was replaced or deleted.
func (m *maker) inForce(row *progress, current *plan) (p *plan, replacedAt int64, err error) {
	if row.version == current.Version && current.Deleted {
		return current, row.deletedAt, nil
	} else if row.version == current.Version {
		return current, never, nil
	}
	versions, err := catalog.WithSuccessor(m.tx, row.id, row.version)
	if err != nil {
		return nil, 0, err
	}
	if p, err = compile(versions[0]); err != nil {
		p = current // so that saving a broken schedule mends it
	} else if p.Calendar != "" {
		p.days, _ = m.calendars.Find(p.Namespace, p.Calendar) // it may have been deleted since
	}
	return p, versions[1].SavedAt, m.takeScanZone(p)
}

// followNodes lets a run that waits for a node which will never come go on as soon as nodes is mended.
// It compares no versions: the runs may have been given the nodes of any of them.
func (m *maker) followNodes(row *progress) error {
	started, err := m.lockWaiting(`schedule = $1 AND NOT held`, row.id)
	if err != nil {
		return err
	}
	for _, r := range started {
		m.journal.Restrict(r, row.nodes)
	}
	return nil
}

// lockWaiting locks the scheduled tasks of the open runs that a condition picks.
func (m *maker) lockWaiting(condition string, args ...any) ([]*task.Record, error) {
	seqs, err := openTasks(m.tx, condition, args...)
	if err != nil {
		return nil, err
	}
	return m.journal.LockWaiting(seqs)
}

const skippedForOverlap = "the run before it had not ended, and overlap is skip"

func (m *maker) add(o order, r reckoning, q queue) {
	m.work += r.looks * (tickWork / maxLooks)
	if len(r.passedOver) > 0 {
		m.passedOver = append(m.passedOver, passing{o, r.passedOver})
		m.addUnrun(o, r.passedOver, wire.Expired, fmt.Sprintf("passed over: Duly reached it more than %s late; backfill it if it is still wanted",
			wire.DurationOf(time.Duration(o.threshold)*time.Millisecond)))
	}
	m.addUnrun(o, r.withdrawn, wire.Cancelled, "the schedule was paused or deleted before it had started")
	if (o.Overlap == "" || o.Overlap == overlapSkip) && q.regular {
		m.addUnrun(o, r.onTime, wire.Skipped, skippedForOverlap)
	} else {
		o.held = o.Overlap != overlapAllow && q.open
		for _, o.plannedAt = range r.onTime {
			m.addRun(o)
		}
	}
	o.cause, o.held = wire.TriggerCatchUp, true
	for _, o.plannedAt = range r.catchUp {
		m.addRun(o)
	}
}

func (m *maker) withdrawHeld(row *progress) error {
	held, err := openTasks(m.tx, `schedule = $1 AND held`, row.id)
	if err != nil {
		return err
	}
	return m.endHeld(held, wire.Cancelled, "its schedule was deleted")
}

func (m *maker) endHeld(held []int64, state wire.State, reason string) error {
	waiting, err := m.journal.LockWaiting(held)
	if err != nil {
		return err
	}
	for _, r := range waiting {
		m.journal.End(r, state, i18n.TODO(reason))
		record(m.tx, r)
	}
	return nil
}
