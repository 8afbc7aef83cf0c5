package schedule

import (
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// queue sums up a schedule's open runs. A held run has its tasks, but they wait for their turn. A started run is not held.
// A regular run is one that is neither a catch-up nor a backfill.
type queue struct {
	hasOpen    bool
	hasRegular bool
	hasStarted bool
	// catchingUp is set while a catch-up or a backfill is started.
	catchingUp bool
	// heldTasks does not count backfills.
	heldTasks int

	hasHeld bool
	// next is the planned time of the held run whose turn is next. Backfills come last.
	next           int64
	nextIsBackfill bool
}

func loadQueues(tx *store.Tx, schedules []*scheduleRow) (map[int64]queue, error) {
	const started = `
		SELECT schedule, held, cause, count(*), min(planned_at) FROM runs
		WHERE schedule {in $1} AND state = '' AND held = FALSE
		GROUP BY schedule, held, cause ORDER BY schedule, held, cause`
	const held = `
		SELECT schedule, held, cause, count(*), min(planned_at) FROM runs
		WHERE schedule {in $1} AND state = '' AND held = TRUE AND cause {in $2}
		GROUP BY schedule, held, cause ORDER BY schedule, held, cause`
	// Held backfills may be thousands, so only the first is read.
	// With = in place of BETWEEN, the query planner may walk all of the schedule's runs.
	const firstBackfill = `
		SELECT id, TRUE, 'backfill', 0, (
			SELECT planned_at FROM runs
			WHERE schedule = s.id AND state = '' AND held = TRUE AND cause BETWEEN 'backfill' AND 'backfill'
			ORDER BY cause, planned_at LIMIT 1
		)
		FROM schedules s WHERE id {in $1}`

	queues := map[int64]queue{}
	readGroup := func(row store.Row) error {
		var id int64
		var isHeld bool
		var trigger wire.Trigger
		var tasks int
		var first *int64
		if err := row.Scan(&id, &isHeld, &trigger, &tasks, &first); err != nil {
			return err
		}
		if first != nil {
			queues[id] = queues[id].with(isHeld, trigger, tasks, *first)
		}
		return nil
	}
	ids := idsOf(schedules)
	onlyIDs := store.Args{ids}
	tx.QueryLater(started, onlyIDs, readGroup)
	tx.QueryLater(held, store.Args{ids, aheadOfBackfills}, readGroup)
	err := tx.Query(firstBackfill, onlyIDs, readGroup)
	return queues, err
}

// aheadOfBackfills are the other triggers of a run.
var aheadOfBackfills = []string{string(wire.TriggerSchedule), string(wire.TriggerCatchUp), string(wire.TriggerManual)}

// with adds a group of open runs, of which the earliest is planned at first.
func (q queue) with(held bool, trigger wire.Trigger, tasks int, first int64) queue {
	backfill := trigger == wire.TriggerBackfill
	regular := !backfill && trigger != wire.TriggerCatchUp
	q.hasOpen = true
	q.hasRegular = q.hasRegular || regular
	if !held {
		q.hasStarted = true
		q.catchingUp = q.catchingUp || !regular
		return q
	}
	if !backfill {
		q.heldTasks += tasks
	}
	if q.wouldGoNext(first, backfill) {
		q.hasHeld = true
		q.next = first
		q.nextIsBackfill = backfill
	}
	return q
}

// wouldGoNext reports whether a held run comes before all the held runs that the queue has so far.
func (q queue) wouldGoNext(plannedAt int64, backfill bool) bool {
	if !q.hasHeld {
		return true
	}
	if q.nextIsBackfill != backfill {
		return !backfill
	}
	return plannedAt < q.next
}

// mayRelease reports whether the turn of the next held run has come. Catch-ups and backfills go one at a time, whatever the overlap.
func (q queue) mayRelease(concurrent bool) bool {
	return q.hasHeld && !q.catchingUp && (concurrent || !q.hasStarted)
}

// release starts the next held run of each of these locked schedules, if its turn has come.
func (m *maker) release(schedules []*scheduleRow) error {
	if len(schedules) == 0 {
		return nil
	}
	queues, err := loadQueues(m.tx, schedules)
	if err != nil {
		return err
	}
	var seqs []int64
	nodes := map[int64][]string{}
	for _, s := range schedules {
		q := queues[s.id]
		if !q.mayRelease(s.concurrent) {
			continue
		}
		nodes[s.id] = s.nodes
		const heldShards = `SELECT task FROM runs WHERE schedule = $1 AND planned_at = $2 AND held`
		m.tx.QueryLater(heldShards, store.Args{s.id, q.next}, func(row store.Row) error {
			var seq int64
			if err := row.Scan(&seq); err != nil {
				return err
			}
			seqs = append(seqs, seq)
			return nil
		})
		m.tx.Exec(`UPDATE runs SET held = FALSE WHERE schedule = $1 AND planned_at = $2 AND held`, s.id, q.next)
	}
	if err := m.tx.Flush(); err != nil {
		return err
	}
	held, err := m.journal.LockWaiting(seqs)
	if err != nil {
		return err
	}
	for _, t := range held {
		m.journal.Restrict(t, nodes[t.Owner])
		m.journal.Release(t, m.preferredLease(t.Owner, t.Terms.Run, t.Terms.Nodes))
	}
	return nil
}

// withdrawHeld cancels the held runs of a deleted schedule.
func (m *maker) withdrawHeld(row *scheduleRow) error {
	held, err := openTasks(m.tx, `schedule = $1 AND held`, row.id)
	if err != nil {
		return err
	}
	return m.endHeld(held, wire.Cancelled, i18n.Say("its schedule was deleted"))
}

func (m *maker) endHeld(held []int64, state wire.State, reason i18n.Text) error {
	waiting, err := m.journal.LockWaiting(held)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		m.journal.End(t, state, reason)
		recordTask(m.tx, t)
	}
	return nil
}
