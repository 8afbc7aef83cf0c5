package task

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/wire"
)

const defaultWindow = 24 * 60 * minuteMS

// cells are the ledger's rows, folded or not, for the targets $1 and the minutes from $2 to $3.
const cells = `(
	SELECT target, measure, tasks, peak FROM ledger WHERE target = ANY($1) AND minute BETWEEN $2 AND $3 UNION ALL
	SELECT target, measure, tasks, peak FROM ledger_deltas WHERE target = ANY($1) AND minute BETWEEN $2 AND $3) AS cells`

// totals are the ledger's sums by measure.
type totals map[int64]amount

// accounts are the definitions whose rows of the ledger are wanted: targets, or one owner.
type accounts struct {
	ids []int64
	// ownerIn is the owner's namespace, and empty for targets.
	ownerIn string
}

func accountsOf(tx *store.Tx, targets *target.Targets, namespace string, query wire.LedgerQuery) (accounts, error) {
	owner, err := ownerKey(query.Schedule, query.Policy, query.Scan)
	switch {
	case err != nil:
		return accounts{}, err
	case owner.Name == "":
		ids, err := targetIDs(targets, namespace, query.Target)
		return accounts{ids: ids}, err
	case query.Target != "":
		return accounts{}, problem.Field(strings.ToLower(string(owner.Kind)), "cannot stand beside target; give one of the two")
	}
	id, err := ownerID(tx, namespace, owner)
	return accounts{[]int64{id}, namespace}, err
}

// stream yields the tasks that a cell's account counts under its measure.
func (a accounts) stream(c cell) stream {
	if a.ownerIn == "" {
		return stateStream(c.target, c.measure)
	}
	return stream{table: "task_labels"}.and("q.namespace = ? AND q.label = ? AND coalesce((SELECT state FROM endings WHERE task = q.task), 0) = ?",
		a.ownerIn, ownerLabel(c.target), c.measure)
}

// Ledger accounts for the tasks that are due in a window.
func (s *Service) Ledger(ctx context.Context, namespace string, query wire.LedgerQuery) (ledger wire.Ledger, err error) {
	w, err := checkWindow(query.From, query.To, query.Zone)
	if err != nil {
		return ledger, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		of, err := accountsOf(tx, targets, namespace, query)
		if err != nil {
			return err
		}
		present := tx.Now() + 1
		if w.to == allTime.to {
			w.to = max(present, w.from)
		}
		if w.from == allTime.from {
			w.from = w.to - defaultWindow
		}
		sums, err := sumWindow(tx, of, w)
		overdue, overdueErr := sums, error(nil)
		if w.to > present {
			overdue, overdueErr = sumWindow(tx, of, window{w.from, present})
		}
		ledger = sums.ledger(w, overdue[measureOpen].tasks)
		return problem.Join(err, overdueErr)
	})
	return ledger, err
}

// sumWindow sums the minutes that the window touches, and takes off the tasks in the parts of its first and last
// minute that lie outside it. Once those tasks have been pruned, such a minute counts whole.
func sumWindow(tx *store.Tx, of accounts, w window) (totals, error) {
	sums := totals{}
	if w.from >= w.to {
		return sums, nil
	}
	first, last := minuteOf(w.from), minuteOf(w.to-1)
	tx.QueryLater(`SELECT measure, CAST(sum(tasks) AS BIGINT), max(peak) FROM `+cells+` GROUP BY measure`, store.Args{of.ids, first, last},
		func(row store.Row) error {
			var measure int64
			var a amount
			err := row.Scan(&measure, &a.tasks, &a.peak)
			sums[measure] = a
			return err
		})
	err := problem.Join(
		sums.subtract(tx, of, window{first * minuteMS, w.from}),
		sums.subtract(tx, of, window{w.to, (last + 1) * minuteMS}))
	return sums, problem.Join(err, tx.Flush())
}

// subtract takes off the tasks that are due in a part of one minute.
func (t totals) subtract(tx *store.Tx, of accounts, part window) error {
	if part.from == part.to {
		return nil
	}
	var occupied []cell
	minute := minuteOf(part.from)
	err := tx.Query(`SELECT DISTINCT target, measure FROM `+cells+` WHERE measure < $4`, store.Args{of.ids, minute, minute, len(endStates)},
		func(row store.Row) error {
			var c cell
			err := row.Scan(&c.target, &c.measure)
			occupied = append(occupied, c)
			return err
		})
	for _, c := range occupied {
		s := of.stream(c).and("q.due_at >= ? AND q.due_at < ?", part.from, part.to)
		tx.QueryLater("SELECT count(*) FROM "+s.table+" q WHERE "+s.where, s.args, func(row store.Row) error {
			var outside int64
			err := row.Scan(&outside)
			t[c.measure] = amount{tasks: t[c.measure].tasks - outside}
			return err
		})
	}
	return err
}

func (t totals) ledger(w window, overdue int64) wire.Ledger {
	count := func(state wire.State) int64 { return t[stateCode(state)].tasks }
	l := wire.Ledger{
		From: wire.UnixMilli(w.from), To: wire.UnixMilli(w.to), Open: t[measureOpen].tasks,
		Delivered: count(wire.Delivered), Skipped: count(wire.Skipped), Cancelled: count(wire.Cancelled),
		Previewed: count(wire.Previewed), Unconfirmed: count(wire.Unconfirmed), Dead: count(wire.Dead), Expired: count(wire.Expired),
		Resent: t[measureRepeats].tasks, DeliveryRatio: 1,
		Lateness: wire.Lateness{P50: t.lateness(50), P99: t.lateness(99), Max: t.lateness(100)},
	}
	for _, state := range endStates {
		l.Due += count(state)
	}
	if expected := l.Delivered + l.Unconfirmed + l.Dead + l.Expired + overdue; expected > 0 {
		l.DeliveryRatio = float64(l.Delivered) / float64(expected)
	}
	return l
}

// lateness returns the greatest lateness seen in the band that holds a percentile: never too low, and at most a quarter too high.
func (t totals) lateness(percentile int64) int64 {
	bands := slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(measure int64) bool { return measure < measureLateness || measure >= measureOwn })
	var all, below int64
	for _, band := range bands {
		all += t[band].tasks
	}
	for _, band := range bands {
		if below += t[band].tasks; below*100 >= all*percentile {
			return t[band].peak
		}
	}
	return 0
}

// OwnerTotals returns how many of an owner's tasks are open, and what it has passed to Tally, for the minutes from that of first to that of last.
func OwnerTotals(tx *store.Tx, owner, first, last int64) (open int64, tallies map[int64]int64, err error) {
	sums, err := sumWindow(tx, accounts{ids: []int64{owner}}, window{minuteOf(first) * minuteMS, (minuteOf(last) + 1) * minuteMS})
	tallies = map[int64]int64{}
	for measure, a := range sums {
		if measure >= measureOwn {
			tallies[measure-measureOwn] = a.tasks
		}
	}
	return sums[measureOpen].tasks, tallies, err
}
