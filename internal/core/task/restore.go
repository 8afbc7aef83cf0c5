package task

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// restore is the last time that the store was loaded from a backup. The store that was backed up may have gone on
// sending from takenAt until at, and this one has no record of that. The zero value is a store that was never restored.
type restore struct {
	takenAt, at int64
	// paused has the targets that were paused in the backup, and so were sent nothing.
	paused map[int64]bool
}

// English only: the name of a mark is stored, and never shown.
func pausedInBackup(targetID int64) store.MarkName {
	return store.MarkName(fmt.Sprint("paused in the backup: ", targetID))
}

// LoadRestore reads what is known of the last restore. It is called at start, before any target is paused or resumed.
func (s *Service) LoadRestore(ctx context.Context) error {
	return s.db.Write(ctx, func(tx *store.Tx) error {
		tx.Lock(store.LockInstallation)
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		if err := finishRestore(tx, targets); err != nil {
			return err
		}
		_, err = s.lastRestore(tx, targets)
		return err
	})
}

// finishRestore notes which targets are paused in a backup that has just been loaded. The loader cannot do that,
// since the store still has the backup's format at that time.
//
// English only: the name of a mark is stored, and never shown.
func finishRestore(tx *store.Tx, targets *target.Targets) error {
	loaded, err := store.MarkBackupLoaded.Read(tx)
	if err != nil || loaded.At == 0 {
		return err
	}
	for _, id := range targets.IDs() {
		if targets.ByID(id).Paused {
			pausedInBackup(id).Write(tx, loaded)
		}
	}
	store.MarkRestore.Write(tx, loaded)
	store.MarkBackupLoaded.Write(tx, store.Mark{})
	return nil
}

// knownRestore is the last restore, as it was read together with these targets.
type knownRestore struct {
	restore
	targets *target.Targets
}

// lastRestore looks again whenever the definitions have changed, as they do when a backup is loaded under a running node.
func (s *Service) lastRestore(tx *store.Tx, targets *target.Targets) (restore, error) {
	known := s.restore.Load()
	if known.targets == targets {
		return known.restore, nil
	}
	last, err := readRestore(tx, targets, known.restore)
	if err != nil {
		return restore{}, err
	}
	s.restore.Store(&knownRestore{restore: last, targets: targets})
	return last, nil
}

// readRestore returns known if the marks still name that restore.
func readRestore(tx *store.Tx, targets *target.Targets, known restore) (restore, error) {
	mark, finished, err := readRestoreMark(tx)
	if err != nil || mark.At == 0 {
		return restore{}, err
	}
	if mark.At == known.at && mark.Value == known.takenAt {
		return known, nil
	}
	last := restore{takenAt: mark.Value, at: mark.At, paused: map[int64]bool{}}
	for _, id := range targets.IDs() {
		if !finished {
			last.paused[id] = targets.ByID(id).Paused
			continue
		}
		pausedMark, err := pausedInBackup(id).Read(tx)
		if err != nil {
			return restore{}, err
		}
		// Another value would be from an earlier restore.
		last.paused[id] = pausedMark == mark
	}
	return last, nil
}

// readRestoreMark returns the mark of the last restore, and whether finishRestore has run since.
//
// English only: the name of a mark is stored, and never shown.
func readRestoreMark(tx *store.Tx) (mark store.Mark, finished bool, err error) {
	loaded, err := store.MarkBackupLoaded.Read(tx)
	if err != nil || loaded.At != 0 {
		return loaded, false, err
	}
	mark, err = store.MarkRestore.Read(tx)
	return mark, true, err
}

// origin is when the task's work first came due.
func (r *Record) origin() int64 {
	if r.Terms == nil {
		return r.DueAt
	}
	return cmp.Or(r.Terms.Origin, r.DueAt)
}

// mayHaveSent reports whether the store that was backed up may have sent the task after the backup.
func (s restore) mayHaveSent(r *Record) bool {
	if s.at == 0 || s.paused[r.Target] || r.origin() > s.at {
		return false
	}
	if r.TimedAt <= s.at {
		return true // it was in the backup, or is a run that was owed by then
	}
	// Someone who sends a task again after seeing how it ended knows better than the restore does.
	sentAgain := r.TimedAt > r.CreatedAt && r.Attempts > 0
	return r.origin() > s.takenAt && !sentAgain
}

// cannotBearRepeat reports that a second send could be acted on twice.
// That includes a service which recognizes repeats only for a while, since a backup may be older than that.
func cannotBearRepeat(t *target.Target) bool { return !t.Idempotent || t.DedupWindow() > 0 }

func (s restore) inDoubt(r *Record, t *target.Target) bool {
	return s.mayHaveSent(r) && cannotBearRepeat(t)
}

func (s restore) unconfirmed(now int64) Step {
	detail := i18n.Say("it fell due before the restore at %s, so it may have been sent after the backup of %s",
		wire.UnixMilli(s.at), wire.UnixMilli(s.takenAt))
	return Step{
		Attempt: &Attempt{StartedAt: now, Outcome: wire.OutcomeUnknown, Detail: detail},
		Ending:  Ending{End: wire.Unconfirmed, Reason: detail, FinishedAt: now},
	}
}

// DoubtedByRestore returns the step that ends a task as unconfirmed, if it may have been sent before the restore,
// and its target cannot bear a repeat.
func (s *Service) DoubtedByRestore(r *Record, t *target.Target, now int64) (step Step, doubted bool) {
	last := s.restore.Load()
	if !last.inDoubt(r, t) {
		return Step{}, false
	}
	return last.unconfirmed(now), true
}

// Restored reports whether the store was loaded from a backup.
func (j *Journal) Restored() bool { return j.restore.at != 0 }

// OriginAfter returns the Origin of a task that follows another after a delay.
// It is 0 unless the store that was backed up may have made it too.
func (j *Journal) OriginAfter(first *Record, delay time.Duration) int64 {
	if j.restore.mayHaveSent(first) && first.origin()+delay.Milliseconds() <= j.restore.at {
		return j.restore.at
	}
	return 0
}

// OriginOfFinding is OriginAfter for a task that results from the work of a target, such as a scan's.
// finder is that target, and doneAt is when its work last ran to its end.
// If the work came due again between the backup and the restore, the store that was backed up may have found the same.
func (j *Journal) OriginOfFinding(finder, doneAt int64, delay time.Duration) (int64, error) {
	last := j.restore
	gap := ledger.Window{From: last.takenAt, To: last.at - delay.Milliseconds() + 1}
	if doneAt >= last.at || gap.To <= gap.From {
		return 0, nil
	}
	totals, err := ledger.Sum(j.tx, accounts{ids: []int64{finder}}.inLedger(), gap)
	if err != nil {
		return 0, err
	}
	if totals.Due() > 0 {
		return last.at, nil
	}
	return 0, nil
}
