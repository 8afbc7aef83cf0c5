package task

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ErrUnchanged is how a change says that the task is already as the caller wants it.
//
// English only: it is never shown, since the call then succeeds.
var ErrUnchanged = errors.New("nothing to change")

// keptChanges bounds the history of a task that is put off again and again, as a dead man's switch is.
const keptChanges = 100

// These name the calls in a task's history and in the audit log, so they are stored.
const (
	actionCancel  = "cancel"
	actionEdit    = "edit"
	actionReplace = "replace"
	actionReplay  = "replay"
	actionResend  = "resend"
	actionResolve = "resolve"
	actionRetry   = "retry"
	actionRun     = "run"
)

// Call is a caller's request to change one task.
type Call struct {
	Caller
	ID string
	// IfVersion, unless 0, is the version that the task must have.
	IfVersion int64
}

// change is what one kind of call does to a task.
type change struct {
	action string
	// apply edits a copy of the task, and returns a note for its history.
	apply func(j *Journal, r *Record) (detail i18n.Text, err error)
	// evenClaimed lets it take a task away from the node that has claimed it.
	evenClaimed bool
	// byOwner says that the task's owner is making the change, and so need not be told.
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
	r, err := j.lockForCall(call, c.evenClaimed)
	if err != nil {
		return wire.Task{}, err
	}
	if call.IfVersion != 0 && call.IfVersion != r.Version {
		return wire.Task{}, problem.New(http.StatusPreconditionFailed,
			"the task is at version %d, not %d as If-Match says; read it again, and redo your change", r.Version, call.IfVersion)
	}
	if err := j.revise(r, call.Signature(), c); err != nil && !errors.Is(err, ErrUnchanged) {
		return wire.Task{}, err
	}
	if err := j.Write(); err != nil {
		return wire.Task{}, err
	}
	return j.view().showByID(call.Namespace, call.ID)
}

// lockForCall locks the task that a call names. One outside the caller's scope is not found.
func (j *Journal) lockForCall(call Call, evenClaimed bool) (*Record, error) {
	seqs, err := seqsOf(j.tx, call.Namespace, call.ID)
	if err != nil {
		return nil, err
	}
	if !evenClaimed && strings.HasPrefix(call.ID, DerivedPrefix) {
		if err := j.lockOwners(seqs); err != nil {
			return nil, err
		}
	}
	records, err := j.lock(withData, seqs, evenClaimed)
	if err != nil {
		return nil, err
	}
	if len(records) == 0 || !records[0].Within(call.Scope) {
		return nil, notFound(call.ID)
	}
	return records[0], nil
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
	j.recordChange(&r, actor, c.action, detail)
	j.updateTask(before, &r)
	j.remove(before)
	// An earlier booking did come due, so it stays in the ledger beside the one that replaces it.
	if r.Booking == before.Booking {
		j.uncount(before)
	}
	j.place(&r)
	if !c.byOwner {
		j.addEvent(&r, before.End)
	}
	return nil
}

func (j *Journal) recordChange(r *Record, actor, action string, detail i18n.Text) {
	j.changes = append(j.changes, r.Seq, r.Version, j.tx.Now(), actor, action, detail.Stored())
	if r.Version > keptChanges {
		j.tx.Exec(`DELETE FROM task_changes WHERE task = $1 AND version = $2`, r.Seq, r.Version-keptChanges)
	}
}

// updateTask writes the task's own row and its labels. The payload may be large, so it is written only if it has changed.
func (j *Journal) updateTask(before, r *Record) {
	j.tx.Exec(`
		UPDATE tasks SET
			target = $2, due_at = $3, expires_after = $4, priority = $5, labels = $6, delivery_id = $7,
			traceparent = $8, version = $9, booking = $10, timed_at = $11, terms = $12
		WHERE seq = $1`,
		r.Seq,
		r.Target, r.DueAt, r.ExpiresAfter, r.Priority, r.labels, r.DeliveryID[:],
		r.Traceparent, r.Version, r.Booking, r.TimedAt, r.Terms.encode())
	if !bytes.Equal(r.Payload, before.Payload) {
		j.tx.Exec(`UPDATE tasks SET payload = $2 WHERE seq = $1`, r.Seq, r.Payload)
	}
	if r.labels != before.labels || r.DueAt != before.DueAt {
		unindexLabels(j.tx, before)
		j.indexLabels(r)
	}
}

// wrongState refuses a call that the task's state does not allow, and names the calls that it does allow.
func (j *Journal) wrongState(r *Record, call i18n.Text) error {
	return problem.Conflict("cannot %s the task %s, whose state is %s; %s", call, problem.Quote(r.ID), i18n.Value(r.State()), j.remedy(r))
}

func (j *Journal) remedy(r *Record) i18n.Text {
	adviser, hasAdviser := j.owners[r.OwnerKind].(Adviser)
	switch state := r.State(); {
	case state == wire.Running:
		return i18n.Say("wait until this attempt has ended, and look again")
	case state == wire.Unconfirmed:
		return i18n.Say("find out whether it arrived, and resolve it")
	case hasAdviser:
		return adviser.Remedy(r)
	case state == wire.Scheduled:
		return i18n.Say("it is still waiting, and can be edited, run now or cancelled")
	case state == wire.Cancelled:
		return i18n.Say("replace it with PUT to book it again")
	case r.deadOrExpired():
		return i18n.Say("retry it, cancel it, or replace it with PUT")
	}
	return i18n.Say("resend it, or replace it with PUT")
}
