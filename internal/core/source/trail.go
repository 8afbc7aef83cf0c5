package source

import (
	"math/big"
	"slices"
	"time"
)

const (
	// A number from firstUnixTime, which is in 2001, up to ten times that is taken for Unix seconds.
	firstUnixTime = 1_000_000_000
	// trailSlack allows for the time between a run's start and its look at the column.
	trailSlack = time.Minute
	// trailMarks is about how many marks a trail keeps within one lookback.
	trailMarks = 8
)

// Trail makes a lookback work on a column of rising numbers, whatever they count.
//
// If a pass could not see a row yet, the row got its number within the lookback. So its number is at least the highest
// that had been seen one lookback earlier. The next pass reads from that number.
type Trail struct {
	// From is the least number that the next pass must read, or nil if that must read everything.
	From *big.Int `json:"from,omitzero"`
	// Marks are in order of time.
	Marks []Mark `json:"marks,omitzero"`
}

// Mark is the highest number of a column at some time.
type Mark struct {
	Number *big.Int  `json:"number"`
	At     time.Time `json:"at"`
}

// TrailAt is the trail of a column that has stood at a number for longer than any lookback.
func TrailAt(number *big.Int) Trail { return Trail{From: number, Marks: []Mark{{Number: number}}} }

// After returns the trail once a pass has found the column's highest number.
func (t Trail) After(highest *big.Int, now time.Time, lookback time.Duration) Trail {
	if lookback == 0 {
		return Trail{From: highest}
	}
	marks := t.withMark(highest, now, lookback)
	// A mark is settled once every row with a lower number has been committed. Only the newest settled mark is needed.
	settledBy := now.Add(-lookback - trailSlack)
	for len(marks) > 1 && !marks[1].At.After(settledBy) {
		marks = marks[1:]
	}
	var from *big.Int
	if !marks[0].At.After(settledBy) {
		from = marks[0].Number
	}
	return Trail{From: fromByClock(from, highest, now, lookback), Marks: marks}
}

// withMark returns a copy of the marks, with a new one for the highest number if one is due.
func (t Trail) withMark(highest *big.Int, now time.Time, lookback time.Duration) []Mark {
	// A mark above the highest number comes from rows that have gone, or from a table that has started over.
	marks := slices.Clone(t.Marks)
	for i := range marks {
		if marks[i].Number.Cmp(highest) > 0 {
			marks[i].Number = highest
		}
	}
	if len(marks) > 0 {
		last := marks[len(marks)-1]
		hasRisen := last.Number.Cmp(highest) < 0
		if !hasRisen || now.Sub(last.At) < lookback/trailMarks {
			return marks
		}
	}
	return append(marks, Mark{Number: highest, At: now.UTC()})
}

// fromByClock improves the number that the marks give, if the column holds Unix times. The lookback can then be subtracted.
func fromByClock(byMarks, highest *big.Int, now time.Time, lookback time.Duration) *big.Int {
	perSecond, isTime := unixUnit(highest)
	if !isTime || Ahead(highest, now) != nil {
		return byMarks
	}
	allSettled := byMarks != nil && byMarks.Cmp(highest) == 0
	if allSettled {
		return byMarks
	}
	latest := min(highest.Int64(), now.Unix()*perSecond)
	byClock := big.NewInt(latest - int64(lookback.Seconds()*float64(perSecond)))
	// Numbers that rise without keeping up with the clock may only look like times. For those, the lower of the two is safe.
	keepsUp := highest.Int64()/perSecond > now.Add(-24*time.Hour).Unix()
	if keepsUp || byMarks == nil || byClock.Cmp(byMarks) < 0 {
		return byClock
	}
	return byMarks
}

// unixUnit tells Unix seconds, milliseconds and microseconds by their size. Nanoseconds are left out, since Snowflake ids are as large.
func unixUnit(number *big.Int) (perSecond int64, isTime bool) {
	if !number.IsInt64() {
		return 0, false
	}
	for _, unit := range []int64{1, 1_000, 1_000_000} {
		if seconds := number.Int64() / unit; firstUnixTime <= seconds && seconds < 10*firstUnixTime {
			return unit, true
		}
	}
	return 0, false
}

// Ahead gives the present in a number's unit, if the number is a Unix time in the future, and else nil.
// If such a number became a mark, it would hide every change until that time.
func Ahead(number *big.Int, now time.Time) *big.Int {
	perSecond, isTime := unixUnit(number)
	present := now.Add(trailSlack).Unix() * perSecond
	if !isTime || number.Int64() <= present {
		return nil
	}
	return big.NewInt(present)
}
