package reminder

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// work is one transaction's changes to reminders and their tasks.
type work struct {
	*Service
	actor     audit.Actor
	tx        *store.Tx
	journal   *task.Journal
	calendars *workdays.Finder
	snapshot  *catalog.Snapshot[policy]
	// byScan says that the actor is a scan, and no person or caller.
	byScan bool
	// dryRunChecks has, by id, the checks of the reminders whose change is only being tried.
	dryRunChecks map[string]*wire.ItemCheck
	// origins keeps what slotOrigins has worked out.
	origins map[[2]*policy][]int

	newTasks []*task.Owned
	// events are the tasks whose change has yet to be followed.
	events []task.Event
	// payload is the last one encoded, which a person's steps share.
	payload     stepPayload
	payloadJSON []byte
}

func (s *Service) newWork(j *task.Journal, actor audit.Actor) *work {
	return &work{Service: s, actor: actor, tx: j.Tx(), journal: j, calendars: workdays.NewFinder(j.Tx())}
}

// write does fn, and all that follows from it, in a transaction.
func (s *Service) write(ctx context.Context, class store.Class, actor audit.Actor, fn func(*work) error) error {
	return s.DB.WriteAs(ctx, class, func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		w := s.newWork(j, actor)
		if err := fn(w); err != nil {
			return err
		}
		return w.flush()
	})
}

// flush writes what has been gathered. Each round of changes to tasks may cause another.
func (w *work) flush() error {
	for {
		// A plan's number is new, whereas a step may have had its fallback before.
		makeAll := w.journal.MakeNew
		if slices.ContainsFunc(w.newTasks, func(o *task.Owned) bool { return stepIn(&o.Terms).Fallback }) {
			makeAll = w.journal.Make
		}
		if err := makeAll(w.newTasks); err != nil {
			return err
		}
		for _, o := range w.newTasks {
			if o.Made && !stepIn(&o.Terms).Fallback && countsAsDue(o.End) {
				w.tally(o.Owner.ID, stepIn(&o.Terms), countDue, 1)
			}
		}
		moved := w.events
		w.newTasks, w.events = nil, nil
		if err := w.journal.Write(); err != nil || len(moved) == 0 {
			return err
		}
		if err := w.handleEvents(moved); err != nil {
			return err
		}
	}
}

// allPolicies returns them as they are now.
func (w *work) allPolicies() (_ *catalog.Snapshot[policy], err error) {
	if w.snapshot == nil {
		w.snapshot, err = w.policies.Current(w.tx)
	}
	return w.snapshot, err
}

// currentPolicy returns one as it is now.
func (w *work) currentPolicy(id int64) (*policy, error) {
	policies, err := w.allPolicies()
	if err != nil {
		return nil, err
	}
	return currentPolicyIn(w.tx, policies, id)
}

// stepPayload is what a step's task holds. Its message is made as it is sent. A guard gets the rest too.
type stepPayload struct {
	Reminder string    `json:"reminder"`
	To       string    `json:"to"`
	DueAt    wire.Time `json:"due_at"`
}

// addTask gathers a task.
func (w *work) addTask(r *reminder, p *policy, terms task.Terms, via string, sendAt, expiresAt int64, ending task.Ending) error {
	t, err := w.journal.TargetNamed(r.namespace, via)
	if err != nil {
		return err
	}
	if t.Deleted && ending.End == "" {
		ending = task.Ending{End: wire.Dead, Reason: i18n.TODO("the target " + problem.Quote(via) + " has been deleted since the reminder was planned")}
	}
	if ending.End != "" {
		ending.FinishedAt = w.tx.Now()
	}
	if payload := (stepPayload{r.id, stepIn(&terms).To, wire.UnixMilli(r.dueAt)}); payload != w.payload {
		w.payload = payload
		w.payloadJSON, err = json.Marshal(payload)
	}
	w.newTasks = append(w.newTasks, &task.Owned{
		ID: taskID(stepIn(&terms)), Owner: p.Definition, Target: t, DueAt: sendAt, ExpiresAfter: max(1, expiresAt-sendAt), Priority: p.Priority,
		Payload: w.payloadJSON, Terms: terms, By: "policy " + p.Name, Ending: ending,
	})
	return err
}

// saveChanged saves a reminder that the actor has changed.
func (w *work) saveChanged(r *reminder) {
	r.updatedAt, r.updatedBy = w.tx.Now(), w.actor.Signature()
	r.save(w.tx)
	r.relistPeople(w.tx)
}

// change locks a reminder, changes it, and returns it as it then stands.
func (s *Service) change(ctx context.Context, actor audit.Actor, id string, fn func(*work, *reminder) error) (shown wire.Reminder, err error) {
	err = s.write(ctx, store.Ordinary, actor, func(w *work) error {
		r, err := findWithin(w.tx, actor.Namespace, actor.Scope, id, forUpdate)
		if err != nil {
			return err
		}
		if err := fn(w, r); err != nil {
			return err
		}
		shown, err = w.show(r)
		return err
	})
	return shown, err
}
