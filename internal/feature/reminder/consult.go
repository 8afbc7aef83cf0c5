package reminder

import (
	"cmp"
	"context"
	stdjson "encoding/json"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Guarded implements task.Draft.
func (d *draft) Guarded() bool {
	return d.live.Guard != nil || d.firstVia != nil || d.mayBeRestricted
}

// Consult implements task.Draft.
func (d *draft) Consult(ctx context.Context, ask task.AskGuard) (bool, target.Outcome) {
	err := cmp.Or(d.planned.unusable, d.live.unusable)
	if err == nil && d.firstVia != nil {
		d.askWhetherRead(ctx)
	}
	proceed, outcome := true, target.Outcome{}
	if err == nil && d.mayBeRestricted {
		proceed, outcome, err = d.filterItems(ctx, func(it messageItem) (bool, target.Outcome, error) {
			proceed, outcome := d.checkReader(ctx, it)
			return proceed, outcome, nil
		})
	}
	if err == nil && proceed && d.live.Guard != nil {
		proceed, outcome, err = d.askGuard(ctx, ask)
	}
	if err != nil {
		return false, target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO("the policy cannot be followed: " + err.Error())}
	}
	return proceed, outcome
}

// guardPayload stands for the payload in the task that a policy's guard gets.
type guardPayload struct {
	stepPayload
	Title string             `json:"title"`
	URL   string             `json:"url,omitempty"`
	Data  stdjson.RawMessage `json:"data,omitempty"`
}

func (d *draft) askGuard(ctx context.Context, ask task.AskGuard) (proceed bool, outcome target.Outcome, err error) {
	s := d.service
	guard, err := s.guards.get(d.live.Definition, func() (*target.Guard, error) { return s.Targets.OpenGuard(d.live.Namespace, *d.live.Guard) })
	if err != nil {
		return false, outcome, err
	}
	return d.filterItems(ctx, func(it messageItem) (proceed bool, outcome target.Outcome, err error) {
		payload, err := wire.Marshal(guardPayload{stepPayload{it.id, stepOf(it.task).To, wire.UnixMilli(it.dueAt)}, it.Title, it.URL, it.Data})
		if err == nil {
			proceed, outcome = ask(guard, it.task, payload)
		}
		return proceed, outcome, err
	})
}

func (d *draft) checkReader(ctx context.Context, it messageItem) (proceed bool, outcome target.Outcome) {
	why, err := d.service.whyBarred(ctx, it)
	if err != nil {
		return false, target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(target.Printable("its readers could not be checked again: " + err.Error()))}
	}
	return why == "", target.Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.TODO(target.Printable(why))}
}

// filterItems judges each item. A member of a digest that is refused ends, one that is failed on tries again alone, and the rest go on.
func (d *draft) filterItems(ctx context.Context, judge func(messageItem) (bool, target.Outcome, error)) (proceed bool, outcome target.Outcome, err error) {
	s := d.service
	var items []messageItem
	if err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		items, err = itemsOf(tx, []*task.Record{d.task})
		return err
	}); err != nil {
		return false, outcome, err
	}
	var refused, failed []*task.Record
	reasons := map[int64]string{}
	for _, it := range items {
		if state, _ := it.withdrawal(it.task.Terms); state != "" || it.task.End != "" {
			continue
		}
		switch proceed, outcome, err := judge(it); {
		case err != nil:
			return false, outcome, err
		case proceed:
		case it.task == d.task:
			return false, outcome, nil
		case outcome.Kind == wire.OutcomeSkipped:
			refused, reasons[it.task.Seq] = append(refused, it.task), outcome.Detail.TODO()
		default:
			failed = append(failed, it.task)
		}
	}
	if len(refused)+len(failed) > 0 {
		err = s.write(ctx, store.Dispatch, audit.Actor{}, func(w *work) error {
			members, err := w.journal.LockWaiting(seqsOf(failed))
			if err != nil {
				return err
			}
			for _, t := range members {
				w.journal.LeaveBatch(t, true)
			}
			return w.endTasks(refused, func(t *task.Record) (wire.State, string) { return wire.Skipped, reasons[t.Seq] })
		})
	}
	return true, outcome, err
}

// askWhetherRead records a reading that only the first message's service knows of. If that cannot say, the fallback goes out.
func (d *draft) askWhetherRead(ctx context.Context) {
	s := d.service
	var firsts []*task.Record
	results := map[int64][]byte{}
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		fallbacks, err := task.WithMembers(tx, []*task.Record{d.task})
		if err == nil {
			firsts, err = sendersOfFirstMessages(tx, fallbacks)
		}
		for i := 0; i < len(firsts) && err == nil; i++ {
			results[firsts[i].Seq], err = task.ResultOf(tx, firsts[i].Seq)
		}
		return err
	})
	connection, connectErr := s.receiptConnections.get(d.firstVia.Definition, func() (*target.Connection, error) { return s.Targets.Connect(d.firstVia) })
	if err != nil || connectErr != nil {
		return
	}
	asking, cancel := context.WithTimeout(ctx, d.firstVia.Timeout)
	defer cancel()
	read := slices.DeleteFunc(firsts, func(t *task.Record) bool {
		if t.End != wire.Delivered || t.Target != d.firstVia.ID {
			return true
		}
		at, err := connection.ReadAt(asking, results[t.Seq])
		return err != nil || at.IsZero()
	})
	if len(read) > 0 {
		_ = s.write(ctx, store.Dispatch, audit.Actor{}, func(w *work) error { return w.readMessages(read) })
	}
}

// sendersOfFirstMessages returns the tasks that sent these fallbacks' first messages.
func sendersOfFirstMessages(tx *store.Tx, fallbacks []*task.Record) ([]*task.Record, error) {
	ids := make([]string, len(fallbacks))
	for i, t := range fallbacks {
		ids[i] = partnerID(t, false)
	}
	firsts, err := task.Named(tx, fallbacks[0].Namespace, ids)
	if err != nil {
		return nil, err
	}
	ids = nil
	for _, t := range firsts {
		ids = append(ids, cmp.Or(t.Terms.Leader, t.ID))
	}
	return task.Named(tx, fallbacks[0].Namespace, ids)
}
