package reminder

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// plansShown is how many plans before the present due time a reminder shows what was sent of.
	plansShown = 5
	// pageBytes ends a page early, so that a thousand large reminders are never in memory at once.
	pageBytes = 8 << 20
	listChunk = 25
)

// Get returns a reminder with its steps.
func (s *Service) Get(ctx context.Context, namespace, id string) (wire.Reminder, error) {
	return s.GetWithin(ctx, namespace, nil, id)
}

// GetWithin is Get for a reminder that a scope reaches. Any other is not found.
func (s *Service) GetWithin(ctx context.Context, namespace string, within *scope.Scope, id string) (shown wire.Reminder, err error) {
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		r, err := findWithin(tx, namespace, within, id, "")
		if err != nil {
			return err
		}
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		p, err := currentPolicyIn(tx, policies, r.policy)
		if err != nil {
			return err
		}
		if shown, err = s.showWithSteps(tx, r, p); err != nil {
			return err
		}
		shown.Import, err = importNameOf(tx, r, within)
		return err
	})
	return shown, err
}

func (w *work) show(r *reminder) (wire.Reminder, error) {
	if err := w.flush(); err != nil {
		return wire.Reminder{}, err
	}
	p, err := w.currentPolicy(r.policy)
	if err != nil {
		return wire.Reminder{}, err
	}
	return w.showWithSteps(w.tx, r, p)
}

func (r *reminder) reply(policy string) wire.Reminder {
	shown := wire.Reminder{
		ID: r.id, State: r.state, Policy: policy, PolicyVersion: r.version,
		DueAt: wire.UnixMilli(r.dueAt), DueOn: dayEndedBy(r.dueAt, r.Zone), Zone: r.Zone,
		To: onWire(r.To), EscalateTo: onWire(r.EscalateTo), Title: r.Title, URL: r.URL, Data: r.Data,
		CreatedAt: wire.UnixMilli(r.createdAt), UpdatedAt: wire.UnixMilli(r.updatedAt),
	}
	shown.UpdatedBy, shown.UpdatedAs = audit.Signer(r.updatedBy)
	if r.state != wire.ReminderOpen {
		ended := r.ended()
		shown.FinishedAt = wire.UnixMilli(ended.At)
		shown.FinishedBy, shown.FinishedAs = audit.Signer(ended.By)
	}
	return shown
}

// showWithSteps numbers the steps as the funnel does, by latest, which is the policy as it is now.
func (s *Service) showWithSteps(tx *store.Tx, r *reminder, latest *policy) (wire.Reminder, error) {
	p, err := s.version(tx, r.policy, r.version)
	if err != nil {
		return wire.Reminder{}, err
	}
	if latest.Deleted {
		latest = p
	}
	funnel, err := s.linesOf(tx, latest)
	if err != nil {
		return wire.Reminder{}, err
	}
	found, err := tasksOf(tx, []*reminder{r}, plansShown)
	if err != nil {
		return wire.Reminder{}, err
	}
	tasks := r.worthShowing(found[r.seq])
	slices.SortFunc(tasks, func(a, b *task.Record) int {
		return cmp.Or(cmp.Compare(timeOf(a), timeOf(b)), cmp.Compare(stepOf(a).Number, stepOf(b).Number), cmp.Compare(a.Seq, b.Seq))
	})
	described, err := s.Tasks.Describe(tx, tasks)
	if err != nil {
		return wire.Reminder{}, err
	}
	sentTo, err := s.otherAddresses(tx, r, tasks)
	if err != nil {
		return wire.Reminder{}, err
	}
	shown := r.reply(p.Name)
	shown.Steps, shown.Snoozes = []wire.ReminderStep{}, r.runningSnoozes(tx.Now())
	for i, t := range tasks {
		step, d := stepOf(t), described[i]
		line := wire.ReminderStep{
			Step: step.Step, At: wire.UnixMilli(timeOf(t)), To: step.To, Via: d.Target, Fallback: step.Fallback, State: d.State, Task: t.ID,
			Reason: withoutStepNumber(d.Reason), Inbox: r.inboxOf(step.To), MadeUpFor: t.Excused() && countsAsDue(t.End), SentTo: sentTo[t.ID],
		}
		if t.Owner == r.policy {
			line.Step = funnel.number(placeOf(t.Owner, step).Line)
		}
		if seen := r.Readings[readingKey(step)]; seen.ReadAt != 0 && !notSent(t) {
			if line.ReadAt = wire.UnixMilli(seen.ReadAt); seen.ClickedAt != 0 {
				line.ClickedAt = wire.UnixMilli(seen.ClickedAt)
			}
		}
		if step.Plan < r.firstPlan {
			shown.EarlierSteps = append(shown.EarlierSteps, line)
		} else {
			shown.Steps = append(shown.Steps, line)
		}
	}
	shown.InboxUnread, err = r.goesUnread(tx, p, tasks)
	return shown, err
}

// withoutStepNumber takes out of a reason the number that release 1.0.0 stored in it, which may be another step's by now.
func withoutStepNumber(reason string) string {
	if strings.HasPrefix(reason, "it falls together with step ") {
		return reasonFallsTogether
	}
	return reason
}

// worthShowing leaves out the tasks that never came due, and whose place a later plan has taken: their time, or the step of a skipped one.
func (r *reminder) worthShowing(tasks []*task.Record) []*task.Record {
	type place struct {
		to           string
		at           int64
		line, repeat int
		fallback     bool
	}
	byTime := func(step *taskStep) place { return place{to: step.To, at: step.At, fallback: step.Fallback} }
	byStep := func(step *taskStep) place {
		return place{to: step.To, line: cmp.Or(step.Line, step.Step), repeat: step.Repeat, fallback: step.Fallback}
	}
	newest := map[place]int64{}
	for _, t := range tasks {
		step := stepOf(t)
		newest[byStep(step)] = max(newest[byStep(step)], step.Plan)
		if t.Reason.TODO() != reasonReplanned {
			newest[byTime(step)] = max(newest[byTime(step)], step.Plan)
		}
	}
	return slices.DeleteFunc(tasks, func(t *task.Record) bool {
		step := stepOf(t)
		replaced := step.Plan < newest[byTime(step)] || (t.End == wire.Skipped && !step.Fallback && step.Plan < newest[byStep(step)])
		return t.Reason.TODO() == reasonReplanned || (!cameDue(t) && (step.Plan < r.firstPlan || (replaced && untouched(t))))
	})
}

// timeOf is a step's own time, before any wait for a digest, unless a caller has moved its task.
func timeOf(t *task.Record) int64 {
	if step := stepOf(t); !step.Fallback && t.Version == 1 {
		return step.At
	}
	return t.DueAt
}
