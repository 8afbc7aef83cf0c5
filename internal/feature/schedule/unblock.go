package schedule

import (
	"bytes"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// unblock keeps a run that is failing from holding up those after it for longer than need be, and returns the queue as it then stands.
// It is called when the schedule has been edited, and when an occurrence finds an earlier run open.
func (m *maker) unblock(o order, row *progress, edited, due bool, q queue) (queue, error) {
	// A task cannot be changed again until its last change has been written.
	if err := m.journal.Write(); err != nil {
		return q, err
	}
	ended, err := m.followEdit(o, edited)
	if err != nil {
		return q, err
	}
	if due && o.Overlap != overlapAllow {
		abandoned, err := m.abandonMisdirected(o)
		if err != nil {
			return q, err
		}
		ended = ended || abandoned
	}
	// A backoff that the schedule itself sets is meant for its runs, however often those are due.
	if edited || (o.Overlap != overlapAllow && o.retry.BackoffMS == 0) {
		started, err := m.lockWaiting(`schedule = $1 AND NOT held`, row.id)
		if err != nil {
			return q, err
		}
		for _, r := range started {
			m.journal.Hurry(r)
		}
	}
	if err := m.journal.Write(); err != nil || !ended {
		return q, err
	}
	if err := m.release([]*progress{row}); err != nil {
		return q, err
	}
	if err := m.journal.Write(); err != nil {
		return q, err
	}
	queues, err := loadQueues(m.tx, []*progress{row})
	return queues[row.id], err
}

// followEdit sends the waiting runs of earlier versions to the schedule's target, if that has changed, and gives
// those that have failed its payload. It reports whether that has ended any. Only an edit has it look at the held ones.
func (m *maker) followEdit(o order, evenHeld bool) (ended bool, err error) {
	condition := `schedule = $1 AND state = '' AND version <> $2`
	if !evenHeld {
		condition += ` AND held = FALSE`
	}
	runs, err := loadRuns(m.tx, withoutResult, condition, o.ID, o.Version)
	if err != nil {
		return false, err
	}
	edits := map[int64]edit{} // by version
	byTask := map[int64]edit{}
	var seqs []int64
	for _, r := range runs {
		if _, known := edits[r.version]; !known {
			if edits[r.version], err = m.editSince(o.plan, r.version); err != nil {
				return false, err
			}
		}
		if e := edits[r.version]; e.target || e.payload {
			byTask[r.task] = e
			seqs = append(seqs, r.task)
		}
	}
	changed, err := m.journal.Redirect(seqs, func(r *task.Record) *task.Owned {
		if failed := r.Attempts > 0 || r.Terms.Fault != ""; !byTask[r.Seq].target && !failed {
			return nil
		}
		return o.taskOf(r.Terms.Run)
	})
	if err != nil {
		return false, err
	}
	for _, r := range changed {
		if r.End != "" {
			ended = true
			record(m.tx, r)
			continue
		}
		m.tx.Exec(`UPDATE runs SET target = $4, version = $5 WHERE `+thisShard, shardArgs(r, r.Target, o.Version)...)
	}
	return ended, m.journal.Write()
}

// abandonMisdirected stops waiting for the runs that are being sent to an address which the schedule no longer calls.
// A wrong one may take a request and never answer, and would then hold up every occurrence until the time-out.
func (m *maker) abandonMisdirected(o order) (abandoned bool, err error) {
	runs, err := loadRuns(m.tx, withoutResult, `schedule = $1 AND state = '' AND held = FALSE`, o.ID)
	if err != nil {
		return false, err
	}
	var seqs []int64
	madeFor := map[int64]int64{} // each task's target
	for _, r := range runs {
		seqs = append(seqs, r.task)
		madeFor[r.task] = r.target
	}
	tasks, err := task.Standing(m.tx, seqs)
	if err != nil {
		return false, err
	}
	for _, r := range tasks {
		to := m.journal.Target(r.Target)
		if !r.Sending || to == nil || !to.JobsOutliveSend {
			continue
		}
		moved, err := to.MovedSince(m.tx, r.SentAt)
		if err != nil {
			return false, err
		}
		if !moved && madeFor[r.Seq] == o.target.ID {
			continue
		}
		ended, err := m.journal.Abandon(r, o.by, i18n.TODO("it was sent to an address that has since been changed, and had no answer when the next run was due"))
		if err != nil {
			return false, err
		}
		if ended != nil {
			abandoned = true
			record(m.tx, ended)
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
		return edit{target: true, payload: true}, nil // what this node cannot read differs
	}
	return edit{target: earlier.targetName() != current.targetName(), payload: !bytes.Equal(earlier.Payload, current.Payload)}, nil
}
