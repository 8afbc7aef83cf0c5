package schedule

import (
	"fmt"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

func TestNextRunsAreSoonestFirstAndLeaveOutThePaused(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		for name, members := range map[string]string{
			"hourly": `"every": "1h"`, "often": `"every": "5m"`, "off": `"every": "1m", "paused": true`,
		} {
			w.Must(w.try(wire.KindSchedule, name, members+`, "target": "t"`))
		}
		for _, want := range []string{
			"[{often 2027-03-01T00:05:00.000Z} {hourly 2027-03-01T01:00:00.000Z}]",
			"[{often 2027-03-01T00:10:00.000Z} {hourly 2027-03-01T01:00:00.000Z}]",
		} {
			w.after(0)
			next, err := w.NextRuns(t.Context(), wire.DefaultNamespace, wire.NextRunQuery{})
			if w.Must(err); fmt.Sprint(next.Items) != want {
				t.Errorf("next: %v, want %s", next.Items, want)
			}
			w.after(5 * time.Minute)
		}
		if first, err := w.NextRuns(t.Context(), wire.DefaultNamespace, wire.NextRunQuery{Limit: 1}); err != nil || len(first.Items) != 1 {
			t.Errorf("with a limit of 1: %v, %v", first, err)
		}
		if other, err := w.NextRuns(t.Context(), "other", wire.NextRunQuery{}); err != nil || len(other.Items) != 0 {
			t.Errorf("another namespace has %v, %v", other.Items, err)
		}
	})
}

func TestTheNextRunIsNotOnADayOff(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindCalendar, "office", `"holidays": ["2027-03-01"]`))
		w.Must(w.try(wire.KindSchedule, "morning", `"cron": "0 9 * * *", "zone": "UTC", "calendar": "office", "target": "t"`))
		w.Must(w.try(wire.KindSchedule, "noon", `"cron": "0 12 * * *", "zone": "UTC", "target": "t"`))
		w.after(0)
		next, err := w.NextRuns(t.Context(), wire.DefaultNamespace, wire.NextRunQuery{})
		if w.Must(err); fmt.Sprint(next.Items) != "[{noon 2027-03-01T12:00:00.000Z} {morning 2027-03-02T09:00:00.000Z}]" {
			t.Errorf("next: %v", next.Items)
		}
	})
}
