package ledger

import (
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// MinuteMS is the finest span that the ledger keeps.
const MinuteMS = 60_000

const (
	hourMinutes   = 60
	defaultWindow = 24 * hourMinutes * MinuteMS
)

// Window is the due times from From up to, but not including, To.
type Window struct{ From, To int64 }

// AllTime is open at both ends.
var AllTime = Window{math.MinInt64, math.MaxInt64}

// OrDefault closes the ends that a caller has left open.
func (w Window) OrDefault(now int64) Window {
	if w.To == AllTime.To {
		w.To = max(now+1, w.From)
	}
	if w.From == AllTime.From {
		w.From = w.To - defaultWindow
	}
	return w
}

// StartOfMinute rounds an instant down.
func StartOfMinute(at int64) int64 { return minuteOf(at) * MinuteMS }

// minuteOf returns the number of an instant's minute, counted from the epoch.
func minuteOf(at int64) int64 {
	if at%MinuteMS < 0 {
		return at/MinuteMS - 1
	}
	return at / MinuteMS
}

// floor rounds down to a multiple of unit, also before the epoch.
func floor(n, unit int64) int64 { return n - (n%unit+unit)%unit }

// Steps cuts a window where a zone's minutes, hours or days begin.
func (w Window) Steps(step wire.LedgerStep, zone *time.Location) ([]Window, error) {
	var steps []Window
	for from := w.From; from < w.To; {
		if len(steps) == wire.MaxSeriesSteps {
			return nil, problem.Field("step",
				"makes more than %d points in this window; take a longer step, or a shorter window", wire.MaxSeriesSteps)
		}
		to := min(endOfStep(from, step, zone), w.To)
		steps = append(steps, Window{From: from, To: to})
		from = to
	}
	return steps, nil
}

// endOfStep returns the start of the next minute, hour or day after an instant.
func endOfStep(at int64, step wire.LedgerStep, zone *time.Location) int64 {
	local := time.UnixMilli(at).In(zone)
	var next int64
	switch step {
	case wire.StepHour:
		next = nextHour(local).UnixMilli()
	case wire.StepDay:
		next = nextDay(local).UnixMilli()
	default:
		next = at + 1
	}
	// Hours and days are rounded up to a minute too, since the old offsets of some zones have seconds.
	return floor(next+MinuteMS-1, MinuteMS)
}

// nextHour is when the clocks next show a whole hour, or are changed.
func nextHour(t time.Time) time.Time {
	const hour = 3600
	_, offset := t.Zone()
	wallSeconds := t.Unix() + int64(offset)
	nextWallHour := floor(wallSeconds, hour) + hour
	next := time.Unix(nextWallHour-int64(offset), 0).In(t.Location())
	if _, nextOffset := next.Zone(); nextOffset != offset {
		next, _ = next.ZoneBounds()
	}
	return next
}

func nextDay(t time.Time) time.Time {
	// Clocks that go back over midnight show a date again after the next has begun.
	for days := 1; ; days++ {
		midnight := time.Date(t.Year(), t.Month(), t.Day()+days, 0, 0, 0, 0, time.UTC)
		next := timeparse.InZone(midnight, t.Location())
		if next.After(t) {
			return next
		}
	}
}
