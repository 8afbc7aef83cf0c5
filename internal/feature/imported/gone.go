package imported

import (
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Gone notes rows that have gone from a sheet, and may cancel them. It passes over what has ended, and what is another import's.
func (s *Service) Gone(ctx context.Context, caller task.Caller, gone wire.GoneRows) (result wire.GoneResult, err error) {
	from, err := s.recordsOf(gone.Kind)
	if err != nil {
		return result, err
	}
	if err := checkCount("ids", len(gone.IDs)); err != nil {
		return result, err
	}
	in, ids := realm{caller.Namespace, caller.Scope, gone.Kind}, slices.Compact(slices.Sorted(slices.Values(gone.IDs)))
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		of, err := findImport(tx, in, gone.Import)
		if err != nil {
			return err
		}
		byID, err := recall(tx, j, from, in, ids)
		if err != nil {
			return err
		}
		open := map[string]*record{}
		var remembered store.Args
		var goesTo []string
		for _, id := range ids {
			r, m := byID[id].record, byID[id].memory
			if r == nil || !r.open || (m != nil && m.of != of) {
				continue
			}
			if m == nil {
				m = &memory{of: of, createdAt: r.createdAt, likeness: r.likeness, marks: from.presumed(r).encode()}
				goesTo = append(goesTo, r.goesTo())
			}
			if gone.Cancel {
				open[id], m.droppedAt = r, tx.Now()
			}
			remembered = m.appendTo(remembered, in, id)
		}
		tx.Insert(rowsTable, remembered)
		if err := noteGoesTo(tx, of, goesTo); err != nil {
			return err
		}
		result.Cancelled = len(open)
		if len(open) == 0 {
			return nil
		}
		audit.Record(tx, caller.Actor, audit.Entry{
			Action: "cancel", Kind: "Import", Name: gone.Import, Detail: i18n.TODO(fmt.Sprintf(`{"%s":%d}`, gone.Kind, len(open))),
		})
		return from.cancel(j, caller, open)
	})
	return result, err
}
