package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

func TestATrialListsTheTimesOfAnUnsavedSchedule(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.Must(w.try(wire.KindCalendar, "office", `"holidays": ["2027-03-02"]`))
		try := func(document string, limit int) (wire.ScheduleTrialResult, error) {
			return w.Try(t.Context(), wire.DefaultNamespace, wire.ScheduleTrial{Document: json.RawMessage(document), Limit: limit})
		}
		for document, want := range map[string]string{
			`{"every": "90m"}`: "{UTC [2027-03-01T01:30:00.000Z 2027-03-01T03:00:00.000Z] 0}",
			`{"cron": "0 9 * * *", "zone": "Asia/Shanghai", "calendar": "office"}`: "{Asia/Shanghai " +
				"[2027-03-01T01:00:00.000Z 2027-03-03T01:00:00.000Z] 0}",
			`{"cron": "0 9 1 3 *", "zone": "UTC", "calendar": "office"}`: "{UTC " +
				"[2027-03-01T09:00:00.000Z 2028-03-01T09:00:00.000Z] 2028}",
			`{"cron": "@daily", "zone": "UTC", "ends_at": "2027-03-02"}`: "{UTC [2027-03-02T00:00:00.000Z] 0}",
			`{"cron": "0 0 9 ? * 2", "zone": "UTC"}`:                     "document.cron",
			`{"cron": "@daily"}`:                                         "document.zone",
			`{"cron": "@daily", "zone": "UTC", "calendar": "none"}`:      "document.calendar",
			`{"evry": "1h"}`:   "document.evry",
			`{"kind": "Scan"}`: "document",
			``:                 "document",
		} {
			result, err := try(document, 2)
			got := fmt.Sprint(result)
			if p, refused := errors.AsType[*wire.Problem](err); refused && len(p.Errors) == 1 {
				got = p.Errors[0].Field
			}
			if got != want {
				t.Errorf("%s: %s, %v; want %s", document, got, err, want)
			}
		}
		if _, err := try(`{"every": "1h"}`, 101); err == nil {
			t.Error("a limit of 101 was taken")
		}

		w.save(`"every": "1h", "jitter": "30m"`)
		w.after(time.Hour)
		next, err := w.NextRuns(t.Context(), wire.DefaultNamespace, wire.NextRunQuery{})
		w.Must(err)
		result, err := try(`{"name": "s", "every": "1h", "jitter": "30m"}`, 0)
		if err != nil || len(result.Times) != 5 || result.Times[0] != next.Items[0].At {
			t.Errorf("with jitter: %v, %v; the saved one is due at %s", result, err, next.Items[0].At)
		}
	})
}
