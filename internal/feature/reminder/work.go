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
	// snapshot caches the result of allPolicies.
	snapshot *catalog.Snapshot[policy]
	// byScan says that the actor is a scan, and not a person or a caller.
	byScan bool
	// dryRunChecks has, by id, the checks of the reminders whose change is only being tried.
	dryRunChecks map[string]*wire.ItemCheck
	// origins caches the results of slotOrigins.
	origins map[[2]*policy][]int

	// newTasks and events wait for the next flush.
	newTasks []*task.Owned
	events   []task.Event
	// payload is the last one that was encoded, as payloadJSON. All of a person's steps share it.
	payload     stepPayload
	payloadJSON []byte
}

func (s *Service) newWork(j *task.Journal, actor audit.Actor) *work {
	return &work{Service: s, actor: actor, tx: j.Tx(), journal: j, calendars: workdays.NewFinder(j.Tx())}
}

// write runs fn in a transaction, and then writes all that follows from it.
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

// flush writes the new tasks, and handles the events. Handling them may cause more of both, so it repeats until none is left.
func (w *work) flush() error {
	for {
		if err := w.writeNewTasks(); err != nil {
			return err
		}
		if err := w.journal.Write(); err != nil {
			return err
		}
		if len(w.events) == 0 {
			return nil
		}
		events := w.events
		w.events = nil
		if err := w.handleEvents(events); err != nil {
			return err
		}
	}
}

func (w *work) writeNewTasks() error {
	// The ids of a new plan's tasks cannot be taken. A fallback's id can, since its step may have had a fallback before.
	makeAll := w.journal.MakeNew
	if slices.ContainsFunc(w.newTasks, func(t *task.Owned) bool { return stepIn(&t.Terms).Fallback }) {
		makeAll = w.journal.Make
	}
	if err := makeAll(w.newTasks); err != nil {
		return err
	}
	for _, t := range w.newTasks {
		step := stepIn(&t.Terms)
		if t.Made && !step.Fallback && countsAsDue(t.End) {
			w.tally(t.Owner.ID, step, countDue, 1)
		}
	}
	w.newTasks = nil
	return nil
}

// allPolicies returns the newest version of every policy.
func (w *work) allPolicies() (_ *catalog.Snapshot[policy], err error) {
	if w.snapshot == nil {
		w.snapshot, err = w.policies.Current(w.tx)
	}
	return w.snapshot, err
}

// currentPolicy returns the newest version of a policy.
func (w *work) currentPolicy(id int64) (*policy, error) {
	policies, err := w.allPolicies()
	if err != nil {
		return nil, err
	}
	return currentPolicyIn(w.tx, policies, id)
}

// stepPayload is the stored payload of a step's task. The real message is made when the task is sent.
type stepPayload struct {
	Reminder string    `json:"reminder"`
	To       string    `json:"to"`
	DueAt    wire.Time `json:"due_at"`
}

// addTask adds a step's task, for the next flush to write. If ending is not zero, the task is only recorded.
func (w *work) addTask(r *reminder, p *policy, terms task.Terms, via string, sendAt, expiresAt int64, ending task.Ending) error {
	target, err := w.journal.TargetNamed(r.namespace, via)
	if err != nil {
		return err
	}
	if target.Deleted && ending.End == "" {
		ending.End = wire.Dead
		ending.Reason = i18n.Say("the target %s has been deleted since the reminder was planned", problem.Quote(via))
	}
	if ending.End != "" {
		ending.FinishedAt = w.tx.Now()
	}
	step := stepIn(&terms)
	payload, err := w.encodePayload(stepPayload{Reminder: r.id, To: step.To, DueAt: wire.UnixMilli(r.dueAt)})
	if err != nil {
		return err
	}
	w.newTasks = append(w.newTasks, &task.Owned{
		ID:           taskID(step),
		Owner:        p.Definition,
		Target:       target,
		DueAt:        sendAt,
		ExpiresAfter: max(1, expiresAt-sendAt),
		Priority:     p.Priority,
		Payload:      payload,
		Terms:        terms,
		By:           "policy " + p.Name,
		Ending:       ending,
	})
	return nil
}

func (w *work) encodePayload(payload stepPayload) ([]byte, error) {
	if payload == w.payload {
		return w.payloadJSON, nil
	}
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	w.payload = payload
	w.payloadJSON = encoded
	return encoded, nil
}

// saveChanged saves a reminder that the actor has changed.
func (w *work) saveChanged(r *reminder) {
	r.updatedAt = w.tx.Now()
	r.updatedBy = w.actor.Signature()
	r.save(w.tx)
	r.relistPeople(w.tx)
}

// change locks a reminder, applies fn to it, and returns the result with its steps.
func (s *Service) change(ctx context.Context, actor audit.Actor, id string, fn func(*work, *reminder) error) (wire.Reminder, error) {
	var shown wire.Reminder
	err := s.write(ctx, store.Ordinary, actor, func(w *work) error {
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
