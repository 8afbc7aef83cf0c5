package task

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ErrUnchanged is how a change says that the task is already as the caller wants it.
var ErrUnchanged = errors.New("nothing to change")

// keptChanges bounds the history of a task that is put off again and again, as a dead man's switch is.
const keptChanges = 100

// Call is a caller's request to change one task.
type Call struct {
	Caller
	ID string
	// IfVersion, unless 0, is the version that the task must have.
	IfVersion int64
}

// change is one kind of call. apply edits a copy of the task, and returns a note for its history.
type change struct {
	action string
	apply  func(j *Journal, r *Record) (detail string, err error)
	// evenHeld lets it take a task away from the node that holds it.
	evenHeld bool
	// byOwner says that the task's owner need not be told.
	byOwner bool
}

// revise makes a change to one task, and returns the task as it then stands.
func (s *Service) revise(ctx context.Context, call Call, c change) (task wire.Task, err error) {
	if err := CheckID(call.ID); err != nil {
		return task, err
	}
	err = s.db.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Begin(tx)
		if err != nil {
			return err
		}
		task, err = j.reviseOne(call, c)
		return err
	})
	return task, err
}

func (j *Journal) reviseOne(call Call, c change) (wire.Task, error) {
	seqs, err := seqsOf(j.tx, call.Namespace, call.ID)
	if err == nil && !c.evenHeld && strings.HasPrefix(call.ID, DerivedPrefix) {
		err = j.lockOwners(seqs)
	}
	if err != nil {
		return wire.Task{}, err
	}
	records, err := j.lock(withData, seqs, c.evenHeld)
	if err != nil || len(records) == 0 || !records[0].Within(call.Scope) {
		return wire.Task{}, problem.Join(err, notFound(call.ID))
	}
	if version := records[0].Version; call.IfVersion != 0 && call.IfVersion != version {
		return wire.Task{}, problem.New(http.StatusPreconditionFailed,
			"the task is at version %d, not %d as If-Match says; read it again, and redo your change", version, call.IfVersion)
	}
	if err := j.revise(records[0], call.Signature(), c); err != nil && !errors.Is(err, ErrUnchanged) {
		return wire.Task{}, err
	}
	if err := j.Write(); err != nil {
		return wire.Task{}, err
	}
	return j.owners.showOne(j.tx, j.targets, call.Namespace, call.ID)
}

// revise makes a change to a locked task. It writes nothing if the change is refused.
func (j *Journal) revise(before *Record, actor string, c change) error {
	r := *before
	detail, err := c.apply(j, &r)
	if err != nil {
		return err
	}
	if t := j.Target(r.Target); t.Deleted && r.End == "" {
		return problem.Conflict("the task's target has been deleted; bring it back with: duly rollback target %s", t.Name)
	}
	r.Version++
	j.changes = append(j.changes, r.Seq, r.Version, j.tx.Now(), actor, c.action, detail)
	if r.Version > keptChanges {
		j.tx.Exec(`DELETE FROM task_changes WHERE task = $1 AND version = $2`, r.Seq, r.Version-keptChanges)
	}
	j.tx.Exec(`
		UPDATE tasks SET target = $2, due_at = $3, expires_after = $4, priority = $5, labels = $6, delivery_id = $7,
			traceparent = $8, version = $9, booking = $10, timed_at = $11, terms = $12 WHERE seq = $1`,
		r.Seq, r.Target, r.DueAt, r.ExpiresAfter, r.Priority, r.labels, r.DeliveryID[:], r.Traceparent, r.Version, r.Booking, r.TimedAt, r.Terms.encode())
	if !bytes.Equal(r.Payload, before.Payload) {
		j.tx.Exec(`UPDATE tasks SET payload = $2 WHERE seq = $1`, r.Seq, r.Payload)
	}
	if r.labels != before.labels || r.DueAt != before.DueAt {
		unindexLabels(j.tx, before)
		j.indexLabels(&r)
	}
	j.remove(before)
	// A booking that has ended did come due: it stays in the ledger beside the one that replaces it.
	if r.Booking == before.Booking {
		j.uncount(before)
	}
	if j.place(&r); !c.byOwner {
		j.report(&r, before.End)
	}
	return nil
}

// wrongState refuses a call that the task's state does not allow, and names the calls that it does.
func (j *Journal) wrongState(r *Record, action string) error {
	remedy := "resend it, or replace it with PUT"
	switch r.State() {
	case wire.Scheduled:
		remedy = "it is still waiting, and can be edited, run now or cancelled"
	case wire.Running:
		remedy = "wait until this attempt has ended, and look again"
	case wire.Cancelled:
		remedy = "replace it with PUT to book it again"
	case wire.Unconfirmed:
		remedy = "find out whether it arrived, and resolve it"
	case wire.Dead, wire.Expired:
		remedy = "retry it, cancel it, or replace it with PUT"
	case wire.Delivered, wire.Skipped, wire.Previewed:
	}
	adviser, advises := j.owners[r.OwnerKind].(Adviser)
	if advises && r.State() != wire.Running && r.State() != wire.Unconfirmed {
		remedy = adviser.Remedy(r).TODO()
	}
	return problem.Conflict("cannot %s the task %s, whose state is %s; %s", action, problem.Quote(r.ID), r.State(), remedy)
}
