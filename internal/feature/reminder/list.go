package reminder

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// inDueOrder picks up to $6 of the reminders with the policy $1 and the state $2, beyond the position $3 and $4, that are due before $5.
const inDueOrder = `policy = $1 AND state = $2 AND (due_at, seq) > ($3, $4) AND due_at < $5 ORDER BY due_at, seq LIMIT $6`

// List returns reminders without their steps, in order of due time.
func (s *Service) List(ctx context.Context, namespace string, within *scope.Scope, query wire.ReminderQuery, page wire.Page,
) (list wire.List[wire.Reminder], err error) {
	states := []wire.ReminderState{wire.ReminderOpen, wire.ReminderDone, wire.ReminderCancelled}
	var r field.Reader
	r.Add(within.Check(wire.KindPolicy, query.Policy))
	if r.Check("state", field.OneOf(query.State, states...)); query.State != "" {
		states = []wire.ReminderState{query.State}
	}
	from, to, err := field.Window(query.From, query.To, query.Zone, nil)
	r.Add(err)
	after := task.Position{At: from}
	size, err := store.ReadPage(page, &after)
	if r.Add(err); r.Err() != nil {
		return list, r.Err()
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		if query.Policy != "" && policies.In(namespace)[query.Policy] == nil {
			return unknownPolicy(query.Policy)
		}
		only := listFilter{contact: query.Contact}
		if query.Import != "" {
			if only.importNumber, err = task.ImportNumber(tx, namespace, within, wire.ImportOfReminders, query.Import); err != nil {
				return err
			}
		}
		var found []task.Position
		for name, p := range policies.In(namespace) {
			if cmp.Or(query.Policy, name) != name || !within.Has(wire.KindPolicy, name) {
				continue
			}
			for _, state := range states {
				positionsOf(tx, &found, only, p.ID, string(state), after.At, after.Seq, to, size+1)
			}
		}
		err = tx.Flush()
		slices.SortFunc(found, task.Position.Compare)
		list.Items = []wire.Reminder{}
		for room := pageBytes; room > 0 && err == nil && len(list.Items) < min(size, len(found)); {
			var seqs []int64
			for _, p := range found[len(list.Items):min(len(list.Items)+listChunk, size, len(found))] {
				seqs = append(seqs, p.Seq)
			}
			var rows []*reminder
			rows, err = loadReminders(tx, `seq {in $1} ORDER BY due_at, seq`, seqs)
			for _, row := range rows {
				list.Items, room = append(list.Items, row.reply(policies.ByID(row.policy).Name)), room-len(row.contentText)
			}
		}
		if shown := len(list.Items); err == nil && shown < len(found) {
			list.Next = store.Cursor(found[shown-1])
		}
		return err
	})
	return list, err
}

// listFilter picks the reminders of one person, or of one import. The zero value picks all.
type listFilter struct {
	contact      string
	importNumber int64
}

// positionsOf adds to *found, as QueryLater would, those of the reminders that inOrder picks with args.
func positionsOf(tx *store.Tx, found *[]task.Position, only listFilter, args ...any) {
	among := `reminders o WHERE `
	if only.contact != "" {
		among, args = `reminder_people o WHERE contact = $7 AND `, append(args, only.contact)
	}
	if only.importNumber != 0 {
		args = append(args, only.importNumber)
		among += fmt.Sprintf(`(SELECT %s FROM reminders r WHERE r.seq = o.seq) = $%d AND `, task.ImportOf(wire.ImportOfReminders, "r"), len(args))
	}
	tx.QueryLater(`SELECT due_at, seq FROM `+among+inDueOrder, args, func(row store.Row) error {
		var p task.Position
		err := row.Scan(&p.At, &p.Seq)
		*found = append(*found, p)
		return err
	})
}
