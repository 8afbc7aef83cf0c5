package migrations_test

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func TestReleasedReasonsGetTheirCodes(t *testing.T) {
	reasons := []struct{ english, code, chinese string }{
		{"HTTP 200", "", "HTTP 200"},
		{"a receiver's own words", "", "a receiver's own words"},
		{"no answer: timed out (the target's timeout is 2s)", "delivery.no_answer", "没有应答：超时（目标的超时时间为 2s）"},
		{"cancelled by bob", "task.cancelled", "被 bob 取消"},
		{"refused for good: HTTP 422: 100%s sure", "task.refused", "被接收方拒收：HTTP 422: 100%s sure"},
		{"it was dead: out of attempts after 8: HTTP 500", "task.reopened", "此前已失败：尝试 8 次后仍未成功：HTTP 500"},
		{
			"its schedule was deleted; the step's other channel has made up for it",
			"run.schedule_deleted", "调度已被删除；这一步已由另一个渠道送达",
		},
	}
	const rows = 1300 // more than two pages, with runs' shards on both sides of a page's end
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		old, err := engines.Open(t.Context(), address, store.Options{Format: 6})
		if err != nil {
			t.Fatal(err)
		}
		err = old.Write(t.Context(), func(tx *store.Tx) error {
			for i := range int64(rows) {
				reason := reasons[int(i)%len(reasons)].english
				tx.Exec(`INSERT INTO endings (task, target, due_at, finished_at, attempts, state, reason)
					VALUES ($1, 1, 1, 1, 1, 1, $2)`, i+1, reason)
				tx.Exec(`INSERT INTO runs (schedule, planned_at, shard, reason, version, task, target, due_at, deadline_at, started_at,
					finished_at, through, shards, held, extra, cause, business_date, state, node)
					VALUES (1, $1, $2, $3, 1, 0, 1, 1, 1, 1, 1, 1, 2, FALSE, FALSE, 'schedule', '', 'dead', '')`, i/2+1, i%2, reason)
			}
			return nil
		})
		if closeErr := old.Close(); err != nil || closeErr != nil {
			t.Fatal(err, closeErr)
		}

		db := storetest.Open(t, address, new(storetest.Clock))
		for _, query := range []string{`SELECT reason FROM endings ORDER BY task`, `SELECT reason FROM runs ORDER BY planned_at, shard`} {
			var texts []i18n.Text
			err = db.Read(t.Context(), func(tx *store.Tx) (err error) {
				texts, err = store.Column[i18n.Text](tx, query)
				return err
			})
			if err != nil || len(texts) != rows {
				t.Fatal(len(texts), err)
			}
			for i, text := range texts {
				want := reasons[i%len(reasons)]
				if text.String() != want.english || string(text.Code()) != want.code || i18n.Chinese.Words(text) != want.chinese {
					t.Fatalf("row %d of %s is %s, which reads %q", i, query, text.Stored(), i18n.Chinese.Words(text))
				}
			}
		}
	})
}
