package task_test

import (
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/core/task/tasktest"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func TestATurnReadsLittleOfALongQueueOnPostgreSQL(t *testing.T) {
	f := tasktest.New(t, storetest.Postgres(t), new(storetest.Clock))
	f.Define("t")
	tasks := slices.Repeat([]wire.NewTask{{Target: "t", After: "0s"}}, 2000)
	_, err := f.Tasks.CreateBatch(t.Context(), f.Caller, wire.TaskBatch{Tasks: tasks})
	f.Must(err)

	f.Must(f.DB.Write(t.Context(), func(tx *store.Tx) error {
		var q task.Queue
		_, err := tx.Get(`SELECT target, priority FROM queue LIMIT 1`, nil, &q.Target, &q.Priority)
		f.Must(err)
		entriesRead := func() (count int64) {
			_, err := tx.Get(`
				SELECT sum(pg_stat_get_xact_tuples_returned(indexrelid))::int8
				FROM pg_index WHERE indrelid = 'queue'::regclass`, nil, &count)
			f.Must(err)
			return count
		}
		cheap := func(name string, step func() error) {
			before := entriesRead()
			f.Must(step())
			if read := entriesRead() - before; read == 0 || read > 20 {
				t.Errorf("%s read %d entries of the queue's indexes", name, read)
			}
		}

		var claimed []*task.Record
		cheap("Heads", func() error {
			return task.EachQueueHead(tx, task.Claimant{}, []int64{q.Target}, func(task.Queue, int64) {})
		})
		var newest *task.Untried
		cheap("NewestUntried", func() (err error) {
			newest, err = task.NewestUntried(tx, task.Claimant{}, q.Target)
			return err
		})
		cheap("NthUntried", func() error {
			_, err := task.NthUntried(tx, task.Claimant{}, q.Target, task.Position{At: newest.DueAt, Seq: newest.Place.Seq - 1000}, 10)
			return err
		})
		cheap("Take", func() (err error) {
			claimed, err = task.Claim{Queue: q, Claimant: task.Claimant{Lease: 1}, Tasks: 1, Bytes: 1}.Take(tx)
			return err
		})
		cheap("Advance", func() error {
			q.Advance(tx, task.Claimant{}, new(task.Position))
			return nil
		})
		cheap("MarkSending", func() error {
			return task.MarkSending(tx, claimed[:1], func(int, int64) {})
		})
		journal, err := f.Tasks.Begin(tx)
		f.Must(err)
		cheap("Settle", func() error {
			return journal.Settle([]task.Settlement{{Record: claimed[0], Step: task.Step{Entry: claimed[0].Entry}}})
		})
		return journal.Write()
	}))
}
