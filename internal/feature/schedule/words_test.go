package schedule

import (
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func TestASkippedRunHasItsCodeAndItsChinese(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"every": "1m", "shards": 2`)
		for range 4 {
			w.after(time.Minute)
		}
		chinese := i18n.WithReader(t.Context(), i18n.Chinese)
		list, err := w.Runs(chinese, "default", "s", wire.ScheduleRunQuery{}, wire.Page{Limit: 1})
		w.Must(err)
		last := list.Items[0]
		if last.ReasonCode != "run.skipped_for_overlap" || last.Reason != "分片 0：上一次运行尚未结束，按重叠策略跳过" {
			t.Errorf("the last run is %+v", last)
		}

		var warnings []wire.Warning
		w.Must(w.DB.Read(chinese, func(tx *store.Tx) (err error) {
			warnings, err = Warnings(tx, "default")
			return err
		}))
		const want = "2027-03-01T00:01:00.000Z 的运行尚未结束，之后的运行都被跳过；如果确实需要这么久，请为调度设置时限"
		if len(warnings) != 1 || warnings[0].Message != want {
			t.Errorf("the warnings are %+v", warnings)
		}
	})
}
