package imported

import (
	"context"
	"errors"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// storeRequest is one request that stores rows.
type storeRequest[T any] struct {
	kind   kind[T]
	caller task.Caller
	// name is the import's.
	name  string
	rules wire.ImportRules
	// read fills in these.
	ids  []string
	rows []sheetRow[T]
}

// storeRows stores all of the rows, or none. Each is compared under its record's lock, so an edit since the check is not undone.
func storeRows[T any](ctx context.Context, s *Service, request storeRequest[T], rows []T) (wire.ImportResult, error) {
	if err := request.read(rows); err != nil {
		return wire.ImportResult{}, err
	}
	var result wire.ImportResult
	write := func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		result, err = request.write(j)
		return err
	}
	err := s.DB.Write(ctx, write)
	if errors.Is(err, store.ErrDuplicate) { // another request took one of the ids meanwhile, and the next try finds it
		err = s.DB.Write(ctx, write)
	}
	return result, err
}

// read does the work that needs no transaction.
func (r *storeRequest[T]) read(rows []T) error {
	ids, err := idsOf(r.kind, rows)
	if err != nil {
		return err
	}
	r.ids = ids
	r.rows = make([]sheetRow[T], len(rows))
	for i, given := range rows {
		r.rows[i], err = r.kind.read(given)
		if err != nil {
			return problem.Under(rowPath(r.kind.name(), i), err)
		}
	}
	return nil
}

func (r *storeRequest[T]) write(j *task.Journal) (wire.ImportResult, error) {
	tx := j.Tx()
	in := realmOf(r.caller, r.kind.name())
	sheet, err := findImport(tx, in, r.name)
	if err != nil {
		return wire.ImportResult{}, err
	}
	byID, err := lookUp(tx, j, r.kind, in, r.ids)
	if err != nil {
		return wire.ImportResult{}, err
	}
	var writes []*step[T]
	var remembered store.Args
	var goesTo []string
	effects := map[wire.Effect]int{}
	for i, id := range r.ids {
		s := &step[T]{index: i, known: byID[id]}
		if err := r.decide(s, in, sheet); err != nil {
			return wire.ImportResult{}, s.refusal(in.kind, err)
		}
		effects[s.effect]++
		if s.effect != wire.Unchanged {
			writes = append(writes, s)
		}
		if s.effect == wire.Created {
			s.next.createdAt = tx.Now()
		}
		if s.next != nil {
			s.next.sheet = sheet
			remembered = s.next.appendTo(remembered, in, id)
			goesTo = append(goesTo, r.kind.goesTo(r.rows[i].request))
		}
	}
	if err := r.kind.write(j, r.caller, writes); err != nil {
		return wire.ImportResult{}, err
	}
	tx.Insert(rowsTable, remembered)
	if err := noteGoesTo(tx, sheet, goesTo); err != nil {
		return wire.ImportResult{}, err
	}
	return wire.ImportResult{Created: effects[wire.Created], Updated: effects[wire.Updated], Unchanged: effects[wire.Unchanged]}, nil
}

// decide fills in a step, or refuses its row. A row may repeat what another import has stored, but may not change it.
func (r *storeRequest[T]) decide(s *step[T], in realm, sheet importRef) error {
	id := r.ids[s.index]
	row := r.rows[s.index]
	if err := in.check(id, r.kind.goesTo(row.request), s.known); err != nil {
		return err
	}
	s.decide(r.kind, row, r.rules)
	if s.memory == nil || s.memory.sheet == sheet {
		return nil
	}
	if s.effect != wire.Unchanged {
		return problem.Conflict("the id %s belongs to the import %s; give this row another id",
			problem.Quote(id), problem.Quote(s.memory.sheet.name))
	}
	s.next = nil // the other import keeps it
	return nil
}
