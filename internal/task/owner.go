package task

import (
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Owner is a feature that makes tasks, and follows them.
type Owner interface {
	// Lock locks these definitions' rows. It comes before the locks on tasks that are not claimed, here as in the owner's own work.
	Lock(tx *store.Tx, ids []int64)
	// Moved does what follows from attempts, endings and callers' changes, in their transaction. It does database work only.
	// What it does to tasks through the journal is not reported back.
	Moved(j *Journal, events []Event) error
}

// Event is a task as it now stands.
type Event struct {
	*Record
	// Reopened says that it had ended.
	Reopened bool
}

// Own makes owner that of the tasks whose ids begin with a prefix, which begins with DerivedPrefix. It is called at start.
func (s *Service) Own(idPrefix string, owner Owner) { s.owners[idPrefix] = owner }

func (j *Journal) report(r *Record, reopened bool) {
	if r.Owner != 0 {
		j.events = append(j.events, Event{r, reopened})
	}
}

func (j *Journal) tellOwners(events []Event) error {
	for prefix, owner := range j.owners {
		own := slices.DeleteFunc(slices.Clone(events), func(e Event) bool { return !strings.HasPrefix(e.ID, prefix) })
		if len(own) > 0 {
			if err := owner.Moved(j, own); err != nil {
				return err
			}
		}
	}
	return nil
}

func (j *Journal) lockOwners(seqs []int64) error {
	if !j.tx.Postgres() {
		return nil
	}
	ids, err := store.Column[int64](j.tx, `SELECT owner FROM tasks WHERE seq = ANY($1) AND owner <> 0`, seqs)
	if err != nil || len(ids) == 0 {
		return err
	}
	for _, owner := range j.owners {
		owner.Lock(j.tx, ids)
	}
	return nil
}

// ownerLabel finds an owner's tasks. Its key is empty, as no caller's can be.
func ownerLabel(owner int64) string { return ":" + strconv.FormatInt(owner, 10) }

func scheduleID(tx *store.Tx, namespace, name string) (int64, error) {
	d, err := catalog.Find(tx, namespace, catalog.Key{Kind: wire.KindSchedule, Name: name})
	if d == nil {
		return 0, problem.Join(err, problem.Field("schedule", "there is no schedule %s; see those that exist with: duly get schedules", problem.Quote(name)))
	}
	return d.ID, nil
}
