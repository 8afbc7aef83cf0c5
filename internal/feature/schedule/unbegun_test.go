package schedule

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (w *world) expectUnbegun(namespace, want string) {
	w.T.Helper()
	var got []string
	w.Must(w.DB.Read(w.T.Context(), func(tx *store.Tx) error {
		runs, err := LateRuns(tx, namespace, time.Minute)
		for _, r := range runs {
			got = append(got, fmt.Sprintf("%s %s made=%t no-node=%t",
				r.Schedule, wire.UnixMilli(r.DueAt).Format("15:04"), r.Target != 0, !r.NoNode.IsZero()))
		}
		return err
	}))
	if strings.Join(got, ", ") != want {
		w.T.Fatalf("unbegun are %q, want %q", got, want)
	}
}

func TestARunIsUnbegunUntilItIsClaimed(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"cron": "0 * * * *", "zone": "UTC", "overlap": "queue"`)
		w.save(`"cron": "0 * * * *", "zone": "UTC", "overlap": "queue", "payload": 1`)
		w.expectUnbegun("default", "") // it was only edited
		w.after(0)
		w.clock.Step(time.Hour + time.Minute)
		w.expectUnbegun("default", "")
		w.clock.Step(time.Second)
		w.expectUnbegun("default", "s 01:00 made=false no-node=false")
		w.expectUnbegun("other", "")
		w.after(0)
		w.expectUnbegun("default", "") // it is caught up now
		w.after(2 * time.Minute)
		w.expectUnbegun("default", "s 01:01 made=true no-node=false")
		w.expectUnbegun("other", "")
		first := w.claim(anyone)
		w.expectUnbegun("default", "")

		w.after(57 * time.Minute)
		w.after(30 * time.Minute)
		w.expectUnbegun("default", "") // the second is held
		w.settle(wire.Delivered, first...)
		w.expectUnbegun("default", "") // and is late only from now
		w.after(2 * time.Minute)
		w.expectUnbegun("default", "s 02:30 made=true no-node=false")
	})
}

func TestAnUnbegunRunSaysThatNoNodeMayRunIt(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.save(`"cron": "0 * * * *", "zone": "UTC", "nodes": ["gpu"]`)
		w.after(time.Hour)
		w.after(2 * time.Minute)
		w.expectUnbegun("default", "s 01:00 made=true no-node=true")
	})
}

func TestARunHasBegunOnceOneShardHas(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.save(`"cron": "0 * * * *", "zone": "UTC", "shards": 3`)
		w.after(time.Hour)
		w.after(2 * time.Minute)
		w.expectUnbegun("default", "s 01:00 made=true no-node=false")
		var last []*task.Record
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) (err error) {
			claim := task.Claim{Queue: task.Queue{Target: 1, Priority: 1}, Claimant: anyone, Tasks: 1, Bytes: 1 << 20}
			_, err = tx.Get(`SELECT run_at, task FROM queue ORDER BY task DESC LIMIT 1`, nil, &claim.From.At, &claim.From.Seq)
			if err == nil {
				last, err = claim.Take(tx)
			}
			return err
		}))
		w.expectUnbegun("default", "")
		w.settle(wire.Delivered, last...)
		w.expectUnbegun("default", "")
	})
}
