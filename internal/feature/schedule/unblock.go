package schedule

import (
	"bytes"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// unblock keeps a failing run from delaying later ones for longer than it must. It returns the queue as it then stands.
// It is called when the schedule has been edited, and when an occurrence comes due while an earlier run is open.
func (m *maker) unblock(o order, row *scheduleRow, edited, due bool, q queue) (queue, error) {
	// A task cannot be changed again until its last change has been written.
	if err := m.journal.Write(); err != nil {
		return q, err
	}
	anyEnded, err := m.followEdit(o, edited)
	if err != nil {
		return q, err
	}
	oneAtATime := o.Overlap != overlapAllow
	if due && oneAtATime {
		abandoned, err := m.abandonMisdirected(o)
		if err != nil {
			return q, err
		}
		anyEnded = anyEnded || abandoned
	}
	// A backoff that the schedule itself sets is meant for its runs, however often those are due.
	hasOwnBackoff := o.retry.BackoffMS != 0
	if edited || (oneAtATime && !hasOwnBackoff) {
		if err := m.hurryRetries(row); err != nil {
			return q, err
		}
	}
	if err := m.journal.Write(); err != nil {
		return q, err
	}
	if !anyEnded {
		return q, nil
	}
	return m.releaseAndReload(row)
}

func (m *maker) hurryRetries(row *scheduleRow) error {
	started, err := m.lockWaiting(`schedule = $1 AND NOT held`, row.id)
	if err != nil {
		return err
	}
	for _, t := range started {
		m.journal.Hurry(t)
	}
	return nil
}

// releaseAndReload starts a schedule's next held run if its turn has come, and returns the queue as it then stands.
func (m *maker) releaseAndReload(row *scheduleRow) (queue, error) {
	rows := []*scheduleRow{row}
	if err := m.release(rows); err != nil {
		return queue{}, err
	}
	if err := m.journal.Write(); err != nil {
		return queue{}, err
	}
	queues, err := loadQueues(m.tx, rows)
	if err != nil {
		return queue{}, err
	}
	return queues[row.id], nil
}

// followEdit applies the current version to the waiting runs of earlier versions. All of them follow a change of target,
// and those that have failed also take a changed payload. It reports whether that has ended any run.
func (m *maker) followEdit(o order, includeHeld bool) (anyEnded bool, err error) {
	condition := `schedule = $1 AND state = '' AND version <> $2`
	if !includeHeld {
		condition += ` AND held = FALSE`
	}
	runs, err := loadRuns(m.tx, withoutResult, condition, o.ID, o.Version)
	if err != nil {
		return false, err
	}
	seqs, editByTask, err := m.editedTasks(o.plan, runs)
	if err != nil {
		return false, err
	}
	changed, err := m.journal.Redirect(seqs, func(t *task.Record) *task.Owned {
		failed := t.Attempts > 0 || !t.Terms.Fault.IsZero()
		if !editByTask[t.Seq].target && !failed {
			return nil
		}
		return o.taskOf(t.Terms.Run)
	})
	if err != nil {
		return false, err
	}
	for _, t := range changed {
		if t.End != "" {
			anyEnded = true
			recordTask(m.tx, t)
			continue
		}
		m.tx.Exec(`UPDATE runs SET target = $4, version = $5 WHERE `+thisShard, shardArgs(t, t.Target, o.Version)...)
	}
	return anyEnded, m.journal.Write()
}

// editedTasks returns the tasks of those runs whose target or payload has been edited since they were made, with each one's edit.
func (m *maker) editedTasks(current *plan, runs []*run) (seqs []int64, editByTask map[int64]edit, err error) {
	editByVersion := map[int64]edit{}
	editByTask = map[int64]edit{}
	for _, r := range runs {
		e, known := editByVersion[r.version]
		if !known {
			e, err = m.editSince(current, r.version)
			if err != nil {
				return nil, nil, err
			}
			editByVersion[r.version] = e
		}
		if e.target || e.payload {
			editByTask[r.task] = e
			seqs = append(seqs, r.task)
		}
	}
	return seqs, editByTask, nil
}

// abandonMisdirected stops waiting for the runs that are being sent to an address which the schedule no longer calls.
// A wrong address may take a request and never answer. It would then delay every occurrence until the time-out.
func (m *maker) abandonMisdirected(o order) (abandoned bool, err error) {
	runs, err := loadRuns(m.tx, withoutResult, `schedule = $1 AND state = '' AND held = FALSE`, o.ID)
	if err != nil {
		return false, err
	}
	var seqs []int64
	targetByTask := map[int64]int64{}
	for _, r := range runs {
		seqs = append(seqs, r.task)
		targetByTask[r.task] = r.target
	}
	tasks, err := task.LoadWithoutData(m.tx, seqs)
	if err != nil {
		return false, err
	}
	for _, t := range tasks {
		to := m.journal.Target(t.Target)
		if !t.Sending || to == nil || !to.JobsOutliveSend {
			continue
		}
		moved, err := to.MovedSince(m.tx, t.SentAt)
		if err != nil {
			return false, err
		}
		if !moved && targetByTask[t.Seq] == o.target.ID {
			continue
		}
		reason := i18n.Say("it was sent to an address that has since been changed, and had no answer when the next run was due")
		ended, err := m.journal.Abandon(t, o.by, reason)
		if err != nil {
			return false, err
		}
		if ended != nil {
			abandoned = true
			recordTask(m.tx, ended)
		}
	}
	return abandoned, m.journal.Write()
}

// edit says what has changed between two versions of a schedule.
type edit struct{ target, payload bool }

func (m *maker) editSince(current *plan, version int64) (edit, error) {
	d, err := catalog.Version(m.tx, current.ID, version)
	if err != nil {
		return edit{}, err
	}
	earlier, err := compile(d)
	if err != nil {
		return edit{target: true, payload: true}, nil // a version that cannot be read counts as different
	}
	return edit{
		target:  earlier.targetName() != current.targetName(),
		payload: !bytes.Equal(earlier.Payload, current.Payload),
	}, nil
}
