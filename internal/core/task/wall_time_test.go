package task_test

import (
	"net/http"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestAWallTimeTakesTheNamespacesZoneOnce(t *testing.T) {
	each(t, func(t *testing.T, f fixture) {
		f.Define("visits")
		wall := wire.NewTask{ID: "a", Target: "visits", At: "2027-03-02 09:00"}
		put := func(want string, version int64) {
			t.Helper()
			got, _, err := f.Tasks.Replace(t.Context(), f.Call("a"), wall)
			if f.Must(err); got.DueAt.String() != want || got.Version != version {
				t.Fatalf("it is due at %s in version %d, want %s in %d", got.DueAt, got.Version, want, version)
			}
		}
		if _, _, err := f.Tasks.Create(i18n.English, f.Caller, wall); tasktest.Status(err) != http.StatusUnprocessableEntity {
			t.Fatalf("without any zone: %v", err)
		}
		f.SetLocale("", "Asia/Shanghai")
		put("2027-03-02T01:00:00.000Z", 1)

		f.SetLocale("", "Europe/Berlin")
		put("2027-03-02T01:00:00.000Z", 1)
		if _, created, err := f.Tasks.Create(i18n.English, f.Caller, wall); created || err != nil {
			t.Fatalf("the same request again: %t, %v", created, err)
		}
		wall.At = "2027-03-02 10:00"
		put("2027-03-02T09:00:00.000Z", 2)
		f.SetLocale("", "Asia/Shanghai")
		put("2027-03-02T09:00:00.000Z", 2)
		wall.Zone = "UTC"
		put("2027-03-02T10:00:00.000Z", 3)
	})
}
