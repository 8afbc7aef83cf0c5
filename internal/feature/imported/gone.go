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

// Gone notes rows that have gone from a sheet, and may cancel them. It leaves alone what has ended, and what is another import's.
func (s *Service) Gone(ctx context.Context, caller task.Caller, gone wire.GoneRows) (wire.GoneResult, error) {
	from, err := s.recordsOf(gone.Kind)
	if err != nil {
		return wire.GoneResult{}, err
	}
	if err := checkCount("ids", len(gone.IDs)); err != nil {
		return wire.GoneResult{}, err
	}
	gone.IDs = slices.Compact(slices.Sorted(slices.Values(gone.IDs)))
	var result wire.GoneResult
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		toCancel, err := rememberGone(j, from, realmOf(caller, gone.Kind), gone)
		if err != nil {
			return err
		}
		result.Cancelled = len(toCancel)
		if len(toCancel) == 0 {
			return nil
		}
		counts := fmt.Sprintf(`{"%s":%d}`, gone.Kind, len(toCancel))
		audit.Record(tx, caller.Actor, audit.Entry{Action: "cancel", Kind: "Import", Name: gone.Import, Detail: i18n.Verbatim(counts)})
		return from.cancel(j, caller, toCancel)
	})
	return result, err
}

// rememberGone makes the import remember the open records among the rows. It returns those that are to be cancelled, locked.
func rememberGone(j *task.Journal, from records, in realm, gone wire.GoneRows) (map[string]*record, error) {
	tx := j.Tx()
	sheet, err := findImport(tx, in, gone.Import)
	if err != nil {
		return nil, err
	}
	byID, err := lookUp(tx, j, from, in, gone.IDs)
	if err != nil {
		return nil, err
	}
	toCancel := map[string]*record{}
	var remembered store.Args
	var goesTo []string
	for _, id := range gone.IDs {
		stored := byID[id].record
		last := byID[id].memory
		isOtherSheets := last != nil && last.sheet != sheet
		if stored == nil || !stored.open || isOtherSheets {
			continue
		}
		if last == nil {
			last = &memory{sheet: sheet, createdAt: stored.createdAt, likeness: stored.likeness, marks: from.presumedMarks(stored).encode()}
			goesTo = append(goesTo, stored.goesTo())
		}
		if gone.Cancel {
			toCancel[id] = stored
			last.droppedAt = tx.Now()
		}
		remembered = last.appendTo(remembered, in, id)
	}
	tx.Insert(rowsTable, remembered)
	if err := noteGoesTo(tx, sheet, goesTo); err != nil {
		return nil, err
	}
	return toCancel, nil
}
