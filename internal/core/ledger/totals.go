package ledger

import (
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// Totals are the ledger's sums by measure.
type Totals map[int64]amount

func (t Totals) add(measure int64, a amount) { t[measure] = t[measure].plus(a) }

// Add adds other to t.
func (t Totals) Add(other Totals) {
	for measure, a := range other {
		t.add(measure, a)
	}
}

// Open counts the tasks that have not ended.
func (t Totals) Open() int64 { return t[Open].tasks }

// Ended counts the tasks that have ended in a state.
func (t Totals) Ended(state wire.State) int64 { return t[StateCode(state)].tasks }

// Due counts the tasks in all states.
func (t Totals) Due() (tasks int64) {
	for code := range EndStates {
		tasks += t[int64(code)].tasks
	}
	return tasks
}

// Show returns the totals of a window as the API has them. overdue are those of the open tasks that have come due.
func (t Totals) Show(w Window, overdue int64) wire.Ledger {
	shown := wire.Ledger{
		From:          wire.UnixMilli(w.From),
		To:            wire.UnixMilli(w.To),
		Due:           t.Due(),
		Open:          t.Open(),
		Overdue:       overdue,
		Delivered:     t.Ended(wire.Delivered),
		Skipped:       t.Ended(wire.Skipped),
		Cancelled:     t.Ended(wire.Cancelled),
		Previewed:     t.Ended(wire.Previewed),
		Unconfirmed:   t.Ended(wire.Unconfirmed),
		Dead:          t.Ended(wire.Dead),
		Expired:       t.Ended(wire.Expired),
		Resent:        t[measureRepeats].tasks,
		DeliveryRatio: 1,
		Lateness:      t.lateness(),
	}
	shown.Expected = shown.Delivered + shown.Missed() + overdue
	if shown.Expected > 0 {
		shown.DeliveryRatio = float64(shown.Delivered) / float64(shown.Expected)
	}
	if shown.Delivered > 0 {
		shown.ResentRatio = float64(shown.Resent) / float64(shown.Delivered)
	}
	return shown
}

func (t Totals) lateness() wire.Lateness {
	return wire.Lateness{P50: t.percentile(50), P99: t.percentile(99), Max: t.percentile(100)}
}

// percentile returns the greatest lateness in the band that the percentile falls in.
// So it is never too low, and at most a quarter too high.
func (t Totals) percentile(percent int64) int64 {
	var bands []int64
	var all int64
	for measure, a := range t {
		if measure >= measureLateness && measure < measureOwn {
			bands = append(bands, measure)
			all += a.tasks
		}
	}
	slices.Sort(bands)
	var below int64
	for _, band := range bands {
		below += t[band].tasks
		if below*100 >= all*percent {
			return t[band].peak
		}
	}
	return 0
}
