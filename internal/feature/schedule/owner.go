package schedule

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Lock implements task.Locker.
func (*Service) Lock(tx *store.Tx, ids []int64) {
	tx.Exec(`SELECT 1 FROM schedules WHERE id {in $1} ORDER BY id {for update}`, ids)
}

// LongestRecent implements task.Estimator.
func (*Service) LongestRecent(tx *store.Tx, schedule int64) (ms int64, err error) {
	const recentRuns = 100
	_, err = tx.Get(`
		SELECT coalesce(max(finished_at - started_at), 0)
		FROM (SELECT state, started_at, finished_at FROM runs WHERE schedule = $1 ORDER BY planned_at DESC LIMIT $2) AS recent
		WHERE state = 'delivered' AND started_at > 0`,
		store.Args{schedule, recentRuns}, &ms)
	return ms, err
}

// OnTransition implements task.Owner. It brings the runs' rows up to date, and lets the next run of each schedule start.
func (s *Service) OnTransition(j *task.Journal, events []task.Event) error {
	tx := j.Tx()
	ids := make([]int64, len(events))
	for i, e := range events {
		ids[i] = e.Owner
	}
	schedules, err := lockSchedules(tx, `id {in $1} ORDER BY id {for update}`, ids)
	if err != nil {
		return err
	}
	reopened, err := recordEvents(tx, events)
	if err != nil {
		return err
	}
	if err := hold(j, reopened); err != nil {
		return err
	}
	if err := restrictAfterAttempts(j, schedules, events); err != nil {
		return err
	}
	return newMaker(j).release(schedules)
}

// recordEvents copies each event to its run. It returns the tasks that were reopened, unless their runs have been pruned.
// Such a run waits for its turn as a backfill does, so that a replay does not start all its runs at once.
func recordEvents(tx *store.Tx, events []task.Event) ([]int64, error) {
	var reopened []int64
	for _, e := range events {
		if !e.Reopened() {
			recordTask(tx, e.Record)
			continue
		}
		tx.Exec(`
			UPDATE runs SET state = '', reason = '', result = NULL, node = '', started_at = 0, finished_at = 0, deadline_at = 0,
				held = TRUE, cause = $4, task = $5
			WHERE `+thisShard,
			shardArgs(e.Record, string(wire.TriggerBackfill), e.Seq)...)
		tx.QueryLater(`SELECT 1 FROM runs WHERE `+thisShard, shardArgs(e.Record), func(store.Row) error {
			reopened = append(reopened, e.Seq)
			return nil
		})
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	return reopened, nil
}

func hold(j *task.Journal, seqs []int64) error {
	waiting, err := j.LockWaiting(seqs)
	if err != nil {
		return err
	}
	if len(waiting) == 0 {
		return nil
	}
	for _, t := range waiting {
		j.Hold(t)
	}
	return j.Write()
}

// restrictAfterAttempts applies a change of nodes to the tasks that were being sent when it was made.
func restrictAfterAttempts(j *task.Journal, schedules []*scheduleRow, events []task.Event) error {
	nodes := map[int64][]string{}
	for _, s := range schedules {
		nodes[s.id] = s.nodes
	}
	var stale []int64
	for _, e := range events {
		willRetry := e.End == "" && !e.Reopened() && !e.Held()
		if willRetry && !slices.Equal(e.Terms.Nodes, nodes[e.Owner]) {
			stale = append(stale, e.Seq)
		}
	}
	waiting, err := j.LockWaiting(stale)
	if err != nil {
		return err
	}
	for _, t := range waiting {
		j.Restrict(t, nodes[t.Owner])
	}
	return nil
}

// thisShard picks one row of runs.
const thisShard = `schedule = $1 AND planned_at = $2 AND shard = $3`

// shardArgs gives the arguments of thisShard for a task's row, followed by more.
func shardArgs(t *task.Record, more ...any) store.Args {
	return append(store.Args{t.Owner, t.Terms.Run.PlannedAt.UnixMilli(), int64(t.Terms.Run.Shard)}, more...)
}

// recordTask copies how a task stands to its run.
func recordTask(tx *store.Tx, t *task.Record) {
	last := cmp.Or(t.Last, &task.Attempt{})
	finishedAt := t.FinishedAt
	if t.End != "" && last.Sent {
		finishedAt = last.StartedAt + last.Duration // the task's own time is that of the commit, a little later
	}
	held := t.End == "" && t.Held()
	tx.Exec(`
		UPDATE runs SET state = $4, reason = $5, result = $6, held = $7, finished_at = $8,
			started_at = CASE WHEN started_at = 0 THEN $9 ELSE started_at END,
			node = CASE WHEN $10 OR node = '' THEN $11 ELSE node END
		WHERE `+thisShard,
		shardArgs(t, string(t.End), t.Reason.Stored(), t.Result, held, finishedAt, last.StartedAt, last.Sent, last.Node)...)
}
