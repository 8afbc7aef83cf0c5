package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// largeBatch is the size from which a batch is first tried as if all its ids were free, which is cheaper.
const largeBatch = 100

var errBatchTooLong = problem.FieldStatus(http.StatusRequestEntityTooLarge, "tasks",
	"has more than %d tasks; split the batch", wire.MaxBatchTasks)

// creation is a task on its way into the store, and what became of it.
type creation struct {
	record     Record
	targetName string
	when       when
	hash       []byte
	// owned is nil unless an owner asks for the task.
	owned *Owned
	scope *scope.Scope
	// reader is the language of reply.
	reader i18n.Language
	// timeErr says why its parameter or its wall time gives no due time.
	timeErr error

	created bool
	// existing is the number of the task that the same request made before, or 0. For a single creation, reply shows that task.
	existing int64
	reply    wire.Task
	refusal  error
	// outOfScope says that a task outside the caller's scope has its id.
	outOfScope bool
}

func newCreation(caller Caller, r request) *creation {
	checked := Checked{request: r, hash: r.hash()}
	return checked.creation(caller)
}

func (checked *Checked) creation(caller Caller) *creation {
	r := &checked.request
	c := &creation{
		targetName: r.targetName,
		when:       r.when,
		hash:       checked.hash,
		scope:      caller.Scope,
		record: Record{
			Namespace:   caller.Namespace,
			ID:          r.id,
			content:     r.content,
			DeliveryID:  newDeliveryID(),
			Traceparent: caller.Traceparent,
			Version:     1,
			Booking:     1,
			CreatedBy:   caller.Signature(),
		},
	}
	if r.id == "" {
		c.record.ID = c.record.DeliveryID.String()
	}
	return c
}

// Create makes a task. If the same request made one before, it returns that as it now stands, in the reader's language.
// It takes no context, since its transaction is shared with other callers.
func (s *Service) Create(reader i18n.Language, caller Caller, task wire.NewTask) (reply wire.Task, created bool, err error) {
	r, err := caller.checkRequest(task, s.db.Now())
	if err != nil {
		return wire.Task{}, false, err
	}
	c := newCreation(caller, r)
	c.reader = reader
	const rowBytes = 1 << 10 // about what a task takes without its payload
	if err := s.creations.Write(c, rowBytes+len(r.Payload)); err != nil {
		return wire.Task{}, false, err
	}
	if c.created {
		return s.Reply(&c.record, c.targetName), true, nil
	}
	return c.reply, false, c.refusal
}

// createAll stores the single creations that arrived together. The refusal of one does not affect the others.
func (s *Service) createAll(tx *store.Tx, creations []*creation) error {
	j, err := s.Begin(tx)
	if err != nil {
		return err
	}
	if err := s.resolveTimes(tx, creations); err != nil {
		return err
	}
	if err := j.create(creations); err != nil {
		return err
	}
	if err := j.Write(); err != nil {
		return err
	}
	for _, c := range creations {
		if c.existing == 0 {
			continue
		}
		v := j.view()
		v.reader = c.reader
		c.reply, err = v.showByID(c.record.Namespace, c.record.ID)
		if err != nil {
			return err
		}
	}
	return nil
}

// CreateBatch makes all of the tasks that do not exist yet, or none.
func (s *Service) CreateBatch(ctx context.Context, caller Caller, batch wire.TaskBatch) (wire.TaskBatchResult, error) {
	if err := checkBatchLength(batch); err != nil {
		return wire.TaskBatchResult{}, err
	}
	creations := make([]*creation, len(batch.Tasks))
	now := s.db.Now()
	for i, task := range batch.Tasks {
		r, err := caller.checkRequest(task, now)
		if err != nil {
			return wire.TaskBatchResult{}, inBatch(i, err)
		}
		creations[i] = newCreation(caller, r)
	}
	result, err := s.writeBatch(ctx, creations, len(creations) >= largeBatch)
	if errors.Is(err, store.ErrDuplicate) {
		return s.writeBatch(ctx, creations, false)
	}
	return result, err
}

func checkBatchLength(batch wire.TaskBatch) error {
	if len(batch.Tasks) > wire.MaxBatchTasks {
		return errBatchTooLong
	}
	if batch.Tasks == nil {
		return problem.Field("tasks", "is required; give a list of tasks")
	}
	return nil
}

func (s *Service) writeBatch(ctx context.Context, creations []*creation, assumeFree bool) (result wire.TaskBatchResult, err error) {
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Begin(tx)
		if err != nil {
			return err
		}
		if err := s.resolveTimes(tx, creations); err != nil {
			return err
		}
		j.assumeFree = assumeFree
		if err := j.create(creations); err != nil {
			return err
		}
		result = wire.TaskBatchResult{}
		for i, c := range creations {
			switch {
			case c.refusal != nil:
				return inBatch(i, c.refusal)
			case c.created:
				result.Created++
			default:
				result.Existing++
			}
		}
		return j.Write()
	})
	return result, err
}

func inBatch(index int, err error) error { return problem.Under(fmt.Sprintf("tasks[%d]", index), err) }

// create inserts the tasks whose ids are free, and notes in each creation what became of it.
// It does not look for the ids first: the table's unique key decides which are taken.
func (j *Journal) create(creations []*creation) error {
	for len(creations) > 0 {
		if err := j.insert(creations); err != nil {
			return err
		}
		creations = slices.DeleteFunc(slices.Clone(creations), func(c *creation) bool { return c.created })
		if err := j.compareWithExisting(creations); err != nil {
			return err
		}
		// Any creation that is left met a task that was pruned between the two statements, so it is tried again.
		creations = slices.DeleteFunc(creations, func(c *creation) bool { return c.existing != 0 || c.refusal != nil })
	}
	return nil
}

// newTaskWidth is how many values a row of store.NewTaskColumns has.
const newTaskWidth = 19

func (j *Journal) insert(creations []*creation) error {
	now := j.tx.Now()
	rows := make(store.Args, 0, newTaskWidth*len(creations))
	ready := make([]*creation, 0, len(creations))
	for _, c := range creations {
		c.forgetResult()
		c.refusal = c.prepare(j.targets, now)
		if c.refusal != nil {
			continue
		}
		ready = append(ready, c)
		r := &c.record
		rows = append(rows,
			r.DeliveryID[:], r.Namespace, r.ID, r.Target, r.DueAt, r.ExpiresAfter, r.Priority,
			r.Payload, r.labels, c.hash, r.Traceparent, r.Version, r.Booking,
			r.CreatedAt, r.CreatedBy, r.TimedAt, r.Owner, string(r.OwnerKind), r.Terms.encode())
	}
	if len(ready) == 0 {
		return nil
	}

	seqs, err := j.tx.Queue().InsertTasks(j.tx, store.NewTasks{Rows: rows, Count: len(ready), AssumeFree: j.assumeFree})
	if err != nil {
		return err
	}
	j.queue = slices.Grow(j.queue, len(queueTable.Columns)*len(ready))
	for i, c := range ready {
		if seqs[i] == 0 {
			continue // its id is taken
		}
		c.created = true
		c.record.Seq = seqs[i]
		if c.owned != nil && c.owned.attempt != nil {
			j.recordAttempt(&c.record, c.owned.attempt, true)
		}
		j.place(&c.record)
		j.indexLabels(&c.record)
	}
	return nil
}

// forgetResult is needed because a transaction may be run more than once.
func (c *creation) forgetResult() {
	c.created = false
	c.existing = 0
	c.outOfScope = false
}

// prepare gives the record its target and its times, or says why the task cannot be made.
func (c *creation) prepare(targets *target.Targets, now int64) error {
	if c.timeErr != nil {
		return c.timeErr
	}
	r := &c.record
	t := targets.In(r.Namespace)[c.targetName]
	// A task that has ended is only put on record, so its target may have been deleted.
	if t == nil || (t.Deleted && r.End == "") {
		return unknownTarget(c.targetName)
	}
	r.Target = t.ID
	r.DueAt = c.when.resolve(now)
	r.CreatedAt = now
	r.TimedAt = now
	r.scheduleAt(r.DueAt)
	if c.owned != nil {
		c.owned.applyTiming(r)
	}
	return nil
}

// compareWithExisting tells repeats from conflicts. A repeat is accepted even if its target or its parameter has since been deleted.
func (j *Journal) compareWithExisting(creations []*creation) error {
	const query = `SELECT seq, target, request_hash FROM tasks WHERE namespace = $1 AND id = $2`
	for _, c := range creations {
		j.tx.QueryLater(query, store.Args{c.record.Namespace, c.record.ID}, c.compareWith)
	}
	return j.tx.Flush()
}

// compareWith reads the number, the target and the request hash of the task that has the creation's id.
func (c *creation) compareWith(row store.Row) error {
	var seq, targetID int64
	var hash []byte
	if err := row.Scan(&seq, &targetID, &hash); err != nil {
		return err
	}
	// A caller cannot give the id of a reminder's step, so the target alone decides the scope.
	c.outOfScope = !c.scope.HasID(wire.KindTarget, targetID)
	switch {
	case c.outOfScope:
		c.refusal = scope.Taken(c.record.ID)
	case bytes.Equal(hash, c.hash) || c.owned != nil:
		c.existing = seq
		c.refusal = nil
	case c.refusal == nil:
		c.refusal = idTaken(c.record.ID)
	}
	return nil
}

func idTaken(id string) error {
	return problem.FieldStatus(http.StatusConflict, "id",
		"a task %s exists, made by a different request; use another id, or replace that task with PUT or duly task add --replace",
		problem.Quote(id))
}
