package reminder

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Stored is a reminder without its steps, for an import to compare its row with.
type Stored struct {
	wire.Reminder
	// Touched says that it has been set, finished or snoozed since it was made.
	Touched bool
	// Moved says that it may have had another due time, or another policy.
	Moved bool
	// Snoozed says that one of its people has snoozed it.
	Snoozed bool
	// Departures are the contacts who were deleted while it was theirs.
	Departures Departures
}

// Find reads those of these reminders that exist. If lock is true, it locks them.
func (s *Service) Find(tx *store.Tx, namespace string, ids []string, lock bool) ([]*Stored, error) {
	clause := noLock
	if lock {
		clause = forUpdate
	}
	rows, err := findReminders(tx, namespace, ids, clause)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	policies, err := s.policies.Current(tx)
	if err != nil {
		return nil, err
	}
	var directory *people.Directory
	if slices.ContainsFunc(rows, func(r *reminder) bool { return r.Handovers != nil }) {
		directory, err = s.Directory(tx, namespace)
		if err != nil {
			return nil, err
		}
	}
	found := make([]*Stored, len(rows))
	for i, r := range rows {
		p, err := currentPolicyIn(tx, policies, r.policy)
		if err != nil {
			return nil, err
		}
		found[i] = &Stored{
			Reminder: r.reply(p.Name),
			Touched:  r.updatedAt != r.createdAt || r.plan > 1,
			Moved:    r.firstPlan > 1,
			Snoozed:  r.wasSnoozed(),
		}
		if r.Handovers != nil {
			found[i].Departures = Departures{r.Handovers, directory}
		}
	}
	return found, nil
}

func (a *activity) wasSnoozed() bool {
	for _, person := range a.People {
		if person.SnoozedUntil != 0 {
			return true
		}
	}
	return false
}

// importNameOf returns the name of the import that a reminder came from. It is empty if there is none within the scope.
func importNameOf(tx *store.Tx, r *reminder, within *scope.Scope) (string, error) {
	query := `
		SELECT name, goes_to FROM imports
		WHERE id = (SELECT ` + task.ImportOf(wire.ImportOfReminders, "r") + ` FROM reminders r WHERE r.seq = $1)`
	var name, goesTo string
	if _, err := tx.Get(query, store.Args{r.seq}, &name, &goesTo); err != nil {
		return "", err
	}
	if !task.ImportWithin(within, wire.ImportOfReminders, goesTo) {
		return "", nil
	}
	return name, nil
}

// AsStored checks a request, and returns it as Find would once it is stored.
func (s *Service) AsStored(given wire.NewReminder) (wire.Reminder, error) {
	q, err := checkRequest(given, s.DB.Now())
	if err != nil {
		return wire.Reminder{}, err
	}
	dueAt, err := q.dueIn("") // an import's rows come with the zones of their wall times
	if err != nil {
		return wire.Reminder{}, err
	}
	r := reminder{id: q.id, dueAt: dueAt, content: q.content}
	return r.reply(q.policy), nil
}
