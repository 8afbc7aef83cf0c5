package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// What a scan with readers has found, and all that quotes it, is for operators and admins.
// Every route's request and reply pass through here by their types, so a new route for tasks or reminders is covered too.

func (c *call) may(right wire.Right) bool { return c.identity.May(right, c.Namespace) == nil }

// checkReaders refuses a scan's findings to a caller who may not see them.
func (a *api) checkReaders(c *call) error {
	if c.may(wire.RightOperate) {
		return nil
	}
	restricted, err := a.Scans.IsRestricted(c.ctx, c.Namespace, c.name)
	if restricted {
		return problem.New(http.StatusForbidden, "the scan %s has readers, so its findings need the role %s",
			problem.Quote(c.name), auth.RolesWith(wire.RightOperate))
	}
	return err
}

// refuseRestricted keeps a caller from rewriting what they may not read, which could send it elsewhere, and from comparing with it.
func (a *api) refuseRestricted(c *call, op *operation, body any) error {
	// Making a task changes none that exists, and must stay quick.
	if op.ID == wire.OpCreateTask.ID || op.ID == wire.OpCreateTasks.ID || c.may(wire.RightOperate) {
		return nil
	}
	switch body := body.(type) {
	case *wire.NewTask, *wire.TaskEdit:
		return a.refuseRestrictedTasks(c, []string{c.name})
	case *wire.TaskBatch:
		return a.refuseRestrictedTasks(c, idsOf(body.Tasks, func(t wire.NewTask) string { return t.ID }))
	case *wire.NewReminder:
		return a.refuseRestrictedReminders(c, []string{c.name})
	case *wire.ReminderBatch:
		return a.refuseRestrictedReminders(c, idsOf(body.Reminders, func(r wire.NewReminder) string { return r.ID }))
	}
	return nil
}

func (a *api) refuseRestrictedTasks(c *call, ids []string) error {
	id, err := firstRestricted(c, a.Scans.RestrictedTasks, ids)
	if id == "" {
		return err
	}
	return problem.New(http.StatusForbidden, "the task %s comes from a scan that has readers; this needs the role %s",
		problem.Quote(id), auth.RolesWith(wire.RightOperate))
}

func (a *api) refuseRestrictedReminders(c *call, ids []string) error {
	id, err := firstRestricted(c, a.Scans.RestrictedReminders, ids)
	if id == "" {
		return err
	}
	return problem.New(http.StatusForbidden, "the reminder %s comes from a scan that has readers; this needs the role %s",
		problem.Quote(id), auth.RolesWith(wire.RightOperate))
}

// restrictedFinder says which of some tasks, or of some reminders, come from a scan that has readers.
type restrictedFinder func(ctx context.Context, namespace string, ids []string) (map[string]bool, error)

// firstRestricted returns "" if none is restricted. It leaves malformed ids for the route to refuse.
func firstRestricted(c *call, find restrictedFinder, ids []string) (string, error) {
	ids = slices.DeleteFunc(ids, func(id string) bool { return task.CheckID(id) != nil })
	restricted, err := find(c.ctx, c.Namespace, ids)
	if err != nil {
		return "", err
	}
	for _, id := range ids {
		if restricted[id] {
			return id, nil
		}
	}
	return "", nil
}

func idsOf[T any](items []T, id func(T) string) []string {
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = id(item)
	}
	return ids
}

// withhold takes out of a reply, which is a pointer, the text that its caller may not read.
func (a *api) withhold(c *call, query, body, reply any) error {
	if c.status == http.StatusCreated || c.may(wire.RightOperate) {
		return nil
	}
	switch reply := reply.(type) {
	case *wire.Task:
		one := []wire.Task{*reply}
		defer func() { *reply = one[0] }()
		return a.withholdTasks(c, one)
	case *wire.Reminder:
		one := []wire.Reminder{*reply}
		defer func() { *reply = one[0] }()
		return a.withholdReminders(c, one)
	case *wire.List[wire.Reminder]:
		return a.withholdReminders(c, reply.Items)
	case *wire.List[wire.Task]:
		err := a.withholdTasks(c, reply.Items)
		if filter, _ := query.(wire.TasksQuery); len(filter.Label) > 0 { // a match would tell what the label says
			reply.Items = slices.DeleteFunc(reply.Items, func(t wire.Task) bool { return t.Restricted })
		}
		return err
	case *wire.List[wire.ImportedRow]:
		find := a.Scans.RestrictedTasks
		if search, _ := body.(wire.RowSearch); search.Kind == wire.ImportOfReminders {
			find = a.Scans.RestrictedReminders
		}
		restricted, err := find(c.ctx, c.Namespace, idsOf(reply.Items, func(row wire.ImportedRow) string { return row.ID }))
		reply.Items = slices.DeleteFunc(reply.Items, func(row wire.ImportedRow) bool { return restricted[row.ID] })
		return err
	}
	return nil
}

func (a *api) withholdTasks(c *call, tasks []wire.Task) error {
	restricted, err := a.Scans.RestrictedTasks(c.ctx, c.Namespace, idsOf(tasks, func(t wire.Task) string { return t.ID }))
	for i := range tasks {
		if scan.IsRestrictedOrGone(restricted, tasks[i].ID) {
			blankTask(&tasks[i])
		}
	}
	return err
}

// blankTask takes out each code with its words, since a code says much of what they do.
func blankTask(t *wire.Task) {
	t.Restricted = true
	t.Payload = nil
	t.Result = nil
	t.Labels = nil
	t.Reason = ""
	t.ReasonCode = ""
	for i := range t.Attempts {
		t.Attempts[i].Detail = ""
		t.Attempts[i].DetailCode = ""
		t.Attempts[i].Output = ""
	}
	for i := range t.Changes {
		t.Changes[i].Detail = ""
		t.Changes[i].DetailCode = ""
	}
}

func (a *api) withholdReminders(c *call, reminders []wire.Reminder) error {
	restricted, err := a.Scans.RestrictedReminders(c.ctx, c.Namespace, idsOf(reminders, func(r wire.Reminder) string { return r.ID }))
	for i := range reminders {
		if restricted[reminders[i].ID] {
			blankReminder(&reminders[i])
		}
	}
	return err
}

func blankReminder(r *wire.Reminder) {
	r.Restricted = true
	r.Title = r.ID
	r.URL = ""
	r.Data = nil
	for _, steps := range [][]wire.ReminderStep{r.Steps, r.EarlierSteps} {
		for i := range steps {
			steps[i].Reason = ""
			steps[i].ReasonCode = ""
		}
	}
}

// showMessages gives links and restricted text to an application that shows a person their own inbox. It is a producer, and does not peek.
func (a *api) showMessages(c *call, query wire.InboxQuery, messages []wire.InboxMessage) error {
	forTheirOwner := !query.Peek
	err := a.Reminders.ShowLinks(c.ctx, c.Namespace, messages, func(string) bool { return forTheirOwner })
	if err != nil || forTheirOwner || c.may(wire.RightOperate) {
		return err
	}
	restricted, err := a.Scans.RestrictedTasks(c.ctx, c.Namespace, idsOf(messages, func(m wire.InboxMessage) string { return m.Task }))
	for i := range messages {
		if m := &messages[i]; scan.IsRestrictedOrGone(restricted, m.Task) {
			m.Restricted = true
			m.Title = cmp.Or(m.Reminder, m.Task)
			m.Body = ""
			m.Link = ""
			m.URL = ""
		}
	}
	return err
}
