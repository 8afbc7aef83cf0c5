package imported

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// shows reports whether the caller sees an import whose rows have gone to these definitions. No scope has an import without rows.
func (in realm) shows(goesTo string) bool {
	return in.scope == nil || (goesTo != "" && task.ImportWithin(in.scope, in.kind, goesTo))
}

// reaches reports whether all that is stored under an id is in the scope.
func (in realm) reaches(stored known) bool {
	if stored.memory != nil && !task.ImportWithin(in.scope, in.kind, stored.memory.goesTo) {
		return false
	}
	switch {
	case stored.record == nil:
		return true
	case stored.record.task != nil:
		return stored.record.task.Within(in.scope)
	}
	return in.scope.Has(wire.KindPolicy, stored.record.reminder.Policy)
}

// check refuses a row that would go outside the scope, or whose id is taken there.
func (in realm) check(id, goesTo string, k known) error {
	if err := in.scope.Check(in.kind.GoesTo(), goesTo); err != nil {
		return err
	}
	if k.foreign {
		return scope.Taken(id)
	}
	return nil
}

// goesTo names the target of a task, or the policy of a reminder.
func (r *record) goesTo() string {
	if r.task != nil {
		return r.task.Request.Target
	}
	return r.reminder.Policy
}

// noteGoesTo adds to the definitions that an import's rows have gone to. It appends, so requests that overlap lose nothing.
func noteGoesTo(tx *store.Tx, sheet importRef, names []string) error {
	var noted string
	if _, err := tx.Get(`SELECT goes_to FROM imports WHERE id = $1`, store.Args{sheet.number}, &noted); err != nil {
		return err
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(names)))
	for _, name := range distinct {
		if !slices.Contains(strings.Fields(noted), name) {
			tx.Exec(`UPDATE imports SET goes_to = goes_to || $2 WHERE id = $1`, sheet.number, " "+name)
		}
	}
	return nil
}

// importsIn returns the numbers of the imports that a scope shows.
func importsIn(tx *store.Tx, in realm) ([]int64, error) {
	const query = `SELECT id, goes_to FROM imports WHERE namespace = $1 AND kind = $2`
	numbers := []int64{}
	err := tx.Query(query, store.Args{in.namespace, string(in.kind)}, func(row store.Row) error {
		var number int64
		var goesTo string
		if err := row.Scan(&number, &goesTo); err != nil {
			return err
		}
		if in.shows(goesTo) {
			numbers = append(numbers, number)
		}
		return nil
	})
	return numbers, err
}

// mayName reports whether a name is free, or that of an import in the scope.
func (in realm) mayName(tx *store.Tx, name string) (bool, error) {
	if in.scope == nil {
		return true, nil
	}
	var goesTo string
	_, err := tx.Get(`SELECT goes_to FROM imports WHERE namespace = $1 AND kind = $2 AND name = $3`,
		store.Args{in.namespace, string(in.kind), name}, &goesTo)
	if err != nil {
		return false, err
	}
	return task.ImportWithin(in.scope, in.kind, goesTo), nil
}
