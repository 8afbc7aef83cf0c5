package task_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// perRound is how many tasks each round of a benchmark handles.
const perRound = 500

func benchmarkEach(b *testing.B, round func(f *tasktest.Fixture, tasks []wire.NewTask)) {
	payload := fmt.Appendf(nil, `"%s"`, bytes.Repeat([]byte("x"), 198))
	tasks := slices.Repeat([]wire.NewTask{{Target: "t", Payload: payload}}, perRound)
	for name, kind := range map[string]storetest.Kind{"sqlite": storetest.SQLite, "postgres": storetest.Postgres} {
		b.Run(name, func(b *testing.B) {
			f := tasktest.New(b, kind(b), nil)
			f.Define("t")
			b.ReportAllocs()
			for b.Loop() {
				round(f, tasks)
			}
			b.ReportMetric(float64(b.N*perRound)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}

func BenchmarkCreateBatch(b *testing.B) {
	benchmarkEach(b, func(f *tasktest.Fixture, tasks []wire.NewTask) { f.Add(tasks...) })
}

func BenchmarkCreateClaimAndSettle(b *testing.B) {
	delivered := task.Step{Ending: task.Ending{End: wire.Delivered}, Attempt: &task.Attempt{Outcome: wire.OutcomeAccepted, Sent: true}}
	benchmarkEach(b, func(f *tasktest.Fixture, tasks []wire.NewTask) {
		from := task.Position{At: f.DB.Now() - 1}
		f.Add(tasks...)
		f.Must(f.DB.Write(f.T.Context(), func(tx *store.Tx) error {
			j, err := f.Tasks.Begin(tx)
			if err != nil {
				return err
			}
			queue := task.Queue{Target: 1, Priority: 1}
			claim := task.Claim{Queue: queue, From: from, Claimant: task.Claimant{Lease: 1}, Tasks: perRound, Bytes: 1 << 20}
			claimed, err := claim.Take(tx)
			if err != nil || len(claimed) != perRound {
				return errors.Join(err, fmt.Errorf("%d were claimed", len(claimed)))
			}
			settlements := make([]task.Settlement, perRound)
			for i, r := range claimed {
				settlements[i] = task.Settlement{Record: r, Step: delivered}
			}
			return errors.Join(j.Settle(settlements), j.Write())
		}))
	})
}
