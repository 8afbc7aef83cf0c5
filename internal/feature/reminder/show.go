package reminder

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// plansShown is how many plans before its firstPlan a reminder still shows the sent steps of.
const plansShown = 5

// Get returns a reminder with its steps.
func (s *Service) Get(ctx context.Context, namespace, id string) (wire.Reminder, error) {
	return s.GetWithin(ctx, namespace, nil, id)
}

// GetWithin is Get for a caller with a scope. A reminder outside that is not found.
func (s *Service) GetWithin(ctx context.Context, namespace string, within *scope.Scope, id string) (wire.Reminder, error) {
	var shown wire.Reminder
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		r, err := findWithin(tx, namespace, within, id, noLock)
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
		shown, err = s.showWithSteps(tx, r, p)
		if err != nil {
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

// reply returns the reminder as the API shows it, without its steps.
func (r *reminder) reply(policy string) wire.Reminder {
	shown := wire.Reminder{
		ID:            r.id,
		State:         r.state,
		Policy:        policy,
		PolicyVersion: r.version,
		DueAt:         wire.UnixMilli(r.dueAt),
		DueOn:         dayEndedBy(r.dueAt, r.Zone),
		Zone:          r.Zone,
		To:            onWire(r.To),
		EscalateTo:    onWire(r.EscalateTo),
		Title:         r.Title,
		URL:           r.URL,
		Data:          r.Data,
		CreatedAt:     wire.UnixMilli(r.createdAt),
		UpdatedAt:     wire.UnixMilli(r.updatedAt),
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
	lines, err := s.linesOf(tx, latest)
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
	shown.Snoozes = r.runningSnoozes(tx.Now())
	shown.Steps = []wire.ReminderStep{}
	reader := i18n.Reader(tx.Context())
	for i, t := range tasks {
		step := r.showStep(t, &described[i], lines, reader)
		step.SentTo = sentTo[t.ID]
		if stepOf(t).Plan < r.firstPlan {
			shown.EarlierSteps = append(shown.EarlierSteps, step)
		} else {
			shown.Steps = append(shown.Steps, step)
		}
	}
	shown.InboxUnread, err = r.goesUnread(tx, p, tasks)
	return shown, err
}

// showStep returns a task as one of the reminder's steps. described is the same task as the API shows it.
func (r *reminder) showStep(t *task.Record, described *wire.Task, lines *funnelLines, reader i18n.Language) wire.ReminderStep {
	step := stepOf(t)
	shown := wire.ReminderStep{
		Step:       step.Step,
		At:         wire.UnixMilli(timeOf(t)),
		To:         step.To,
		Inbox:      r.inboxOf(step.To),
		Via:        described.Target,
		Fallback:   step.Fallback,
		State:      described.State,
		Reason:     described.Reason,
		ReasonCode: described.ReasonCode,
		MadeUpFor:  t.Excused() && countsAsDue(t.End),
		Task:       t.ID,
	}
	if t.Owner == r.policy {
		shown.Step = lines.number(step.funnelLine())
	}
	if t.Reason.Code() == codeFallsTogetherWithStep {
		shown.Reason = reader.Words(reasonFallsTogether)
		shown.ReasonCode = string(reasonFallsTogether.Code())
	}
	if seen := r.Readings[readingKey(step)]; seen.ReadAt != 0 && !notSent(t) {
		shown.ReadAt = wire.UnixMilli(seen.ReadAt)
		if seen.ClickedAt != 0 {
			shown.ClickedAt = wire.UnixMilli(seen.ClickedAt)
		}
	}
	return shown
}

// codeFallsTogetherWithStep is what release 1.0.0 stored in place of reasonFallsTogether.
// Its argument is a step's number, which may be another step's by now, so a reminder does not show it.
const codeFallsTogetherWithStep i18n.Code = "reminder.falls_together_with_step"

// worthShowing leaves out the tasks that never came due, and that a later plan has replaced.
// A later task replaces one with the same time. It also replaces a skipped task of the same step.
func (r *reminder) worthShowing(tasks []*task.Record) []*task.Record {
	type place struct {
		to           string
		at           int64
		line, repeat int
		fallback     bool
	}
	byTime := func(step *taskStep) place { return place{to: step.To, at: step.At, fallback: step.Fallback} }
	byStep := func(step *taskStep) place {
		return place{to: step.To, line: step.funnelLine(), repeat: step.Repeat, fallback: step.Fallback}
	}
	newestPlan := map[place]int64{}
	for _, t := range tasks {
		step := stepOf(t)
		newestPlan[byStep(step)] = max(newestPlan[byStep(step)], step.Plan)
	}
	tasks = slices.DeleteFunc(tasks, wasReplanned)
	for _, t := range tasks {
		step := stepOf(t)
		newestPlan[byTime(step)] = max(newestPlan[byTime(step)], step.Plan)
	}
	return slices.DeleteFunc(tasks, func(t *task.Record) bool {
		if cameDue(t) {
			return false
		}
		step := stepOf(t)
		if step.Plan < r.firstPlan {
			return true
		}
		timeReplaced := step.Plan < newestPlan[byTime(step)]
		stepReplaced := t.End == wire.Skipped && !step.Fallback && step.Plan < newestPlan[byStep(step)]
		return (timeReplaced || stepReplaced) && untouched(t)
	})
}

// timeOf returns a step's own time, before any wait for a digest. For a fallback, or a task that a caller changed, it is the task's.
func timeOf(t *task.Record) int64 {
	if step := stepOf(t); !step.Fallback && t.Version == 1 {
		return step.At
	}
	return t.DueAt
}
