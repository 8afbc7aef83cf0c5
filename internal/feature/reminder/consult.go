package reminder

import (
	"cmp"
	"context"
	stdjson "encoding/json"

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
	v, err := d.consult(ctx, ask)
	if err != nil {
		return false, target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say("the policy cannot be followed: %s", err)}
	}
	return v.proceed, v.outcome
}

// verdict says whether a step may be sent. If it may not, outcome becomes that of the attempt.
type verdict struct {
	proceed bool
	outcome target.Outcome
}

func (d *draft) consult(ctx context.Context, ask task.AskGuard) (verdict, error) {
	if d.planned.unusable != nil {
		return verdict{}, d.planned.unusable
	}
	if d.live.unusable != nil {
		return verdict{}, d.live.unusable
	}
	if d.firstVia != nil {
		d.askWhetherRead(ctx)
	}
	if d.mayBeRestricted {
		v, err := d.filterItems(ctx, func(it messageItem) (verdict, error) { return d.checkReader(ctx, it), nil })
		if err != nil || !v.proceed {
			return v, err
		}
	}
	if d.live.Guard != nil {
		return d.askGuard(ctx, ask)
	}
	return verdict{proceed: true}, nil
}

// guardPayload is what a policy's guard gets as the task's payload.
type guardPayload struct {
	stepPayload
	Title string             `json:"title"`
	URL   string             `json:"url,omitempty"`
	Data  stdjson.RawMessage `json:"data,omitempty"`
}

func (d *draft) askGuard(ctx context.Context, ask task.AskGuard) (verdict, error) {
	guard, err := d.service.guards.get(d.live.Definition, func() (*target.Guard, error) {
		return d.service.Targets.OpenGuard(d.live.Namespace, *d.live.Guard)
	})
	if err != nil {
		return verdict{}, err
	}
	return d.filterItems(ctx, func(it messageItem) (verdict, error) {
		step := stepPayload{Reminder: it.id, To: stepOf(it.task).To, DueAt: wire.UnixMilli(it.dueAt)}
		payload, err := wire.Marshal(guardPayload{stepPayload: step, Title: it.Title, URL: it.URL, Data: it.Data})
		if err != nil {
			return verdict{}, err
		}
		proceed, outcome := ask(guard, it.task, payload)
		return verdict{proceed, outcome}, nil
	})
}

// checkReader asks whether a step's person may still be told of the scan's item that the reminder is about.
func (d *draft) checkReader(ctx context.Context, it messageItem) verdict {
	why, err := d.service.whyBarred(ctx, it)
	if err != nil {
		detail := i18n.Say("its readers could not be checked again: %s", err)
		return verdict{outcome: target.Outcome{Kind: wire.OutcomeFailed, Detail: target.PrintableText(detail)}}
	}
	if !why.IsZero() {
		return verdict{outcome: target.Outcome{Kind: wire.OutcomeSkipped, Detail: target.PrintableText(why)}}
	}
	return verdict{proceed: true}
}

// filterItems judges each item of the message, and returns the verdict on the draft's own step.
// A digest's member that is refused is skipped. One whose check fails leaves the digest, and is tried again alone.
func (d *draft) filterItems(ctx context.Context, judge func(messageItem) (verdict, error)) (verdict, error) {
	var items []messageItem
	err := d.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		items, err = itemsOf(tx, []*task.Record{d.task})
		return err
	})
	if err != nil {
		return verdict{}, err
	}
	var refused, failed []*task.Record
	reasons := map[int64]i18n.Text{}
	for _, it := range items {
		if it.task.End != "" || it.isWithdrawn() {
			continue
		}
		v, err := judge(it)
		if err != nil {
			return verdict{}, err
		}
		if v.proceed {
			continue
		}
		if it.task == d.task {
			return v, nil
		}
		if v.outcome.Kind == wire.OutcomeSkipped {
			refused = append(refused, it.task)
			reasons[it.task.Seq] = v.outcome.Detail
		} else {
			failed = append(failed, it.task)
		}
	}
	if len(refused) == 0 && len(failed) == 0 {
		return verdict{proceed: true}, nil
	}
	err = d.service.write(ctx, store.Dispatch, audit.Actor{}, func(w *work) error {
		members, err := w.journal.LockWaiting(seqsOf(failed))
		if err != nil {
			return err
		}
		for _, t := range members {
			w.journal.LeaveBatch(t, true)
		}
		return w.endTasks(refused, func(t *task.Record) (wire.State, i18n.Text) { return wire.Skipped, reasons[t.Seq] })
	})
	return verdict{proceed: true}, err
}

// askWhetherRead asks the service that carried a fallback's first message whether that was read, and records it if so.
// Errors are dropped: when in doubt, the fallback goes out.
func (d *draft) askWhetherRead(ctx context.Context) {
	s := d.service
	firsts, results, err := d.loadFirstMessages(ctx)
	if err != nil {
		return
	}
	connection, err := s.receiptConnections.get(d.firstVia.Definition, func() (*target.Connection, error) {
		return s.Targets.Connect(d.firstVia)
	})
	if err != nil {
		return
	}
	asking, cancel := context.WithTimeout(ctx, d.firstVia.Timeout)
	defer cancel()
	var read []*task.Record
	for _, t := range firsts {
		if t.End != wire.Delivered || t.Target != d.firstVia.ID {
			continue
		}
		readAt, err := connection.ReadAt(asking, results[t.Seq])
		if err == nil && !readAt.IsZero() {
			read = append(read, t)
		}
	}
	if len(read) > 0 {
		_ = s.write(ctx, store.Dispatch, audit.Actor{}, func(w *work) error { return w.readMessages(read) })
	}
}

// loadFirstMessages returns the tasks that sent the first messages of the draft's fallbacks, and their results by task number.
func (d *draft) loadFirstMessages(ctx context.Context) (firsts []*task.Record, results map[int64][]byte, err error) {
	results = map[int64][]byte{}
	err = d.service.DB.Read(ctx, func(tx *store.Tx) error {
		fallbacks, err := task.WithMembers(tx, []*task.Record{d.task})
		if err != nil {
			return err
		}
		firsts, err = sendersOfFirstMessages(tx, fallbacks)
		if err != nil {
			return err
		}
		for _, t := range firsts {
			results[t.Seq], err = task.ResultOf(tx, t.Seq)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return firsts, results, err
}

// sendersOfFirstMessages returns the tasks that sent these fallbacks' first messages. For a digest's member, that is its leader.
func sendersOfFirstMessages(tx *store.Tx, fallbacks []*task.Record) ([]*task.Record, error) {
	namespace := fallbacks[0].Namespace
	firstIDs := make([]string, len(fallbacks))
	for i, t := range fallbacks {
		firstIDs[i] = messageID(t, false)
	}
	firsts, err := task.LoadByIDs(tx, namespace, firstIDs)
	if err != nil {
		return nil, err
	}
	var senderIDs []string
	for _, t := range firsts {
		senderIDs = append(senderIDs, cmp.Or(t.Terms.Leader, t.ID))
	}
	return task.LoadByIDs(tx, namespace, senderIDs)
}
