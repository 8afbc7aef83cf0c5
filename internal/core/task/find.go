package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// LoadWithoutData loads tasks without their payloads, and leaves out those that have been pruned.
func LoadWithoutData(tx *store.Tx, seqs []int64) ([]*Record, error) {
	return load(tx, withoutData, seqs)
}

// hasOneOfIDs is the condition that a row of tasks is in the namespace $1, and has one of the ids in the list $2.
var hasOneOfIDs = `seq ` + store.InFound(`SELECT seq FROM tasks WHERE namespace = $1 AND id = value`, "$2")

// LoadByIDs is Standing for ids.
func LoadByIDs(tx *store.Tx, namespace string, ids []string) ([]*Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	seqs, err := store.Column[int64](tx, `SELECT seq FROM tasks WHERE `+hasOneOfIDs, namespace, ids)
	if err != nil {
		return nil, err
	}
	return LoadWithoutData(tx, seqs)
}

// FindByIDRange finds the last tasks, by id, with from <= id < to. As with QueryLater, *seqs has their numbers after the next query.
func FindByIDRange(tx *store.Tx, namespace, from, to string, limit int, seqs *[]int64) {
	tx.QueryLater(`SELECT seq FROM tasks WHERE namespace = $1 AND id >= $2 AND id < $3 ORDER BY id DESC LIMIT $4`,
		store.Args{namespace, from, to, limit}, appendTo(seqs))
}

// openWithLabel joins the open tasks that have the label $2 in the namespace $1: l is the label, t the task and o its row in the queue.
const openWithLabel = `task_labels l CROSS JOIN tasks t CROSS JOIN queue o
	WHERE l.namespace = $1 AND l.label = $2 AND t.seq = l.task AND o.target = t.target AND o.due_at = t.due_at AND o.task = t.seq`

// FindInGroup finds the tasks that follow r in its group, wait for the same target, and are due by a time.
// As with QueryLater, *seqs has their numbers after the next query.
func FindInGroup(tx *store.Tx, r *Record, dueBy int64, limit int, seqs *[]int64) {
	tx.QueryLater(`
		SELECT l.task FROM `+openWithLabel+` AND (l.due_at, l.task) > ($3, $4) AND l.due_at <= $5
			AND t.target = $6 AND o.lease = 0 AND coalesce(o.run_at, 0) < $7
		ORDER BY l.due_at, l.task LIMIT $8`,
		store.Args{r.Namespace, r.groupLabel(), r.DueAt, r.Seq, dueBy, r.Target, int64(heldRunAt), limit}, appendTo(seqs))
}

// EachOpen calls fn with the terms of an owner's open tasks with from <= due time < to.
func EachOpen(tx *store.Tx, namespace string, owner, from, to int64, fn func(*Terms)) error {
	return tx.Query(`SELECT t.terms FROM `+openWithLabel+` AND l.due_at >= $3 AND l.due_at < $4`,
		store.Args{namespace, ownerLabel(owner), from, to}, func(row store.Row) error {
			var terms string
			if err := row.Scan(&terms); err != nil {
				return err
			}
			fn(decodeTerms(terms))
			return nil
		})
}

func appendTo(seqs *[]int64) func(store.Row) error {
	return func(row store.Row) error {
		var seq int64
		if err := row.Scan(&seq); err != nil {
			return err
		}
		*seqs = append(*seqs, seq)
		return nil
	}
}

// ResultOf returns what a task's target answered, or nil.
func ResultOf(tx *store.Tx, seq int64) (result []byte, err error) {
	_, err = tx.Get(`SELECT result FROM endings WHERE task = $1`, store.Args{seq}, &result)
	return result, err
}

// PayloadOf returns a task's payload, or nil.
func PayloadOf(tx *store.Tx, seq int64) (payload []byte, err error) {
	_, err = tx.Get(`SELECT payload FROM tasks WHERE seq = $1`, store.Args{seq}, &payload)
	return payload, err
}

// OwnedSince returns up to limit of an owner's tasks that come after a DuePosition, in order.
// With openOnly it leaves out those that have ended.
func OwnedSince(tx *store.Tx, namespace string, owner int64, after Position, openOnly bool, limit int) ([]*Record, error) {
	among := `task_labels l WHERE l.namespace = $1 AND l.label = $2`
	if openOnly {
		among = openWithLabel
	}
	seqs, err := store.Column[int64](tx, `
		SELECT l.task FROM `+among+` AND (l.due_at, l.task) > ($3, $4)
		ORDER BY l.due_at, l.task LIMIT $5`,
		namespace, ownerLabel(owner), after.At, after.Seq, limit)
	if err != nil {
		return nil, err
	}
	records, err := LoadWithoutData(tx, seqs)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(records, func(a, b *Record) int { return a.DuePosition().Compare(b.DuePosition()) })
	return records, nil
}

// DuePosition returns a task's place among its owner's, which a retry does not move.
func (r *Record) DuePosition() Position { return Position{r.DueAt, r.Seq} }

// CountWaiting counts an owner's open tasks that no node has claimed, and that no receiver has accepted.
func CountWaiting(tx *store.Tx, namespace string, owner int64) (waiting int, err error) {
	_, err = tx.Get(`SELECT count(*) FROM `+openWithLabel+` AND o.lease = 0 AND NOT o.awaiting`,
		store.Args{namespace, ownerLabel(owner)}, &waiting)
	return waiting, err
}
