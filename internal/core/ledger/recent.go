package ledger

import (
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Misses are the tasks of one account that were missed since some time, whenever they were due, and are still missed.
type Misses struct {
	Unconfirmed, Dead, Expired int64
	// EarliestDueAt is no later than any of their due times. LatestAt is the start of the minute in which the last was missed.
	EarliestDueAt, LatestAt int64
}

// Total sums the three states.
func (m Misses) Total() int64 { return m.Unconfirmed + m.Dead + m.Expired }

// MissesSince returns the misses of each of these targets or owners that has any. It counts from the start of the minute of since.
func MissesSince(tx *store.Tx, ids []int64, since int64) (map[int64]Misses, error) {
	const query = `
		SELECT account, measure, CAST(sum(tasks) AS BIGINT), min((minute + 1) * 60000 - peak), max(minute) FROM (
			SELECT account, measure, minute, sum(tasks) AS tasks, max(peak) AS peak FROM ` + cells + `
			WHERE measure < $5 GROUP BY account, measure, minute) AS minutes
		WHERE tasks > 0 GROUP BY account, measure`
	found := map[int64]Misses{}
	args := store.Args{ids, minuteOf(since), minuteOf(AllTime.To), byEvent, len(EndStates)}
	err := tx.Query(query, args, func(row store.Row) error {
		var id, measure, tasks, earliestDueAt, lastMinute int64
		if err := row.Scan(&id, &measure, &tasks, &earliestDueAt, &lastMinute); err != nil {
			return err
		}
		m, known := found[id]
		m.LatestAt = max(m.LatestAt, lastMinute*MinuteMS)
		if !known || earliestDueAt < m.EarliestDueAt {
			m.EarliestDueAt = earliestDueAt
		}
		switch EndStates[measure] {
		case wire.Unconfirmed:
			m.Unconfirmed = tasks
		case wire.Dead:
			m.Dead = tasks
		default:
			m.Expired = tasks
		}
		found[id] = m
		return nil
	})
	return found, err
}

// Deliveries are what one account has delivered lately.
type Deliveries struct {
	// Tasks is the greater of two counts: the delivered tasks that were due since the time,
	// and the tasks that were sent since then after waiting for the rate.
	Tasks int64
	// Lateness covers those tasks, and earlier ones that were sent since then. It leaves out the wait for the rate.
	Lateness wire.Lateness
}

// DeliveriesSince returns the deliveries of these targets or owners. It counts from the start of the minute of since.
func DeliveriesSince(tx *store.Tx, ids []int64, since int64) (map[int64]Deliveries, error) {
	const query = `
		SELECT account, measure, CAST(sum(tasks) AS BIGINT), max(peak) FROM ` + cells + `
		WHERE measure BETWEEN $5 AND $6 GROUP BY account, measure`
	sheet := Sheet{}
	read := sheet.rowReader(Accounts{Apart: true})
	first := minuteOf(since)
	last := minuteOf(tx.Now())
	// States and short delays go by the minute in which a task was due. Long delays go by the minute in which it was sent.
	tx.QueryLater(query, store.Args{ids, first, last, byMinute, Open, longDelay - 1}, read)
	if err := tx.Query(query, store.Args{ids, first, last, byEvent, measurePaced, measureOwn - 1}, read); err != nil {
		return nil, err
	}
	found := map[int64]Deliveries{}
	for id, totals := range sheet {
		found[id] = Deliveries{Tasks: max(totals.Ended(wire.Delivered), totals[measurePaced].tasks), Lateness: totals.lateness()}
	}
	return found, nil
}
