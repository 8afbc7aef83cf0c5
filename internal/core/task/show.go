package task

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Get returns a task with its history.
func (s *Service) Get(ctx context.Context, namespace, id string) (task wire.Task, err error) {
	if err := CheckID(id); err != nil {
		return task, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		v, err := s.view(tx)
		if err != nil {
			return err
		}
		task, err = v.showByID(namespace, id)
		return err
	})
	return task, err
}

// Reply returns the task as the API shows it, without its history. It is in English, since guards and receivers see it too.
func (s *Service) Reply(r *Record, targetName string) wire.Task {
	return s.owners.reply(i18n.English, r, targetName)
}

// Describe returns tasks that have been loaded as the API shows them, in the language of the transaction's reader.
// Only those that are being retried have their histories.
func (s *Service) Describe(tx *store.Tx, records []*Record) ([]wire.Task, error) {
	v, err := s.view(tx)
	if err != nil {
		return nil, err
	}
	isBeingRetried := func(r *Record) bool { return r.End == "" && r.Attempts > 0 }
	return v.describe(records, isBeingRetried)
}

func (all owners) reply(reader i18n.Language, r *Record, targetName string) wire.Task {
	task := wire.Task{
		ID:         r.ID,
		Target:     targetName,
		State:      r.State(),
		Reason:     reader.Words(r.Reason),
		ReasonCode: string(r.Reason.Code()),
		DueAt:      wire.UnixMilli(r.DueAt),
		Labels:     r.Labels(),
		Priority:   priorities[r.Priority],
		DeliveryID: r.DeliveryID.String(),
		Version:    r.Version,
		CreatedAt:  wire.UnixMilli(r.CreatedAt),
		MaybeSent:  r.Unknown || r.End == wire.Unconfirmed,
		Attempts:   []wire.Attempt{},
		Result:     r.Result,
		Payload:    r.Payload,
		Run:        r.Terms.run(),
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
	if presenter, ok := all[r.OwnerKind].(Presenter); ok {
		presenter.Present(r, &task)
	}
	return task
}

// view shows tasks, as one transaction sees them, to one reader.
type view struct {
	tx      *store.Tx
	targets *target.Targets
	owners  owners
	reader  i18n.Language
}

func (s *Service) view(tx *store.Tx) (view, error) {
	targets, err := s.targets.Current(tx)
	if err != nil {
		return view{}, err
	}
	return view{tx: tx, targets: targets, owners: s.owners, reader: i18n.Reader(tx.Context())}, nil
}

func (j *Journal) view() view {
	return view{tx: j.tx, targets: j.targets, owners: j.owners, reader: i18n.Reader(j.tx.Context())}
}

// showByID returns a task with its history.
func (v view) showByID(namespace, id string) (wire.Task, error) {
	r, err := loadByID(v.tx, namespace, id)
	if err != nil {
		return wire.Task{}, err
	}
	tasks, err := v.describe([]*Record{r}, everyTask)
	if err != nil {
		return wire.Task{}, err
	}
	return tasks[0], nil
}

// show returns tasks with their histories.
func (v view) show(seqs []int64) ([]wire.Task, error) {
	records, err := load(v.tx, withData, seqs)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	return v.describe(records, everyTask)
}

func everyTask(*Record) bool { return true }

// shownTask is a task whose history is being read.
type shownTask struct {
	*wire.Task
	// lastDetail is the detail of its last attempt, which the reason of a waiting task quotes.
	lastDetail i18n.Text
}

func (v view) describe(records []*Record, wantsHistory func(*Record) bool) ([]wire.Task, error) {
	targets, err := targetsIncluding(v.tx, v.targets, records...)
	if err != nil {
		return nil, err
	}
	tasks := make([]wire.Task, len(records))
	shown := make([]shownTask, len(records))
	withHistory := make(map[int64]*shownTask, len(records))
	undelivered := map[int64]*wire.Task{}
	for i, r := range records {
		tasks[i] = v.owners.reply(v.reader, r, targets.ByID(r.Target).Name)
		shown[i].Task = &tasks[i]
		if wantsHistory(r) {
			withHistory[r.Seq] = &shown[i]
		} else if r.Attempts > 0 && r.End != wire.Delivered {
			undelivered[r.Seq] = &tasks[i]
		}
	}
	if err := v.addMaybeSent(undelivered); err != nil {
		return nil, err
	}
	if err := v.addHistories(withHistory); err != nil {
		return nil, err
	}
	for i, r := range records {
		if r.End == "" {
			reason := waitingReason(r, targets.ByID(r.Target), &shown[i])
			tasks[i].Reason = v.reader.Words(reason)
			tasks[i].ReasonCode = string(reason.Code())
		}
	}
	return tasks, nil
}

// addMaybeSent sets MaybeSent on tasks that are shown without their histories, if they had an attempt whose outcome is unknown.
func (v view) addMaybeSent(bySeq map[int64]*wire.Task) error {
	if len(bySeq) == 0 {
		return nil
	}
	seqs, err := store.Column[int64](v.tx, `SELECT DISTINCT task FROM attempts WHERE task {in $1} AND outcome = $2`,
		slices.Collect(maps.Keys(bySeq)), string(wire.OutcomeUnknown))
	if err != nil {
		return err
	}
	for _, seq := range seqs {
		bySeq[seq].MaybeSent = true
	}
	return nil
}

func (v view) addHistories(bySeq map[int64]*shownTask) error {
	if len(bySeq) == 0 {
		return nil
	}
	const changes = `
		SELECT task, version, at, actor, action, detail FROM task_changes
		WHERE task {in $1} ORDER BY task, version`
	const attempts = `
		SELECT task, started_at, duration, delivery_id, node, guard, outcome, detail, output FROM attempts
		WHERE task {in $1} ORDER BY task, number`
	seqs := slices.Collect(maps.Keys(bySeq))
	v.tx.QueryLater(changes, store.Args{seqs}, func(row store.Row) error { return v.addChange(row, bySeq) })
	return v.tx.Query(attempts, store.Args{seqs}, func(row store.Row) error { return v.addAttempt(row, bySeq) })
}

func (v view) addChange(row store.Row, bySeq map[int64]*shownTask) error {
	var seq, at int64
	var signature string
	var detail i18n.Text
	var c wire.TaskChange
	if err := row.Scan(&seq, &c.Version, &at, &signature, &c.Action, &detail); err != nil {
		return err
	}
	c.At = wire.UnixMilli(at)
	c.By, c.As = audit.Signer(signature)
	c.Detail = v.reader.Words(detail)
	c.DetailCode = string(detail.Code())

	task := bySeq[seq]
	task.Changes = append(task.Changes, c)
	return nil
}

func (v view) addAttempt(row store.Row, bySeq map[int64]*shownTask) error {
	var seq, startedAt int64
	var deliveryID []byte
	var detail i18n.Text
	var a wire.Attempt
	if err := row.Scan(&seq, &startedAt, &a.DurationMS, &deliveryID, &a.Node, &a.Guard, &a.Outcome, &detail, &a.Output); err != nil {
		return err
	}
	a.StartedAt = wire.UnixMilli(startedAt)
	a.DeliveryID = uuid.UUID(deliveryID).String()
	a.Detail = v.reader.Words(detail)
	a.DetailCode = string(detail.Code())

	task := bySeq[seq]
	task.Attempts = append(task.Attempts, a)
	task.lastDetail = detail
	if a.Outcome == wire.OutcomeUnknown && task.State != wire.Delivered {
		task.MaybeSent = true
	}
	return nil
}

// waitingReason says why an open task has not ended. It is empty for a task that is being sent, or that only waits for its time.
func waitingReason(r *Record, t *target.Target, shown *shownTask) i18n.Text {
	_, failureReported := r.DeferredFailure()
	switch {
	case failureReported:
		return i18n.Say("a failure was reported without attempt, and may be about an earlier one; "+
			"it counts at %s, unless another report comes", wire.UnixMilli(r.RunAt))
	case r.Awaiting:
		return i18n.Say("accepted; its completion call is expected by %s", wire.UnixMilli(r.RunAt))
	case r.Lease != 0:
		return i18n.Text{}
	case r.Held() && r.Terms.Leader != "":
		return i18n.Say("it goes in one message with %s", r.Terms.Leader)
	case r.Held():
		return HeldReason
	case t.Paused:
		return i18n.Say("its target is paused")
	}
	if len(shown.Attempts) > 0 && r.RunAt != r.DueAt {
		last := shown.Attempts[len(shown.Attempts)-1]
		if last.Outcome != wire.OutcomeAccepted && last.DeliveryID == shown.DeliveryID {
			return i18n.Say("waiting to be tried again (%s: %s)", i18n.Value(last.Outcome), shown.lastDetail)
		}
	}
	if nodes := r.nodes(); nodes != "" {
		return i18n.Say("waiting for a node with the name or label %s", nodes)
	}
	return i18n.Text{}
}
