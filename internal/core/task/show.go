package task

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Get returns a task with its history.
func (s *Service) Get(ctx context.Context, namespace, id string) (task wire.Task, err error) {
	if err := CheckID(id); err != nil {
		return task, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err == nil {
			task, err = s.owners.showOne(tx, targets, namespace, id)
		}
		return err
	})
	return task, err
}

// Reply returns the task as the API shows it, without its history.
func (s *Service) Reply(r *Record, targetName string) wire.Task { return s.owners.reply(r, targetName) }

func (all owners) reply(r *Record, targetName string) wire.Task {
	task := wire.Task{
		ID: r.ID, Target: targetName, State: r.State(), Reason: r.Reason.TODO(), DueAt: wire.UnixMilli(r.DueAt),
		Labels: r.Labels(), Priority: priorities[r.Priority], DeliveryID: r.DeliveryID.String(), Version: r.Version,
		CreatedAt: wire.UnixMilli(r.CreatedAt), MaybeSent: r.Unknown || r.End == wire.Unconfirmed,
		Attempts: []wire.Attempt{}, Result: r.Result, Payload: r.Payload, Run: r.Terms.run(),
	}
	task.CreatedBy, task.CreatedAs = audit.Signer(r.CreatedBy)
	if r.ExpiresAfter > 0 {
		task.ExpiresAfter = wire.DurationOf(time.Duration(r.ExpiresAfter) * time.Millisecond)
	}
	if r.End != "" {
		task.FinishedAt = wire.UnixMilli(r.FinishedAt)
	} else if task.State == wire.Scheduled && r.RunAt != r.DueAt && !r.Held() {
		task.NextAttemptAt = wire.UnixMilli(r.RunAt)
	}
	if presenter, is := all[r.OwnerKind].(Presenter); is {
		presenter.Present(r, &task)
	}
	return task
}

// Describe returns tasks that have been loaded as the API shows them. Only those that are being retried have their histories.
func (s *Service) Describe(tx *store.Tx, records []*Record) ([]wire.Task, error) {
	targets, err := s.targets.Current(tx)
	if err != nil {
		return nil, err
	}
	return s.owners.describe(tx, targets, records, func(r *Record) bool { return r.End == "" && r.Attempts > 0 })
}

func (all owners) showOne(tx *store.Tx, targets *target.Targets, namespace, id string) (wire.Task, error) {
	seqs, err := seqsOf(tx, namespace, id)
	if err != nil {
		return wire.Task{}, err
	}
	tasks, err := all.show(tx, targets, seqs)
	if err != nil || len(tasks) == 0 {
		return wire.Task{}, problem.Join(err, notFound(id))
	}
	return tasks[0], nil
}

// show returns tasks with their histories.
func (all owners) show(tx *store.Tx, targets *target.Targets, seqs []int64) ([]wire.Task, error) {
	records, err := load(tx, withData, seqs)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return all.describe(tx, targets, records, func(*Record) bool { return true })
}

func (all owners) describe(tx *store.Tx, targets *target.Targets, records []*Record, withHistory func(*Record) bool) ([]wire.Task, error) {
	targets, err := covering(tx, targets, records...)
	if err != nil {
		return nil, err
	}
	tasks := make([]wire.Task, len(records))
	bySeq := make(map[int64]*wire.Task, len(records))
	undelivered := map[int64]*wire.Task{}
	for i, r := range records {
		tasks[i] = all.reply(r, targets.ByID(r.Target).Name)
		if withHistory(r) {
			bySeq[r.Seq] = &tasks[i]
		} else if r.Attempts > 0 && r.End != wire.Delivered {
			undelivered[r.Seq] = &tasks[i]
		}
	}
	if err := addMaybeSent(tx, undelivered); err != nil {
		return nil, err
	}
	if err := addHistories(tx, bySeq); err != nil {
		return nil, err
	}
	for i, r := range records {
		if r.End == "" {
			tasks[i].Reason = waitingFor(r, targets.ByID(r.Target), tasks[i].Attempts)
		}
	}
	return tasks, nil
}

// addMaybeSent tells tasks that are shown without their histories what those would say.
func addMaybeSent(tx *store.Tx, bySeq map[int64]*wire.Task) error {
	if len(bySeq) == 0 {
		return nil
	}
	seqs, err := store.Column[int64](tx, `SELECT DISTINCT task FROM attempts WHERE task {in $1} AND outcome = $2`,
		slices.Collect(maps.Keys(bySeq)), string(wire.OutcomeUnknown))
	for _, seq := range seqs {
		bySeq[seq].MaybeSent = true
	}
	return err
}

func addHistories(tx *store.Tx, bySeq map[int64]*wire.Task) error {
	seqs := slices.Collect(maps.Keys(bySeq))
	if len(seqs) == 0 {
		return nil
	}
	tx.QueryLater(`SELECT task, version, at, actor, action, detail FROM task_changes WHERE task {in $1} ORDER BY task, version`,
		store.Args{seqs}, func(row store.Row) error {
			var seq, at int64
			var c wire.TaskChange
			var detail i18n.Text
			err := row.Scan(&seq, &c.Version, &at, &c.By, &c.Action, &detail)
			c.Detail, c.DetailCode = i18n.Reader(tx.Context()).Words(detail), string(detail.Code())
			if task := bySeq[seq]; task != nil {
				c.At = wire.UnixMilli(at)
				c.By, c.As = audit.Signer(c.By)
				task.Changes = append(task.Changes, c)
			}
			return err
		})
	return tx.Query(`SELECT task, started_at, duration, delivery_id, node, guard, outcome, detail, output FROM attempts WHERE task {in $1} ORDER BY task, number`,
		store.Args{seqs}, func(row store.Row) error {
			var seq, started int64
			var delivery []byte
			var a wire.Attempt
			var detail i18n.Text
			if err := row.Scan(&seq, &started, &a.DurationMS, &delivery, &a.Node, &a.Guard, &a.Outcome, &detail, &a.Output); err != nil {
				return err
			}
			a.Detail, a.DetailCode = i18n.Reader(tx.Context()).Words(detail), string(detail.Code())
			if task := bySeq[seq]; task != nil {
				a.StartedAt, a.DeliveryID = wire.UnixMilli(started), uuid.UUID(delivery).String()
				task.Attempts = append(task.Attempts, a)
				task.MaybeSent = task.MaybeSent || (a.Outcome == wire.OutcomeUnknown && task.State != wire.Delivered)
			}
			return nil
		})
}

// waitingFor says why an open task has not ended, where that is more than its time.
func waitingFor(r *Record, t *target.Target, attempts []wire.Attempt) string {
	_, failureReported := r.DeferredFailure()
	switch {
	case failureReported:
		return fmt.Sprintf("a failure was reported without attempt, and may be about an earlier one; it counts at %s, unless another report comes",
			wire.UnixMilli(r.RunAt))
	case r.Awaiting:
		return fmt.Sprintf("accepted; its completion call is expected by %s", wire.UnixMilli(r.RunAt))
	case r.Lease != 0:
		return ""
	case r.Held() && r.Terms.Leader != "":
		return "it goes in one message with " + r.Terms.Leader
	case r.Held():
		return HeldReason.TODO()
	case t.Paused:
		return "its target is paused"
	case len(attempts) > 0 && r.RunAt != r.DueAt:
		if last := attempts[len(attempts)-1]; last.Outcome != wire.OutcomeAccepted && last.DeliveryID == r.DeliveryID.String() {
			return fmt.Sprintf("waiting to be tried again (%s: %s)", last.Outcome, last.Detail)
		}
	}
	if nodes := r.nodes(); nodes != "" {
		return "waiting for a node with the name or label " + nodes
	}
	return ""
}
