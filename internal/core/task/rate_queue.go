package task

import (
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// CountNotRetrying counts the tasks of a target's backlog that are not being retried. Unless owner is 0, only its tasks count.
// Tasks beyond the sample have not been reached yet. They all count, unless every task in the sample is being retried.
func CountNotRetrying(tx *store.Tx, target, owner, backlog int64) (tasks int64, err error) {
	_, err = tx.Get(`
		SELECT count(*) FROM (SELECT task, tries, awaiting FROM queue WHERE target = $1 AND due_at <= $2 ORDER BY due_at LIMIT $3) AS q
		WHERE (tries = 0 OR awaiting) AND (CAST($4 AS BIGINT) = 0 OR (SELECT owner FROM tasks WHERE seq = q.task) = $4)`,
		store.Args{target, tx.Now(), sampleLimit, owner}, &tasks)
	if err != nil || tasks == 0 {
		return 0, err
	}
	return tasks + max(0, backlog-sampleLimit), nil
}

// ExpiringInLine counts the tasks that will expire before a target's rate reaches them, if it next allows a send at nextAt.
// Of a long line it reads only the two ends, so the count is then too low.
func ExpiringInLine(tx *store.Tx, t *target.Target, length, nextAt int64) (int64, error) {
	// count reads one end of the line. Its first task has the place first, and each next one is step places further on.
	// A task is sent at nextAt, plus one period of the rate for each full allowance ahead of it.
	count := func(order string, limit, first, step int64) (tasks int64, err error) {
		_, err = tx.Get(fmt.Sprintf(`
			SELECT count(*) FROM (
				SELECT expires_at, $4 + $5 * (row_number() OVER (ORDER BY %[1]s) - 1) AS place FROM (
					SELECT priority, run_at, task, expires_at FROM queue
					WHERE target = $1 AND priority IN (0, 1, 2) AND run_at <= $2 AND lease = 0 ORDER BY %[1]s LIMIT $3) AS sample) AS line
			WHERE expires_at > 0 AND expires_at <= $6 + place / $7 * $8`, order),
			store.Args{t.ID, tx.Now(), limit, first, step, nextAt, int64(t.Rate.Count), t.Rate.Per.Milliseconds()}, &tasks)
		return tasks, err
	}
	front, err := count("priority, run_at, task", sampleLimit, 0, 1)
	if err != nil || length <= sampleLimit {
		return front, err
	}
	back, err := count("priority DESC, run_at DESC, task DESC", min(length-sampleLimit, sampleLimit), length-1, -1)
	return front + back, err
}

// growthPeriods is how many periods in a row must each bring more tasks than the rate allows. One flood may straddle two.
const growthPeriods = 3

// OutrunsRate reports whether a target's tasks keep coming due faster than its rate allows, in a steady stream or in hourly batches.
func OutrunsRate(tx *store.Tx, t *target.Target) (bool, error) {
	steadily, err := outrunsRateEvery(tx, t, 5*time.Minute)
	if err != nil || steadily {
		return steadily, err
	}
	return outrunsRateEvery(tx, t, time.Hour)
}

func outrunsRateEvery(tx *store.Tx, t *target.Target, period time.Duration) (bool, error) {
	allowed := float64(t.Rate.Count) * period.Seconds() / t.Rate.Per.Seconds()
	end := ledger.StartOfMinute(tx.Now())
	for range growthPeriods {
		start := end - period.Milliseconds()
		totals, err := ledger.Sum(tx, accounts{ids: []int64{t.ID}}.inLedger(), ledger.Window{From: start, To: end})
		if err != nil {
			return false, err
		}
		due := totals.Open() + totals.Ended(wire.Delivered)
		if float64(due) <= allowed {
			return false, nil
		}
		end = start
	}
	return true, nil
}
