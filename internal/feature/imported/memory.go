package imported

import (
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var rowsTable = store.NewTable("imported_rows",
	`namespace text, kind text, id text, import_id int8, created_at int8, dropped_at int8, what int8, who int8, due int8, marks bytea`,
	`{on conflict (namespace, kind, id) update} import_id = {new import_id}, created_at = {new created_at},
		dropped_at = {new dropped_at}, what = {new what}, who = {new who}, due = {new due}, marks = {new marks}`)

// memory is a row of imported_rows: what a sheet last said under an id.
type memory struct {
	sheet importRef
	// goesTo lists the targets or policies that the sheet's rows have gone to. It is read from the import, and never written here.
	goesTo string
	// createdAt is that of the task or the reminder. One that takes the id later has another, and does not inherit the memory.
	createdAt int64
	// droppedAt is when an import cancelled it because its row had gone, or 0.
	droppedAt int64
	likeness  wire.Likeness
	marks     []byte
}

func (m *memory) appendTo(rows store.Args, in realm, id string) store.Args {
	return append(rows, in.namespace, string(in.kind), id, m.sheet.number, m.createdAt, m.droppedAt,
		m.likeness.What, m.likeness.Who, m.likeness.When, m.marks)
}

// record is a task or a reminder as it stands. Instants are Unix milliseconds.
type record struct {
	state            string
	open             bool
	title            string
	dueAt, createdAt int64
	// cancelledAt is 0 unless it is cancelled.
	cancelledAt int64
	likeness    wire.Likeness

	// One of these is set.
	reminder *reminder.Stored
	task     *task.Stored
}

// records are the tasks, or the reminders.
type records interface {
	// find reads them by id. With a journal, it locks them too.
	find(tx *store.Tx, j *task.Journal, namespace string, ids []string) (map[string]*record, error)
	// cancel takes open ones that find has locked.
	cancel(j *task.Journal, caller task.Caller, byID map[string]*record) error
	// presumedMarks gives the marks of one that has no memory, as far as they can be known.
	presumedMarks(r *record) marks
}

// known is what is stored under an id. Either part may be nil. A memory alone means that its record has been pruned.
type known struct {
	record *record
	memory *memory
	// foreign says that the id is taken outside the caller's scope. Both parts are then nil.
	foreign bool
}

// isNew reports that nothing is stored under the id.
func (k known) isNew() bool { return k == known{} }

// lookUp reads what is stored under these ids. With a journal, it locks the records.
func lookUp(tx *store.Tx, j *task.Journal, from records, in realm, ids []string) (map[string]known, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	found, err := from.find(tx, j, in.namespace, ids)
	if err != nil {
		return nil, err
	}
	byID := make(map[string]known, len(found))
	for id, r := range found {
		byID[id] = known{record: r}
	}
	err = eachMemory(tx, in, ids, func(id string, m *memory) {
		r := found[id]
		if r == nil || r.createdAt == m.createdAt {
			byID[id] = known{record: r, memory: m}
		}
	})
	if err != nil {
		return nil, err
	}
	for id, stored := range byID {
		if !in.reaches(stored) {
			byID[id] = known{foreign: true}
		}
	}
	return byID, nil
}

func eachMemory(tx *store.Tx, in realm, ids []string, fn func(id string, m *memory)) error {
	query := `
		SELECT r.id, r.import_id,
			(SELECT name FROM imports WHERE id = r.import_id),
			(SELECT goes_to FROM imports WHERE id = r.import_id),
			r.created_at, r.dropped_at, r.what, r.who, r.due, r.marks
		FROM imported_rows r
		WHERE r.seq ` + store.InFound(`SELECT seq FROM imported_rows WHERE namespace = $1 AND kind = $2 AND id = value`, "$3")
	return tx.Query(query, store.Args{in.namespace, string(in.kind), ids}, func(row store.Row) error {
		var id string
		var m memory
		err := row.Scan(&id, &m.sheet.number, &m.sheet.name, &m.goesTo,
			&m.createdAt, &m.droppedAt, &m.likeness.What, &m.likeness.Who, &m.likeness.When, &m.marks)
		if err != nil {
			return err
		}
		fn(id, &m)
		return nil
	})
}

// dropped reports that it was cancelled by an import, and that nobody has touched it since.
func (k known) dropped() bool {
	return k.memory != nil && k.memory.droppedAt != 0 && k.record.cancelledAt == k.memory.droppedAt
}

func (k known) shown(id string) wire.ImportedRow {
	row := wire.ImportedRow{ID: id, State: wire.RowPruned}
	if r := k.record; r != nil {
		row.State = r.state
		row.Open = r.open
		row.Title = r.title
		row.Likeness = r.likeness
		row.Snoozed = r.reminder != nil && r.reminder.Snoozed
		row.DueAt = wire.UnixMilli(r.dueAt)
		row.CreatedAt = wire.UnixMilli(r.createdAt)
	}
	if m := k.memory; m != nil {
		row.Import = m.sheet.name
		row.Likeness = m.likeness
		row.CreatedAt = wire.UnixMilli(m.createdAt)
	}
	return row
}
