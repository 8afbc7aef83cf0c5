package ledger

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/store"
)

// cells are the rows of the book $4, folded or not, for the accounts $1 and the minutes from $2 to $3.
const cells = `(
	SELECT target AS account, minute, measure, tasks, peak FROM ledger
	WHERE target {in $1} AND minute BETWEEN $2 AND $3 AND book = $4
	UNION ALL
	SELECT target, minute, measure, tasks, peak FROM ledger_deltas
	WHERE target {in $1} AND minute BETWEEN $2 AND $3 AND book = $4) AS cells`

// Accounts says whose totals are wanted.
type Accounts struct {
	IDs []int64
	// Apart asks for the totals of each, and not for their sum.
	Apart bool
	// CountLater counts, by the next flush, an account's tasks in one state that are due in a part of a minute.
	// It is not needed for a window of whole minutes.
	CountLater func(tx *store.Tx, account, stateCode int64, part Window, counted func(tasks int64))
}

// Sheet holds one window's totals by account, or under Together if the accounts are not wanted apart.
type Sheet map[int64]Totals

// Together stands for all of a Sheet's accounts.
const Together = 0

func (s Sheet) add(of Accounts, account, measure int64, a amount) {
	if !of.Apart {
		account = Together
	}
	if s[account] == nil {
		s[account] = Totals{}
	}
	s[account].add(measure, a)
}

// rowReader returns a function that adds rows of account, measure, tasks and peak to the sheet.
func (s Sheet) rowReader(of Accounts) func(store.Row) error {
	return func(row store.Row) error {
		var account, measure int64
		var a amount
		if err := row.Scan(&account, &measure, &a.tasks, &a.peak); err != nil {
			return err
		}
		s.add(of, account, measure, a)
		return nil
	}
}

// Sum returns the totals of all the accounts together. They must not be wanted Apart.
func Sum(tx *store.Tx, of Accounts, w Window) (Totals, error) {
	sheet := Sheet{Together: {}}
	if err := sheet.readLater(tx, of, w); err != nil {
		return nil, err
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	return sheet[Together], nil
}

// SumSteps returns a sheet for each window, and one for the part of each that has come due.
func SumSteps(tx *store.Tx, of Accounts, steps []Window) (all, past []Sheet, err error) {
	present := tx.Now() + 1
	for _, w := range steps {
		whole := Sheet{}
		if err := whole.readLater(tx, of, w); err != nil {
			return nil, nil, err
		}
		due := whole
		if w.To > present {
			due = Sheet{}
			if err := due.readLater(tx, of, Window{w.From, present}); err != nil {
				return nil, nil, err
			}
		}
		all = append(all, whole)
		past = append(past, due)
	}
	return all, past, tx.Flush()
}

// readLater sums the minutes that the window touches, by the time of the next flush. It takes off the tasks
// in the parts of the first and last minute that lie outside. Once those tasks have been pruned, such a minute counts whole.
func (s Sheet) readLater(tx *store.Tx, of Accounts, w Window) error {
	if w.From >= w.To {
		return nil
	}
	first := minuteOf(w.From)
	end := minuteOf(w.To-1) + 1
	// The whole hours in the middle come from the book by the hour, and only the edges from the book by the minute.
	firstHour := min(floor(first+hourMinutes-1, hourMinutes), end)
	endHour := max(floor(end, hourMinutes), firstHour)
	s.sumLater(tx, of, byMinute, first, firstHour)
	s.sumLater(tx, of, byHour, firstHour, endHour)
	s.sumLater(tx, of, byMinute, endHour, end)
	if err := s.subtract(tx, of, Window{first * MinuteMS, w.From}); err != nil {
		return err
	}
	return s.subtract(tx, of, Window{w.To, end * MinuteMS})
}

// sumLater adds a book's rows from the minute first up to, but not including, the minute end.
func (s Sheet) sumLater(tx *store.Tx, of Accounts, in book, first, end int64) {
	if first == end {
		return
	}
	query := `SELECT 0, measure, CAST(sum(tasks) AS BIGINT), max(peak) FROM ` + cells + ` GROUP BY measure`
	if of.Apart {
		query = `SELECT account, measure, CAST(sum(tasks) AS BIGINT), max(peak) FROM ` + cells + ` GROUP BY account, measure`
	}
	tx.QueryLater(query, store.Args{of.IDs, first, end - 1, in}, s.rowReader(of))
}

// subtract takes off the tasks that are due in a part of one minute.
func (s Sheet) subtract(tx *store.Tx, of Accounts, part Window) error {
	if part.From == part.To {
		return nil
	}
	var occupied []cell
	minute := minuteOf(part.From)
	err := tx.Query(`SELECT DISTINCT account, measure FROM `+cells+` WHERE measure < $5`,
		store.Args{of.IDs, minute, minute, byMinute, len(EndStates)}, func(row store.Row) error {
			var c cell
			if err := row.Scan(&c.account, &c.measure); err != nil {
				return err
			}
			occupied = append(occupied, c)
			return nil
		})
	if err != nil {
		return err
	}
	for _, c := range occupied {
		of.CountLater(tx, c.account, c.measure, part, func(outside int64) {
			s.add(of, c.account, c.measure, amount{tasks: -outside})
		})
	}
	return nil
}

// ActiveIn returns an SQL condition that an account has rows in the hours that a window touches.
// first and last are the parameters that take what HoursOf returns.
func ActiveIn(account, first, last string) string {
	rows := fmt.Sprintf(`WHERE target = %s AND book = %d AND minute BETWEEN %s AND %s LIMIT 1`, account, byHour, first, last)
	return `coalesce((SELECT TRUE FROM ledger ` + rows + `), (SELECT TRUE FROM ledger_deltas ` + rows + `), FALSE)`
}

// HoursOf gives the bounds for ActiveIn.
func HoursOf(w Window) (first, last int64) {
	return floor(minuteOf(w.From), hourMinutes), minuteOf(w.To - 1)
}

// OwnerTotals returns how many of an owner's tasks are open, and its own counts by kind.
// It covers whole minutes, from the one that has the instant first to the one that has last.
func OwnerTotals(tx *store.Tx, owner, first, last int64) (open int64, own map[int64]int64, err error) {
	minutes := Window{From: StartOfMinute(first), To: StartOfMinute(last) + MinuteMS}
	totals, err := Sum(tx, Accounts{IDs: []int64{owner}}, minutes)
	if err != nil {
		return 0, nil, err
	}
	own = map[int64]int64{}
	for measure, a := range totals {
		if measure >= measureOwn {
			own[measure-measureOwn] = a.tasks
		}
	}
	return totals.Open(), own, nil
}
