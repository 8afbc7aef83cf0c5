package task

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// sampleLimit is how many of a target's open tasks one reading of its backlog may look at.
	sampleLimit = 10_000
	// stallAfterMS is how long a task must have waited, while nothing was delivered, for its target to count as stalled.
	stallAfterMS = 30_000
)

// Backlog is a target's tasks that have come due and not ended.
type Backlog struct {
	Tasks       int64
	OldestDueAt int64
}

// Backlogs returns the backlog of each target that has one. It reads the ledger, so a large one costs no more than a small one.
func Backlogs(tx *store.Tx, targets []int64) (map[int64]Backlog, error) {
	open := filter{states: []wire.State{wire.Scheduled}}
	heads, err := open.heads(tx, targets, ledger.AllTime.From)
	if err != nil {
		return nil, err
	}
	backlogs := map[int64]Backlog{}
	for _, head := range heads {
		if head.dueAt > tx.Now() {
			continue
		}
		tasks, err := backlogOf(tx, accounts{ids: []int64{head.target}}, head.dueAt)
		if err != nil {
			return nil, err
		}
		backlogs[head.target] = Backlog{Tasks: tasks, OldestDueAt: head.dueAt}
	}
	return backlogs, nil
}

// OwnerBacklog counts an owner's tasks that have come due and not ended. None of them may be due before oldest.
func OwnerBacklog(tx *store.Tx, namespace string, owner, oldest int64) (int64, error) {
	return backlogOf(tx, accounts{ids: []int64{owner}, ownerNamespace: namespace}, oldest)
}

// backlogOf counts the backlog of one account. The ledger only has whole minutes, so the tasks of the present minute are counted
// in the queue: those that have come due, or those that have not if the former are too many.
// If both are more than sampleLimit, the result is too low until the minute ends.
func backlogOf(tx *store.Tx, account accounts, oldest int64) (int64, error) {
	minuteStart := ledger.StartOfMinute(tx.Now())
	minuteEnd := minuteStart + ledger.MinuteMS
	present := tx.Now() + 1

	wholeMinutes := ledger.Window{From: ledger.StartOfMinute(oldest), To: minuteStart}
	correction, err := countOpen(tx, account, ledger.Window{From: minuteStart, To: present})
	if err != nil {
		return 0, err
	}
	if correction > sampleLimit {
		notYetDue, err := countOpen(tx, account, ledger.Window{From: present, To: minuteEnd})
		if err != nil {
			return 0, err
		}
		if notYetDue <= sampleLimit {
			wholeMinutes.To = minuteEnd
			correction = -notYetDue
		}
	}

	totals, err := ledger.Sum(tx, account.inLedger(), wholeMinutes)
	if err != nil {
		return 0, err
	}
	return totals.Open() + correction, nil
}

// countOpen counts one account's open tasks that are due in a window. It stops at one more than sampleLimit.
func countOpen(tx *store.Tx, account accounts, w ledger.Window) (tasks int64, err error) {
	open := account.stream(account.ids[0], ledger.Open).dueIn(w)
	query := fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM %s q WHERE %s LIMIT %d) AS sample", open.table, open.where, sampleLimit+1)
	_, err = tx.Get(query, open.args, &tasks)
	return tasks, err
}

// CountUnderWay counts the part of a target's backlog with which nothing is wrong: tasks in their first attempt, accepted and
// yet to be completed, or waiting for their turn or their digest. Unless owner is 0, only its tasks count.
func CountUnderWay(tx *store.Tx, target, owner int64) (tasks int64, err error) {
	_, err = tx.Get(`
		SELECT count(*) FROM (
			SELECT task, run_at, lease, attempts, awaiting FROM queue WHERE target = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3) AS q
		WHERE (awaiting OR run_at = $4 OR (attempts = 0 AND (lease <> 0 OR run_at > $2)))
			AND (CAST($5 AS BIGINT) = 0 OR (SELECT owner FROM tasks WHERE seq = q.task) = $5)`,
		store.Args{target, tx.Now(), sampleLimit, int64(heldRunAt), owner}, &tasks)
	return tasks, err
}

// StalledSince returns when a stalled target last delivered, or 0 for one that is not stalled. A target is stalled
// if its last delivery was stallAfterMS ago or more, and a task that came due after the delivered one has waited as long.
func StalledSince(tx *store.Tx, target int64) (int64, error) {
	var dueAt, deliveredAt int64
	_, err := tx.Get(`
		SELECT due_at, finished_at FROM endings WHERE target = $1 AND state = $2
		ORDER BY due_at DESC, task DESC LIMIT 1`,
		store.Args{target, ledger.StateCode(wire.Delivered)}, &dueAt, &deliveredAt)
	if err != nil {
		return 0, err
	}
	cutoff := tx.Now() - stallAfterMS
	if deliveredAt == 0 || deliveredAt > cutoff {
		return 0, nil
	}
	waiting, err := tx.Get(`SELECT task FROM queue WHERE target = $1 AND due_at > $2 AND due_at <= $3 ORDER BY due_at LIMIT 1`,
		store.Args{target, dueAt, cutoff}, new(int64))
	if err != nil || !waiting {
		return 0, err
	}
	return deliveredAt, nil
}
