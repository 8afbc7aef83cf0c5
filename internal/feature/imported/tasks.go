package imported

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/likeness"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// CheckTasks says what StoreTasks would do with each row.
func (s *Service) CheckTasks(
	ctx context.Context, caller task.Caller, rules wire.ImportRules, rows []wire.NewTask,
) (wire.ImportCheck, error) {
	return checkRows(ctx, s.DB, tasks{s}, caller, rules, rows)
}

// StoreTasks stores rows of an import, all or none.
func (s *Service) StoreTasks(
	ctx context.Context, caller task.Caller, name string, rules wire.ImportRules, rows []wire.NewTask,
) (wire.ImportResult, error) {
	return storeRows(ctx, s, storeRequest[wire.NewTask]{kind: tasks{s}, caller: caller, name: name, rules: rules}, rows)
}

// tasks implements kind for sheets of tasks.
type tasks struct{ *Service }

func (tasks) name() wire.ImportKind        { return wire.ImportOfTasks }
func (tasks) id(t wire.NewTask) string     { return t.ID }
func (tasks) goesTo(t wire.NewTask) string { return t.Target }

// taskFields takes a request in the form that Checked.AsStored gives.
func taskFields(t wire.NewTask) fields {
	f := fields{"target": t.Target, "at": string(t.At), "expires_after": string(t.ExpiresAfter)}
	if t.Priority != wire.Normal {
		f["priority"] = string(t.Priority)
	}
	if t.After != "" {
		f["at"] = "+" + string(t.After)
	} else if p := t.AfterParameter; p.Name != "" {
		f["at"] = strings.TrimSuffix("+"+p.Name+":"+p.Key, ":")
	}
	if len(t.Labels) > 0 {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(t.Labels)) {
			pairs = append(pairs, key+":"+t.Labels[key])
		}
		f["labels"] = strings.Join(pairs, ", ")
	}
	f.addJSON("payload", t.Payload)
	return f
}

func (k tasks) read(given wire.NewTask) (sheetRow[wire.NewTask], error) {
	checked, err := k.Tasks.Check(given)
	if err != nil {
		return sheetRow[wire.NewTask]{}, err
	}
	t, dueAt := checked.AsStored(given)
	row := newSheetRow(given, taskFields(t), likeness.OfTask(given, dueAt))
	row.checked = checked
	return row, nil
}

func (k tasks) find(tx *store.Tx, j *task.Journal, namespace string, ids []string) (map[string]*record, error) {
	found, err := k.Tasks.Find(tx, j, namespace, ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]*record, len(found))
	for _, t := range found {
		one := &record{
			state:     string(t.State()),
			open:      t.State() == wire.Scheduled && t.Owner == 0,
			dueAt:     t.DueAt,
			createdAt: t.CreatedAt,
			likeness:  likeness.OfTask(t.Request, t.DueAt),
			task:      t,
		}
		if t.End == wire.Cancelled {
			one.cancelledAt = t.FinishedAt
		}
		byID[t.ID] = one
	}
	return byID, nil
}

// presumedMarks are known only for a task that no caller has changed.
func (tasks) presumedMarks(r *record) marks {
	if r.task.Version > 1 {
		return marks{{everyField, unknownMark}}
	}
	return marksOf(taskFields(r.task.Request))
}

func (k tasks) untouched(row wire.NewTask, stored known) bool {
	if stored.memory == nil || stored.record == nil {
		return false
	}
	t := stored.record.task
	return t.Version == 1 && k.Tasks.MadeBy(t, row)
}

func (k tasks) baseline(row *sheetRow[wire.NewTask], stored known) (present fields, last marks) {
	t := stored.record.task
	present = taskFields(t.Request)
	if row.request.After != "" {
		// A delay is compared with the one that the task was last given.
		delay := time.Duration(max(t.DueAt-t.TimedAt-1, 0)) * time.Millisecond
		present["at"] = "+" + string(wire.DurationOf(delay))
	}
	switch {
	case stored.memory != nil:
		last = decodeMarks(stored.memory.marks)
	case k.Tasks.MadeBy(t, row.request):
		last = marksOf(row.fields)
	case t.Version == 1:
		last = marksOf(present)
	default:
		last = k.presumedMarks(stored.record)
	}
	// Nothing records what a parameter's delay was. So a row that names the same parameter as before counts as unchanged.
	if row.request.AfterParameter.Name != "" && last.of("at") == likeness.Hash(row.fields["at"]) {
		present["at"] = row.fields["at"]
	}
	return present, last
}

func (tasks) merge(row wire.NewTask, r *record, changes []wire.FieldChange) wire.NewTask {
	merged := r.task.Request
	if takes(changes, "at") { // that one field stands for all the ways to give a time
		merged.At = row.At
		merged.After = row.After
		merged.AfterParameter = row.AfterParameter
		merged.Zone = row.Zone
	}
	take(changes, "target", &merged.Target, row.Target)
	take(changes, "labels", &merged.Labels, row.Labels)
	take(changes, "priority", &merged.Priority, row.Priority)
	take(changes, "expires_after", &merged.ExpiresAfter, row.ExpiresAfter)
	merged.Payload = mergeJSON("payload", merged.Payload, row.Payload, changes)
	return merged
}

// afterEnd takes nothing: a sheet does not send again what has been sent, or withdrawn.
func (tasks) afterEnd(*sheetRow[wire.NewTask], *record, []wire.FieldChange) (taken, reopens bool) {
	return false, false
}

func (tasks) isSameRow(row *sheetRow[wire.NewTask], m *memory) bool {
	return row.likeness == m.likeness || bytes.Equal(row.marks, m.marks)
}

func (k tasks) preview(ctx context.Context, caller task.Caller, steps []*step[wire.NewTask]) (wire.BatchCheck, error) {
	requests := make([]wire.NewTask, len(steps))
	for i, s := range steps {
		requests[i] = s.request
		if s.record != nil || task.CheckCallersID(s.request.ID) == nil {
			requests[i].ID = "" // what there is under it has been looked up already
		}
	}
	return k.Tasks.CheckBatch(ctx, caller, wire.TaskBatch{Tasks: requests})
}

func (k tasks) write(j *task.Journal, caller task.Caller, steps []*step[wire.NewTask]) error {
	bookings := make([]task.Booking, len(steps))
	for i, s := range steps {
		if s.record == nil {
			bookings[i].Checked = s.checked
			continue
		}
		merged, err := k.Tasks.Check(s.request)
		if err != nil {
			return s.refusal(k.name(), err)
		}
		bookings[i] = task.Booking{Checked: merged, Over: s.record.task}
	}
	if err := k.Tasks.Book(j, caller, bookings); err != nil {
		return err
	}
	for i, booking := range bookings {
		if booking.Err != nil {
			return steps[i].refusal(k.name(), booking.Err)
		}
	}
	return nil
}

func (k tasks) cancel(j *task.Journal, caller task.Caller, byID map[string]*record) error {
	found := make([]*task.Stored, 0, len(byID))
	for _, r := range byID {
		found = append(found, r.task)
	}
	slices.SortFunc(found, func(a, b *task.Stored) int { return cmp.Compare(a.Seq, b.Seq) })
	if err := j.CancelStored(caller, found); err != nil {
		return err
	}
	return j.Write()
}
