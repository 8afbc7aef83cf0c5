package reminder

import (
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Found is a reminder without its steps, for an import to compare its row with.
type Found struct {
	wire.Reminder
	// Touched says that it has been set, finished or snoozed since it was made.
	Touched bool
	// Moved says that it may have had another due time, or another policy.
	Moved bool
	// Snoozed says that one of its people has put it off.
	Snoozed bool
	// Departures are the contacts who were deleted while it was theirs.
	Departures Departures
}

// Find reads those of these reminders that exist, and may lock them.
func (s *Service) Find(tx *store.Tx, namespace string, ids []string, lock bool) ([]*Found, error) {
	clause := ""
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
	found := make([]*Found, len(rows))
	for i, r := range rows {
		p, err := currentPolicyIn(tx, policies, r.policy)
		if err != nil {
			return nil, err
		}
		found[i] = &Found{Reminder: r.reply(p.Name), Touched: r.updatedAt != r.createdAt || r.plan > 1, Moved: r.firstPlan > 1}
		for _, person := range r.People {
			found[i].Snoozed = found[i].Snoozed || person.SnoozedUntil != 0
		}
		if r.Handovers == nil {
			continue
		}
		if directory == nil {
			directory, err = s.Directory(tx, namespace)
			if err != nil {
				return nil, err
			}
		}
		found[i].Departures = Departures{r.Handovers, directory}
	}
	return found, nil
}

// importNameOf is empty for a reminder that remembers no import, or one outside the scope.
func importNameOf(tx *store.Tx, r *reminder, within *scope.Scope) (string, error) {
	var name, goesTo string
	_, err := tx.Get(`SELECT name, goes_to FROM imports WHERE id = (SELECT `+task.ImportOf(wire.ImportOfReminders, "r")+` FROM reminders r WHERE r.seq = $1)`,
		store.Args{r.seq}, &name, &goesTo)
	if !task.ImportWithin(within, wire.ImportOfReminders, goesTo) {
		return "", err
	}
	return name, err
}

// AsStored checks a request, and gives it in the form in which Find would.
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
