package console

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

type taskForm struct {
	// ID is empty for a new task.
	ID         string
	Digest     bool
	Edited     []string
	Targets    []string
	Priorities []wire.Priority
}

// editedFields are those that an edit may change. The form keeps each one's first value, under its name after "was_".
var editedFields = []string{"target", "at", "payload", "labels", "priority", "expires_after"}

func (v *visit) showTaskForm(title string, task wire.Task) error {
	if !v.May("produce") {
		return v.notAllowed()
	}
	return v.show("task-form", title, taskForm{
		ID: task.ID, Digest: task.Digest, Edited: editedFields,
		Targets: v.names(wire.KindTarget), Priorities: []wire.Priority{wire.Normal, wire.High, wire.Low},
	})
}

func showNewTask(v *visit) error {
	v.suggest("at", "1m")
	return v.showTaskForm(v.T("New task"), wire.Task{})
}

func createTask(v *visit) error {
	e, err := v.readTask()
	var task wire.Task
	if err == nil {
		task, err = v.api.CreateTask(v.ctx, wire.NewTask{
			ID: v.Value("id"), Target: e.Target, At: e.At, After: e.After, Zone: e.Zone, Payload: e.Payload,
			Labels: e.Labels, Priority: e.Priority, ExpiresAfter: e.ExpiresAfter,
		})
	}
	if v.refused(err) {
		return showNewTask(v)
	}
	return v.done(err, v.Link("task", "id", task.ID), v.T("The task is made."))
}

// readTask takes a delay or a time in the one field.
func (v *visit) readTask() (e wire.TaskEdit, err error) {
	e = wire.TaskEdit{
		Target: v.Value("target"), Priority: wire.Priority(v.Value("priority")),
		ExpiresAfter: wire.Duration(v.Value("expires_after")), Labels: map[string]string{},
	}
	e.After, e.At, e.Zone = v.delayOrTime("at")
	if payload := v.text("payload"); payload != "" {
		e.Payload = json.RawMessage(payload)
		if _, fault := editor.Compact(payload); fault != nil {
			err = problem.Field("payload", "is not JSON: %s", fault)
		}
	}
	for line := range strings.Lines(v.text("labels")) {
		if key, value, paired := strings.Cut(strings.TrimSpace(line), ":"); paired {
			e.Labels[strings.TrimSpace(key)] = strings.TrimSpace(value)
		} else if key != "" {
			err = problem.Join(err, problem.Field("labels", "%s has no colon; write key:value", problem.Quote(key)))
		}
	}
	return e, err
}

// taskFields are the form's fields for a task as it stands.
func (v *visit) taskFields(t wire.Task) map[string]string {
	var labels strings.Builder
	for _, key := range slices.Sorted(maps.Keys(t.Labels)) {
		labels.WriteString(key + ":" + t.Labels[key] + "\n")
	}
	if t.Digest { // its form has no such field
		t.Payload = nil
	}
	return map[string]string{
		"target": t.Target, "at": v.Wall(t.DueAt), "payload": editor.PlainLines(string(t.Payload)),
		"labels":   strings.TrimSpace(labels.String()),
		"priority": string(t.Priority), "expires_after": string(t.ExpiresAfter), "version": strconv.FormatInt(t.Version, 10),
	}
}

func showTaskEdit(v *visit) error {
	task, err := v.api.Task(v.ctx, v.query("id"))
	if err != nil {
		return v.orMissing(err)
	}
	if task.Step != nil {
		return v.refuseStepEdit(task.Step)
	}
	for name, value := range v.taskFields(task) {
		v.suggest(name, value)
		v.suggest("was_"+name, value)
	}
	return v.showTaskForm(v.T("Edit the task"), task)
}

// refuseStepEdit leads to the reminder, which is what a step follows.
func (v *visit) refuseStepEdit(step *wire.StepFacts) error {
	refusal := problem.Conflict("A step follows its reminder, and cannot be edited. Change or snooze the reminder instead.")
	return v.done(refusal, v.Link("reminder", "id", step.Reminder), "")
}

// editTask sends only what was changed, since a form cannot hold a time's milliseconds or a payload's exact bytes.
func editTask(v *visit) error {
	task, err := v.api.Task(v.ctx, v.query("id"))
	if err != nil {
		return v.orMissing(err)
	}
	if task.Step != nil {
		return v.refuseStepEdit(task.Step)
	}
	e, err := v.readTask()
	for name, value := range v.taskFields(task) {
		v.suggest("was_"+name, value)
	}
	v.dropUnchanged(&e)
	for _, name := range []string{"payload", "expires_after"} {
		if v.Value(name) == "" && v.Value("was_"+name) != "" {
			err = problem.Join(err, problem.Field(name, "cannot be taken away by an edit; give another value"))
		}
	}
	if err == nil {
		_, err = v.api.EditTask(v.ctx, task.ID, e, client.IfMatch(v.version()))
	}
	if statusOf(err) == http.StatusPreconditionFailed { // saving again lays only the visitor's own changes over the other's
		v.form.Set("version", strconv.FormatInt(task.Version, 10))
	}
	if v.refused(err) {
		return v.showTaskForm(v.T("Edit the task"), task)
	}
	return v.done(err, v.Link("task", "id", task.ID), v.T("Saved."))
}

// dropUnchanged takes out of an edit the fields that still have their first values.
func (v *visit) dropUnchanged(e *wire.TaskEdit) {
	isUnchanged := func(name string) bool { return v.text(name) == v.text("was_"+name) }
	if isUnchanged("at") {
		e.At = ""
		e.After = ""
		e.Zone = ""
	}
	if isUnchanged("payload") {
		e.Payload = nil
	}
	if isUnchanged("labels") {
		e.Labels = nil
	}
	if isUnchanged("target") {
		e.Target = ""
	}
	if isUnchanged("priority") {
		e.Priority = ""
	}
	if isUnchanged("expires_after") {
		e.ExpiresAfter = ""
	}
}
