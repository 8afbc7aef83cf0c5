package schedule

import (
	"time"

	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/store"
)

// CalendarNotice is how early a year that a calendar does not cover is warned of. China's holidays are published by then.
const CalendarNotice = 30 * 24 * time.Hour

// EndingCalendars finds the calendars that lack this year, or a year that begins within notice. It returns the first such year of each.
// It looks at the calendars that a namespace's schedules use, and at those named in others.
func EndingCalendars(tx *store.Tx, namespace string, others []string, notice time.Duration) (map[string]int, error) {
	names, err := store.Column[string](tx, `SELECT DISTINCT calendar FROM schedules WHERE namespace = $1 AND calendar <> ''`, namespace)
	if err != nil {
		return nil, err
	}
	now := time.UnixMilli(tx.Now()).UTC()
	lastYear := now.Add(notice).Year()
	calendars := workdays.NewFinder(tx)
	ending := map[string]int{}
	for _, name := range append(names, others...) {
		days, err := calendars.Find(namespace, name)
		if err != nil {
			continue // a calendar that cannot be read must not hide the others
		}
		for year := now.Year(); year <= lastYear; year++ {
			if !days.Covers(year) {
				ending[name] = year
				break
			}
		}
	}
	return ending, nil
}
