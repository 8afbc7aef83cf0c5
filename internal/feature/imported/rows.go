package imported

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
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
	read(T) (reading[T], error)
	// untouched tells, more quickly than a comparison, of many rows that neither side has changed.
	untouched(row T, k known) bool
	// against gives the fields of a record and the marks to compare by, where those depend on the row.
	against(row *reading[T], k known) (present fields, last marks)
	// merge lays the fields that are taken over a record.
	merge(row T, r *record, changes []wire.FieldChange) T
	// afterEnd reports whether a record that has ended takes these changes, and whether they open it again.
	afterEnd(row *reading[T], r *record, changes []wire.FieldChange) (taken, reopens bool)
	// repeats reports whether a row still says what it did when its record, now pruned, was made.
	repeats(row *reading[T], m *memory) bool
	// foresee checks the steps that write something.
	foresee(ctx context.Context, caller task.Caller, steps []*step[T]) (wire.BatchCheck, error)
	write(j *task.Journal, caller task.Caller, steps []*step[T]) error
}

// reading is a row, in the form in which it is compared.
type reading[T any] struct {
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

func newReading[T any](request T, f fields, like wire.Likeness) reading[T] {
	return reading[T]{request: request, fields: f, likeness: like, marks: marksOf(f).encode()}
}

// step is what is to become of one row.
type step[T any] struct {
	// place is where it stands in the request.
	place int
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

func (s *step[T]) refusal(kind wire.ImportKind, err error) error {
	return problem.Under(fmt.Sprintf("%s[%d]", kind, s.place), err)
}

// decide fills in a step from its row, and from what there is under the row's id.
func decide[T any](of kind[T], s *step[T], row reading[T], rules wire.ImportRules) {
	s.effect = wire.Unchanged
	if s.record == nil {
		if s.memory == nil || !of.repeats(&row, s.memory) {
			s.known, s.effect, s.request = known{}, wire.Created, row.request
			s.checked = row.checked
			s.next = &memory{likeness: row.likeness, marks: row.marks}
		}
		return
	}
	present, last := of.against(&row, s.known)
	changes := compare(row.fields, present, last, rules.Overwrite)
	s.changes, s.departed = changes, row.departed
	s.next = &memory{createdAt: s.record.createdAt, likeness: row.likeness, marks: nextMarks(row.marks, last, changes)}
	taken, reopens := true, s.dropped()
	if !s.record.open && !reopens {
		taken, reopens = of.afterEnd(&row, s.record, changes)
	}
	switch {
	case reopens:
		s.effect = wire.Updated
		s.changes = append(s.changes, wire.FieldChange{Field: "state", Old: s.record.state, New: openState[of.name()], Outcome: wire.FieldTaken})
	case !slices.ContainsFunc(changes, isTaken):
	case taken:
		s.effect = wire.Updated
	default:
		s.leaveEnded(last)
	}
	if s.effect == wire.Updated {
		s.request = of.merge(row.request, s.record, s.changes)
	} else if m := s.memory; m != nil && m.likeness == s.next.likeness && bytes.Equal(m.marks, s.next.marks) {
		s.next = nil
	}
}

var openState = map[wire.ImportKind]string{wire.ImportOfReminders: string(wire.ReminderOpen), wire.ImportOfTasks: string(wire.Scheduled)}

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
func idsOf[T any](of kind[T], rows []T) ([]string, error) {
	if rows == nil {
		return nil, problem.Field(string(of.name()), "is required; give a list of rows")
	}
	if err := checkCount(string(of.name()), len(rows)); err != nil {
		return nil, err
	}
	ids, seen := make([]string, len(rows)), make(map[string]bool, len(rows))
	for i, row := range rows {
		ids[i] = of.id(row)
		if ids[i] == "" || seen[ids[i]] {
			return nil, problem.Field(fmt.Sprintf("%s[%d].id", of.name(), i), "is empty, or in the request twice; give each row its own")
		}
		seen[ids[i]] = true
	}
	return ids, nil
}

// checkRows says what storeRows would do with each row. It only reads.
func checkRows[T any](ctx context.Context, db *store.DB, of kind[T], caller task.Caller, rules wire.ImportRules, rows []T) (wire.ImportCheck, error) {
	ids, err := idsOf(of, rows)
	if err != nil {
		return wire.ImportCheck{}, err
	}
	in := realm{caller.Namespace, caller.Scope, of.name()}
	var byID map[string]known
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		byID, err = recall(tx, nil, of, in, ids)
		return err
	})
	if err != nil {
		return wire.ImportCheck{}, err
	}
	items := make([]wire.RowCheck, len(rows))
	var writes []*step[T]
	for i, given := range rows {
		s := &step[T]{place: i, known: byID[ids[i]], effect: wire.Created, request: given}
		if err := in.check(ids[i], of.goesTo(given), s.known); err != nil {
			items[i].Errors = problem.FieldErrors(i18n.English /* TODO() */, err)
			continue
		}
		if of.untouched(given, s.known) {
			s.effect = wire.Unchanged
		} else if s.known != (known{}) {
			row, err := of.read(given)
			if err != nil {
				items[i].Errors, items[i].Stored = problem.FieldErrors(i18n.English /* TODO() */, err), new(s.shown(ids[i]))
				continue
			}
			decide(of, s, row, rules)
		}
		items[i] = wire.RowCheck{Effect: s.effect, Changes: s.changes, Departed: s.departed}
		if s.known != (known{}) {
			items[i].Stored, items[i].Remember = new(s.shown(ids[i])), s.next != nil
		}
		items[i].Pruned = s.record == nil && byID[ids[i]].memory != nil
		if s.effect != wire.Unchanged {
			writes = append(writes, s)
		}
	}
	if len(writes) == 0 {
		return wire.ImportCheck{Items: items}, nil
	}
	foreseen, err := of.foresee(ctx, caller, writes)
	if err != nil {
		return wire.ImportCheck{}, err
	}
	for i, found := range foreseen.Items {
		item := &items[writes[i].place]
		item.AtOnce, item.Missed, item.Unreachable = found.AtOnce, found.Missed, found.Unreachable
		if found.Errors != nil {
			item.Effect, item.Errors = "", found.Errors
		}
	}
	return wire.ImportCheck{Items: items}, nil
}

// storing is one request that stores rows.
type storing[T any] struct {
	of     kind[T]
	caller task.Caller
	name   string
	rules  wire.ImportRules
	ids    []string
	rows   []reading[T]
}

// storeRows stores all of the rows, or none. Each is compared under its record's lock, so an edit since the check is not undone.
func storeRows[T any](ctx context.Context, s *Service, job storing[T], rows []T) (result wire.ImportResult, err error) {
	if job.ids, err = idsOf(job.of, rows); err != nil {
		return result, err
	}
	job.rows = make([]reading[T], len(rows))
	for i, given := range rows {
		if job.rows[i], err = job.of.read(given); err != nil {
			return result, problem.Under(fmt.Sprintf("%s[%d]", job.of.name(), i), err)
		}
	}
	write := func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		result, err = job.write(j)
		return err
	}
	err = s.DB.Write(ctx, write)
	if errors.Is(err, store.ErrDuplicate) { // another request took one of the ids meanwhile, and the next try finds it
		err = s.DB.Write(ctx, write)
	}
	return result, err
}

func (job *storing[T]) write(j *task.Journal) (result wire.ImportResult, err error) {
	tx, in := j.Tx(), realm{job.caller.Namespace, job.caller.Scope, job.of.name()}
	into, err := findImport(tx, in, job.name)
	if err != nil {
		return result, err
	}
	byID, err := recall(tx, j, job.of, in, job.ids)
	if err != nil {
		return result, err
	}
	var writes []*step[T]
	var remembered store.Args
	var goesTo []string
	effects := map[wire.Effect]int{}
	for i, id := range job.ids {
		s := &step[T]{place: i, known: byID[id]}
		if err := in.check(id, job.of.goesTo(job.rows[i].request), s.known); err != nil {
			return result, s.refusal(in.kind, err)
		}
		decide(job.of, s, job.rows[i], job.rules)
		effects[s.effect]++
		if s.memory != nil && s.memory.of != into {
			if s.effect == wire.Unchanged {
				continue
			}
			return result, s.refusal(in.kind, problem.Conflict("the id %s belongs to the import %s; give this row another id",
				problem.Quote(id), problem.Quote(s.memory.of.name)))
		}
		if s.effect != wire.Unchanged {
			writes = append(writes, s)
		}
		if s.effect == wire.Created {
			s.next.createdAt = tx.Now()
		}
		if s.next != nil {
			s.next.of = into
			remembered = s.next.appendTo(remembered, in, id)
			goesTo = append(goesTo, job.of.goesTo(job.rows[i].request))
		}
	}
	if err := job.of.write(j, job.caller, writes); err != nil {
		return result, err
	}
	tx.Insert(rowsTable, remembered)
	return wire.ImportResult{Created: effects[wire.Created], Updated: effects[wire.Updated], Unchanged: effects[wire.Unchanged]}, noteGoesTo(tx, into, goesTo)
}
