package task

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// search returns the first tasks beyond a position that match, in order of due time.
func (f *filter) search(tx *store.Tx, targets *target.Targets, after Position, limit int) ([]Position, error) {
	if f.importName != "" {
		number, err := ImportNumber(tx, f.namespace, f.scope, wire.ImportOfTasks, f.importName)
		if err != nil {
			return nil, err
		}
		f.importNumber = number
	}
	if f.owner.Name != "" {
		owner, err := ownerID(tx, f.namespace, f.owner)
		if err != nil {
			return nil, err
		}
		return f.ownedBy(owner).searchIndexes(tx, targets, after, limit)
	}
	if f.scope != nil {
		return f.searchWithin(tx, targets, after, limit)
	}
	return f.searchIndexes(tx, targets, after, limit)
}

// searchIndexes is search for a filter whose import has been looked up, and whose owner is among its labels.
func (f *filter) searchIndexes(tx *store.Tx, targets *target.Targets, after Position, limit int) ([]Position, error) {
	ids, err := f.searchedTargets(targets)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	if after.At < f.From {
		after = Position{At: f.From}
	}
	// A label is likely to pick out fewer tasks than a common state, and more than a rare one.
	if len(f.labels) > 0 && (f.wants(wire.Scheduled) || f.wants(wire.Delivered)) {
		return f.labelStream(ids).read(tx, after, f.To, limit)
	}
	return f.mergeStateStreams(tx, ids, after, limit)
}

// searchedTargets returns the targets whose tasks are searched. A policy's steps may go through any target, even outside the scope.
func (f *filter) searchedTargets(targets *target.Targets) ([]int64, error) {
	if f.noSteps {
		return f.targetIDs(targets)
	}
	return targetsNamed(targets, f.namespace, f.targetName)
}

// mergeStateStreams reads one stream for each target and state, and keeps the first tasks of them all.
func (f *filter) mergeStateStreams(tx *store.Tx, targetIDs []int64, after Position, limit int) ([]Position, error) {
	heads, err := f.heads(tx, targetIDs, after.At)
	if err != nil {
		return nil, err
	}
	var found []Position
	for _, head := range heads {
		before := f.To
		if len(found) == limit {
			before = found[limit-1].At + 1 // a later task could not be among the first
		}
		if head.stateCode == ledger.Open && !f.wants(wire.Scheduled) {
			before = min(before, tx.Now()+1) // what is running has come due
		}
		if head.dueAt >= before {
			continue
		}
		s := f.narrow(stateStream(head.target, head.stateCode), f.labels)
		if head.stateCode == ledger.Open {
			s = s.and(f.openCondition("q"))
		}
		more, err := s.read(tx, after, before, limit)
		if err != nil {
			return nil, err
		}
		found = earliest(append(found, more...), limit)
	}
	return found, nil
}

// head is the first due time of a state stream.
type head struct{ target, stateCode, dueAt int64 }

// heads finds the state streams that are not empty, earliest first, so that a search of many targets reads few.
func (f *filter) heads(tx *store.Tx, targetIDs []int64, from int64) ([]head, error) {
	var heads []head
	for _, stateCode := range f.stateCodes() {
		tx.QueryLater(headsQuery(stateCode), store.Args{targetIDs, from}, func(row store.Row) error {
			var targetID int64
			var dueAt *int64
			if err := row.Scan(&targetID, &dueAt); err != nil {
				return err
			}
			if dueAt != nil {
				heads = append(heads, head{target: targetID, stateCode: stateCode, dueAt: *dueAt})
			}
			return nil
		})
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	slices.SortFunc(heads, func(a, b head) int { return cmp.Compare(a.dueAt, b.dueAt) })
	return heads, nil
}

// headsQuery selects, for each of the targets $1, the first due time from $2 on of its tasks in a state.
func headsQuery(stateCode int64) string {
	if stateCode == ledger.Open {
		return `
			SELECT id, (SELECT due_at FROM queue WHERE target = d.id AND due_at >= $2 ORDER BY due_at LIMIT 1)
			FROM definitions d WHERE id {in $1}`
	}
	return fmt.Sprintf(`
		SELECT id, (SELECT due_at FROM endings WHERE state = %d AND target = d.id AND due_at >= $2 ORDER BY due_at LIMIT 1)
		FROM definitions d WHERE id {in $1}`, stateCode)
}

// stateCodes returns the codes of the states that the filter wants. Scheduled and running tasks share one.
func (f *filter) stateCodes() []int64 {
	wantsOpen := f.wants(wire.Scheduled) || f.wants(wire.Running)
	var codes []int64
	for code, state := range ledger.EndStates {
		if f.wants(state) || (code == ledger.Open && wantsOpen) {
			codes = append(codes, int64(code))
		}
	}
	return codes
}

// openCondition returns the condition that a row of the queue is in a state that the filter wants. row is the row's alias.
func (f *filter) openCondition(row string) string {
	running := "(" + row + ".lease <> 0 OR " + row + ".awaiting)"
	switch {
	case f.wants(wire.Scheduled) == f.wants(wire.Running):
		return "TRUE"
	case f.wants(wire.Running):
		return running
	}
	return "NOT " + running
}

// labelStream yields the tasks that match, from the index of the filter's first label.
// It uses scalar subqueries, which no planner turns into a scan of the other table.
func (f *filter) labelStream(targetIDs []int64) stream {
	first, others := f.labels[0], f.labels[1:]
	s := stream{table: "task_labels"}.and("q.namespace = ? AND q.label = ?", f.namespace, first)
	s = f.narrow(s, others)
	const targetOf = "(SELECT target FROM tasks WHERE seq = q.task)"
	if f.targetName != "" {
		s = s.and(targetOf+" = ?", targetIDs[0])
	} else if f.noSteps {
		s = s.and(targetOf+" {in ?}", targetIDs)
	}
	stateCode := `coalesce(
		(SELECT state FROM endings WHERE task = q.task),
		(SELECT 0 FROM queue o
			WHERE o.target = ` + targetOf + ` AND o.due_at = q.due_at AND o.task = q.task AND ` + f.openCondition("o") + `))`
	return s.and(stateCode+" {in ?}", f.stateCodes())
}

// narrow limits a stream to the tasks with some labels, and to the filter's import. It leaves out steps if the filter does.
func (f *filter) narrow(s stream, labels []string) stream {
	if f.noSteps {
		s = s.withoutSteps()
	}
	if f.importName != "" {
		s = s.and("(SELECT "+ImportOf(wire.ImportOfTasks, "t")+" FROM tasks t WHERE t.seq = q.task) = ?", f.importNumber)
	}
	for _, label := range labels {
		s = s.and("(SELECT TRUE FROM task_labels l WHERE l.namespace = ? AND l.label = ? AND l.due_at = q.due_at AND l.task = q.task)",
			f.namespace, label)
	}
	return s
}
