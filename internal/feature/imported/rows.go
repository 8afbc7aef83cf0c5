package imported

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// kind is what differs between tasks and reminders. T is the request that a row makes.
type kind[T any] interface {
	records
	name() wire.ImportKind
	id(T) string
	// goesTo names its target, or its policy.
	goesTo(T) string
	// read gives a row its fields, or says why it is refused.
	read(T) (sheetRow[T], error)
	// untouched is a quick test that neither the row nor its record has changed. If it is false, they are compared.
	untouched(row T, stored known) bool
	// baseline gives what a row is compared with: the fields of its record, and the marks of what the sheet last said.
	baseline(row *sheetRow[T], stored known) (present fields, last marks)
	// merge lays the fields that are taken over a record.
	merge(row T, r *record, changes []wire.FieldChange) T
	// afterEnd reports whether a record that has ended takes these changes, and whether they open it again.
	afterEnd(row *sheetRow[T], r *record, changes []wire.FieldChange) (taken, reopens bool)
	// isSameRow reports whether a row still says what it did when its record, now pruned, was made.
	isSameRow(row *sheetRow[T], m *memory) bool
	// preview says what write would do with these steps.
	preview(ctx context.Context, caller task.Caller, steps []*step[T]) (wire.BatchCheck, error)
	write(j *task.Journal, caller task.Caller, steps []*step[T]) error
}

// sheetRow is a row, in the form in which it is compared.
type sheetRow[T any] struct {
	request  T
	fields   fields
	likeness wire.Likeness
	// marks are those of the fields, encoded before any transaction begins.
	marks []byte
	// departed are those of its people who are deleted contacts, as it names them.
	departed []string
	// checked is nil for a reminder.
	checked *task.Checked
}

func newSheetRow[T any](request T, f fields, like wire.Likeness) sheetRow[T] {
	return sheetRow[T]{request: request, fields: f, likeness: like, marks: marksOf(f).encode()}
}

// step is what is to become of one row.
type step[T any] struct {
	// index is the row's in the request.
	index int
	known
	effect wire.Effect
	// request is what the task or the reminder is to be, unless the effect is Unchanged.
	request T
	// checked is the request of a task that is created.
	checked  *task.Checked
	changes  []wire.FieldChange
	departed []string
	// next is what to remember, or nil if that stays as it is.
	next *memory
}

// refusal puts an error under the row's path in the request.
func (s *step[T]) refusal(kind wire.ImportKind, err error) error {
	return problem.Under(rowPath(kind, s.index), err)
}

// rowPath is like tasks[3].
func rowPath(kind wire.ImportKind, index int) string { return fmt.Sprintf("%s[%d]", kind, index) }

// decide fills in a step from its row, and from what is stored under the row's id.
func (s *step[T]) decide(k kind[T], row sheetRow[T], rules wire.ImportRules) {
	switch {
	case s.record != nil:
		s.decideUpdate(k, row, rules)
	case s.memory != nil && k.isSameRow(&row, s.memory):
		s.effect = wire.Unchanged // its record has ended and been pruned, and must not be made again
	default:
		s.known = known{}
		s.effect = wire.Created
		s.request = row.request
		s.checked = row.checked
		s.next = &memory{likeness: row.likeness, marks: row.marks}
	}
}

// decideUpdate is decide for a row that has a record.
func (s *step[T]) decideUpdate(k kind[T], row sheetRow[T], rules wire.ImportRules) {
	present, last := k.baseline(&row, s.known)
	s.changes = compare(row.fields, present, last, rules.Overwrite)
	s.departed = row.departed
	s.next = &memory{createdAt: s.record.createdAt, likeness: row.likeness, marks: nextMarks(row.marks, last, s.changes)}

	takesChanges := true
	reopens := s.dropped()
	if !s.record.open && !reopens {
		takesChanges, reopens = k.afterEnd(&row, s.record, s.changes)
	}
	anyTaken := slices.ContainsFunc(s.changes, isTaken)
	if reopens {
		reopening := wire.FieldChange{Field: "state", Old: s.record.state, New: openState[k.name()], Outcome: wire.FieldTaken}
		s.changes = append(s.changes, reopening)
	}
	if reopens || (anyTaken && takesChanges) {
		s.effect = wire.Updated
		s.request = k.merge(row.request, s.record, s.changes)
		return
	}
	s.effect = wire.Unchanged
	if anyTaken {
		s.leaveEnded(last)
	}
	remembered := s.memory != nil && s.memory.likeness == s.next.likeness && bytes.Equal(s.memory.marks, s.next.marks)
	if remembered {
		s.next = nil
	}
}

// openState is the state of a record that has been opened again.
var openState = map[wire.ImportKind]string{
	wire.ImportOfReminders: string(wire.ReminderOpen),
	wire.ImportOfTasks:     string(wire.Scheduled),
}

// leaveEnded takes nothing, and keeps the old marks, so that the changes are still taken if the record is opened again.
func (s *step[T]) leaveEnded(last marks) {
	for i, change := range s.changes {
		if isTaken(change) {
			s.changes[i].Outcome = wire.FieldEnded
		}
	}
	s.next.marks = last.encode()
}

// idsOf refuses a request whose rows cannot be told apart.
func idsOf[T any](k kind[T], rows []T) ([]string, error) {
	if rows == nil {
		return nil, problem.Field(string(k.name()), "is required; give a list of rows")
	}
	if err := checkCount(string(k.name()), len(rows)); err != nil {
		return nil, err
	}
	ids := make([]string, len(rows))
	seen := make(map[string]bool, len(rows))
	for i, row := range rows {
		id := k.id(row)
		if id == "" || seen[id] {
			return nil, problem.Field(rowPath(k.name(), i)+".id", "is empty, or in the request twice; give each row its own")
		}
		ids[i] = id
		seen[id] = true
	}
	return ids, nil
}
