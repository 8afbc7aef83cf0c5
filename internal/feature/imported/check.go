package imported

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// checkRows says what storeRows would do with each row, in the words of the request's reader. It only reads.
func checkRows[T any](
	ctx context.Context, db *store.DB, k kind[T], caller task.Caller, rules wire.ImportRules, rows []T,
) (wire.ImportCheck, error) {
	ids, err := idsOf(k, rows)
	if err != nil {
		return wire.ImportCheck{}, err
	}
	checker := rowChecker[T]{kind: k, in: realmOf(caller, k.name()), rules: rules, language: i18n.Reader(ctx)}
	var byID map[string]known
	err = db.Read(ctx, func(tx *store.Tx) (err error) {
		byID, err = lookUp(tx, nil, k, checker.in, ids)
		return err
	})
	if err != nil {
		return wire.ImportCheck{}, err
	}
	items := make([]wire.RowCheck, len(rows))
	var writes []*step[T]
	for i, given := range rows {
		s := &step[T]{index: i, known: byID[ids[i]], request: given}
		items[i] = checker.check(s)
		if items[i].Effect == wire.Created || items[i].Effect == wire.Updated {
			writes = append(writes, s)
		}
	}
	if len(writes) == 0 {
		return wire.ImportCheck{Items: items}, nil
	}
	preview, err := k.preview(ctx, caller, writes)
	if err != nil {
		return wire.ImportCheck{}, err
	}
	for i, found := range preview.Items {
		item := &items[writes[i].index]
		item.AtOnce = found.AtOnce
		item.Missed = found.Missed
		item.Unreachable = found.Unreachable
		if found.Errors != nil {
			item.Effect = ""
			item.Errors = found.Errors
		}
	}
	return wire.ImportCheck{Items: items}, nil
}

// rowChecker holds what all the rows of one check share.
type rowChecker[T any] struct {
	kind     kind[T]
	in       realm
	rules    wire.ImportRules
	language i18n.Language
}

// check decides a step that has its request and what is stored under its id. A row that is refused has no effect.
func (c rowChecker[T]) check(s *step[T]) wire.RowCheck {
	id := c.kind.id(s.request)
	if err := c.in.check(id, c.kind.goesTo(s.request), s.known); err != nil {
		return wire.RowCheck{Errors: problem.FieldErrors(c.language, err)}
	}
	pruned := s.record == nil && s.memory != nil
	switch {
	case c.kind.untouched(s.request, s.known):
		s.effect = wire.Unchanged
	case s.isNew():
		s.effect = wire.Created // the preview finds its faults
	default:
		row, err := c.kind.read(s.request)
		if err != nil {
			return wire.RowCheck{Errors: problem.FieldErrors(c.language, err), Stored: new(s.shown(id))}
		}
		s.decide(c.kind, row, c.rules)
	}
	item := wire.RowCheck{Effect: s.effect, Changes: s.changes, Departed: s.departed, Pruned: pruned}
	if !s.isNew() {
		item.Stored = new(s.shown(id))
		item.Remember = s.next != nil
	}
	return item
}
