package task

import (
	"bytes"
	"context"
	"net/http"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Replace makes a task, or books a waiting or finished one again.
func (s *Service) Replace(ctx context.Context, call Call, task wire.NewTask) (reply wire.Task, created bool, err error) {
	if task.ID != "" && task.ID != call.ID {
		return wire.Task{}, false, problem.Field("id", "differs from the id in the path; leave it out")
	}
	if err := s.checkReplacement(ctx, call); err != nil {
		return wire.Task{}, false, err
	}
	task.ID = call.ID
	request, err := call.checkRequest(task, s.db.Now())
	if err != nil {
		return wire.Task{}, false, err
	}
	c := newCreation(call.Caller, request)
	err = s.db.Write(ctx, func(tx *store.Tx) (err error) {
		reply, err = s.createOrRebook(tx, call, c)
		return err
	})
	return reply, c.created, err
}

func (s *Service) createOrRebook(tx *store.Tx, call Call, c *creation) (wire.Task, error) {
	j, err := s.Begin(tx)
	if err != nil {
		return wire.Task{}, err
	}
	if _, err := liveTarget(j.targets, call.Namespace, c.targetName); err != nil {
		return wire.Task{}, err
	}
	creations := []*creation{c}
	if err := s.resolveTimes(tx, creations); err != nil {
		return wire.Task{}, err
	}
	if c.timeErr != nil {
		return wire.Task{}, c.timeErr
	}
	if err := j.create(creations); err != nil {
		return wire.Task{}, err
	}
	switch {
	case c.outOfScope:
		return wire.Task{}, c.refusal
	case !c.created:
		return j.reviseOne(call, replacement(c.record))
	case call.IfVersion != 0:
		return wire.Task{}, problem.New(http.StatusPreconditionFailed, "there is no such task; leave out If-Match to make it")
	}
	return s.Reply(&c.record, c.targetName), j.Write()
}

// replacement is the change that gives a task the content of wanted. A task that has ended gets a new booking.
func replacement(wanted Record) change {
	return change{action: actionReplace, apply: func(j *Journal, r *Record) (i18n.Text, error) {
		r.keepWallTime(&wanted)
		state := r.State()
		detail := r.differences(&wanted.content)
		switch {
		case detail.IsZero() && state != wire.Cancelled:
			// A caller who missed the reply can repeat the request without causing a second delivery.
			return i18n.Text{}, ErrUnchanged
		case state == wire.Running:
			return i18n.Text{}, j.wrongState(r, i18n.Say("call|replace"))
		case state == wire.Scheduled:
			r.edit(wanted.content, j.tx.Now())
		default:
			r.content = wanted.content
			r.DeliveryID = wanted.DeliveryID
			r.Booking++
			r.TimedAt = j.tx.Now()
			r.open(r.DueAt)
			detail = i18n.Join("%s; %s", i18n.Say("task|it was %s", i18n.Value(state)), detail)
		}
		r.Traceparent = wanted.Traceparent
		return detail, nil
	}}
}

// Edit changes a scheduled task.
func (s *Service) Edit(ctx context.Context, call Call, given wire.TaskEdit) (wire.Task, error) {
	scopeErr := call.Scope.Check(wire.KindTarget, given.Target)
	edit, editErr := checkEdit(given, s.db.Now())
	if err := problem.Join(scopeErr, editErr); err != nil {
		return wire.Task{}, err
	}
	return s.revise(ctx, call, change{action: actionEdit, apply: edit.apply})
}

// checkedEdit is a caller's edit, and what its fields have been read as.
type checkedEdit struct {
	given        wire.TaskEdit
	hasTime      bool
	when         when
	labels       string
	priority     int64
	expiresAfter int64
}

func checkEdit(given wire.TaskEdit, now int64) (*checkedEdit, error) {
	e := &checkedEdit{given: given, hasTime: given.At != "" || given.After != "" || given.Zone != ""}
	hasContent := given.Target != "" || given.Payload != nil || given.Labels != nil || given.Priority != "" || given.ExpiresAfter != ""
	if !e.hasTime && !hasContent {
		return nil, problem.New(http.StatusUnprocessableEntity,
			"the edit is empty; give at, after, payload, labels, priority, expires_after or target")
	}
	var timeErr, labelsErr, priorityErr, expiryErr error
	payloadErr := CheckJSON("payload", given.Payload)
	if e.hasTime {
		e.when, timeErr = checkWhen(given.At, given.After, given.Zone, now)
	}
	e.labels, labelsErr = encodeLabels(given.Labels)
	e.priority, priorityErr = checkPriority(given.Priority)
	e.expiresAfter, expiryErr = checkExpiry(given.ExpiresAfter)
	return e, problem.Join(payloadErr, timeErr, labelsErr, priorityErr, expiryErr)
}

func (e *checkedEdit) apply(j *Journal, r *Record) (i18n.Text, error) {
	wanted := e.overlay(r.content, j.tx.Now())
	if err := j.owners.checkEdit(r, wanted.Payload); err != nil {
		return i18n.Text{}, err
	}
	if e.given.Target != "" {
		t, err := liveTarget(j.targets, r.Namespace, e.given.Target)
		if err != nil {
			return i18n.Text{}, err
		}
		wanted.Target = t.ID
	}
	if r.State() != wire.Scheduled {
		return i18n.Text{}, j.wrongState(r, i18n.Say("call|edit"))
	}
	differences := r.differences(&wanted)
	if differences.IsZero() {
		return i18n.Text{}, ErrUnchanged
	}
	// A run whose payload could not be made now has one.
	if e.given.Payload != nil && r.Terms != nil && !r.Terms.Fault.IsZero() {
		r.Terms = r.Terms.clone()
		r.Terms.Fault = i18n.Text{}
	}
	r.edit(wanted, j.tx.Now())
	return differences, nil
}

// overlay returns a task's content with all of the edit applied, except for its target.
func (e *checkedEdit) overlay(c content, now int64) content {
	if e.hasTime {
		c.DueAt = e.when.resolve(now)
	}
	if e.given.Payload != nil {
		c.Payload = e.given.Payload
	}
	if e.given.Labels != nil {
		c.labels = e.labels
	}
	if e.given.Priority != "" {
		c.Priority = e.priority
	}
	if e.given.ExpiresAfter != "" {
		c.ExpiresAfter = e.expiresAfter
	}
	return c
}

// edit gives a scheduled task new content.
func (r *Record) edit(wanted content, now int64) {
	before := r.content
	r.content = wanted
	if r.DueAt != before.DueAt {
		r.TimedAt = now
		r.scheduleAt(r.DueAt)
	} else if r.ExpiresAfter != before.ExpiresAfter {
		r.expireFrom(r.DueAt)
	}
	// A receiver that had seen the old id would drop the new content as a repeat.
	if r.Attempts > 0 && (r.Target != before.Target || !bytes.Equal(r.Payload, before.Payload)) {
		r.DeliveryID = newDeliveryID()
		r.Tries = 0
		r.Unknown = false
	}
}

// differences says what wanted would change. It is empty if that is nothing.
func (c *content) differences(wanted *content) i18n.Text {
	var notes []i18n.Text
	if c.DueAt != wanted.DueAt {
		notes = append(notes, i18n.Say("moved from %s to %s", wire.UnixMilli(c.DueAt), wire.UnixMilli(wanted.DueAt)))
	}
	if c.Target != wanted.Target {
		notes = append(notes, i18n.Say("new target"))
	}
	if !bytes.Equal(c.Payload, wanted.Payload) {
		notes = append(notes, i18n.Say("new payload"))
	}
	if c.labels != wanted.labels {
		notes = append(notes, i18n.Say("new labels"))
	}
	if c.Priority != wanted.Priority {
		notes = append(notes, i18n.Say("task|priority %s", i18n.Value(priorities[wanted.Priority])))
	}
	if c.ExpiresAfter != wanted.ExpiresAfter {
		notes = append(notes, i18n.Say("new expiry"))
	}
	return i18n.Join("%s; %s", notes...)
}
