package reminder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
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

// inDueOrder picks up to $6 of the reminders with the policy $1 and the state $2, beyond the position $3 and $4, that are due before $5.
const inDueOrder = `policy = $1 AND state = $2 AND (due_at, seq) > ($3, $4) AND due_at < $5 ORDER BY due_at, seq LIMIT $6`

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

// List returns reminders without their steps, in order of due time.
func (s *Service) List(ctx context.Context, namespace string, within *scope.Scope, query wire.ReminderQuery, page wire.Page,
) (list wire.List[wire.Reminder], err error) {
	states := []wire.ReminderState{wire.ReminderOpen, wire.ReminderDone, wire.ReminderCancelled}
	var r field.Reader
	r.Add(within.Check(wire.KindPolicy, query.Policy))
	if r.Check("state", field.OneOf(query.State, states...)); query.State != "" {
		states = []wire.ReminderState{query.State}
	}
	from, to, err := field.Window(query.From, query.To, query.Zone, nil)
	r.Add(err)
	after := task.Position{At: from}
	size, err := store.ReadPage(page, &after)
	if r.Add(err); r.Err() != nil {
		return list, r.Err()
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		if query.Policy != "" && policies.In(namespace)[query.Policy] == nil {
			return unknownPolicy(query.Policy)
		}
		only := listFilter{contact: query.Contact}
		if query.Import != "" {
			if only.importNumber, err = task.ImportNumber(tx, namespace, within, wire.ImportOfReminders, query.Import); err != nil {
				return err
			}
		}
		var found []task.Position
		for name, p := range policies.In(namespace) {
			if cmp.Or(query.Policy, name) != name || !within.Has(wire.KindPolicy, name) {
				continue
			}
			for _, state := range states {
				positionsOf(tx, &found, only, p.ID, string(state), after.At, after.Seq, to, size+1)
			}
		}
		err = tx.Flush()
		slices.SortFunc(found, task.Position.Compare)
		list.Items = []wire.Reminder{}
		for room := pageBytes; room > 0 && err == nil && len(list.Items) < min(size, len(found)); {
			var seqs []int64
			for _, p := range found[len(list.Items):min(len(list.Items)+listChunk, size, len(found))] {
				seqs = append(seqs, p.Seq)
			}
			var rows []*reminder
			rows, err = loadReminders(tx, `seq {in $1} ORDER BY due_at, seq`, seqs)
			for _, row := range rows {
				list.Items, room = append(list.Items, row.reply(policies.ByID(row.policy).Name)), room-len(row.contentText)
			}
		}
		if shown := len(list.Items); err == nil && shown < len(found) {
			list.Next = store.Cursor(found[shown-1])
		}
		return err
	})
	return list, err
}

// listFilter picks the reminders of one person, or of one import. The zero value picks all.
type listFilter struct {
	contact      string
	importNumber int64
}

// positionsOf adds to *found, as QueryLater would, those of the reminders that inOrder picks with args.
func positionsOf(tx *store.Tx, found *[]task.Position, only listFilter, args ...any) {
	among := `reminders o WHERE `
	if only.contact != "" {
		among, args = `reminder_people o WHERE contact = $7 AND `, append(args, only.contact)
	}
	if only.importNumber != 0 {
		args = append(args, only.importNumber)
		among += fmt.Sprintf(`(SELECT %s FROM reminders r WHERE r.seq = o.seq) = $%d AND `, task.ImportOf(wire.ImportOfReminders, "r"), len(args))
	}
	tx.QueryLater(`SELECT due_at, seq FROM `+among+inDueOrder, args, func(row store.Row) error {
		var p task.Position
		err := row.Scan(&p.At, &p.Seq)
		*found = append(*found, p)
		return err
	})
}
