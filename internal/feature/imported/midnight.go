package imported

import (
	"time"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// rereadsMidnight reports whether a row moves a due time from the start of a day to its end, or back.
// That is the same date, only read differently. So what has been sent for it is not sent again.
func rereadsMidnight(row wire.NewReminder, storedAt int64) bool {
	zone, err := timeparse.Zone(row.Zone)
	if err != nil {
		return false
	}
	due, err := timeparse.Due(row.DueAt, zone)
	if err != nil {
		return false
	}
	date := due.In(zone).Format(time.DateOnly)
	start, _ := timeparse.Instant(date, zone) // the date is that of a valid time
	end, _ := timeparse.Due(date, zone)
	earlier := min(storedAt, due.UnixMilli())
	later := max(storedAt, due.UnixMilli())
	return earlier == start.UnixMilli() && later == end.UnixMilli()
}
