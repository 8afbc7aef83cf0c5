package scan

import (
	"cmp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// maxFailuresKept is how many of a run's failed items get a finding. All are counted.
const maxFailuresKept = 1000

// These are the reasons of findings that were de-duplicated.
var (
	reasonRestated = i18n.Say("its row has not changed; after the upgrade its reminder's due time and title are only restated, " +
		"and nothing is sent again")
	reasonReminderUnchanged = i18n.Say("its reminder needed no change")
	reasonCancelHolds       = i18n.Say("its task had been cancelled, and that cancel holds")
	reasonDelivered         = i18n.Say("its task had been delivered already")
	reasonIDTaken           = i18n.Say("a task with its id exists already")
)

// conclude counts what became of an item. It returns what to remember of the item, and its finding if it gets one.
func (c *commit) conclude(v *verdict) (itemMemory, *finding) {
	if v.matched {
		c.counts.Matched++
	}
	if err := v.cause(); err != nil {
		return c.concludeFailed(v, err)
	}
	madeTask := v.task != nil && v.task.Seq != 0
	switch {
	case !v.matched || v.noRecipient:
		return c.concludeUnwanted(v), nil
	case v.stuck, v.isFailing() && !madeTask:
		return c.concludeFailing(v, madeTask || v.idTaken)
	case !v.needsAction:
		c.counts.Deduplicated++
		return v.next, nil
	}
	f := c.concludeAction(v)
	if v.amendment.renews {
		return v.next, f
	}
	return c.memoryAfterAction(c.env, v), f
}

// concludeFailed is for an item that could not be read, judged or rendered.
func (c *commit) concludeFailed(v *verdict, err error) (itemMemory, *finding) {
	next := v.memoryWithoutAction()
	next.Error = target.PrintableText(i18n.Of(c.source.opened.Scrub(err)))
	if c.failedLate[v.Key] {
		return next, nil // This run has counted it already.
	}
	c.counts.Failed++
	if c.counts.Failed > maxFailuresKept {
		return next, nil
	}
	f := v.newFinding()
	f.Decision = wire.DecisionFailed
	f.Reason = i18n.Text{}
	f.Error = next.Error
	f.forgetAction()
	if c.env.late {
		f.Error = i18n.Say("it is still owed for %s: %s; the next run tries again, and so does duly scan run %s --business-date %s",
			c.env.date, next.Error, c.Name, c.env.date)
	}
	return next, f
}

// concludeUnwanted is for an item that does not match, or that nobody may be told of.
func (c *commit) concludeUnwanted(v *verdict) itemMemory {
	next := v.next
	if last := v.lastTask; last != nil {
		withdrawnNow := slices.Contains(c.withdrawnTasks, last.Seq)
		if withdrawnNow || (!c.picksEvents() && c.needsRedo(last)) {
			next.ActedAt = 0 // The action never took place, so the item is acted on if it matches again.
		}
	}
	if slices.Contains(c.finishedReminders, v.was.Reminder) {
		next.Finished = true
	}
	return next
}

// concludeFailing is for an item whose action is not getting through. acted says that this run has acted on it nevertheless.
func (c *commit) concludeFailing(v *verdict, acted bool) (itemMemory, *finding) {
	f := v.newFinding()
	f.Decision = wire.DecisionFailed
	f.Error = v.failure
	f.Task = cmp.Or(v.actionID, v.was.Task)
	f.Action = nil

	var next itemMemory
	if acted {
		next = c.memoryAfterAction(c.env, v)
	} else {
		f.Reason = i18n.Text{}
		next = v.memoryWithoutAction()
		next.Presence = v.next.Presence
		next.Matched = v.next.Matched
		next.Owed = v.next.Owed
		next.Watched = v.next.Watched
	}
	next.Error = v.failure

	c.counts.Failed++
	if !v.stuck {
		c.counts.FailedActions++
	}
	if c.counts.Failed > maxFailuresKept {
		return next, nil
	}
	return next, f
}

// concludeAction is for an item that needed an action, and has not failed.
func (c *commit) concludeAction(v *verdict) *finding {
	f := v.newFinding()
	isLive := c.env.run != 0 && !c.Preview // It is neither a dry run nor a preview.
	switch {
	case v.isDuplicate(isLive):
		c.counts.Deduplicated++
		f.Decision = wire.DecisionDeduplicated
		f.Reason = v.whyDuplicate()
		if v.reminder == nil {
			f.Task = v.actionID
		}
	case isLive && v.reminder != nil && !v.reminder.Made:
		c.counts.Updated++
		f.Decision = wire.DecisionUpdated
	case isLive:
		c.counts.Created++
		f.Decision = wire.DecisionCreated
	case v.reminder != nil && v.reminder.ID == v.was.Reminder:
		c.counts.Updated++
		f.Decision = wire.DecisionPreviewed
	default:
		c.counts.Created++
		f.Decision = wire.DecisionPreviewed
	}
	if f.Decision != wire.DecisionPreviewed {
		f.Action = nil
	}
	return f
}

// isDuplicate reports whether the item's task or reminder was there already. Only a live run has tried to make it.
func (v *verdict) isDuplicate(isLive bool) bool {
	switch {
	case v.idTaken:
		return true
	case v.reminder != nil:
		return v.reminder.Restated || (isLive && !v.reminder.Changed)
	}
	return isLive && v.task != nil && v.task.Seq == 0
}

// whyDuplicate says what stood in the way of the item's action.
func (v *verdict) whyDuplicate() i18n.Text {
	switch {
	case v.reminder != nil && v.reminder.Restated:
		return reasonRestated
	case v.reminder != nil:
		return reasonReminderUnchanged
	case v.currentTask != nil && v.currentTask.End == wire.Cancelled:
		return reasonCancelHolds
	case v.currentTask != nil && v.currentTask.End == wire.Delivered:
		return reasonDelivered
	}
	return reasonIDTaken
}

// memoryAfterAction returns what to remember of an item that has been acted on.
func (s *session) memoryAfterAction(env *environment, v *verdict) itemMemory {
	next := v.next
	s.keepMarks(v, &next)
	next.Acts = v.was.Acts + 1
	next.ActedAt = env.now
	next.Finished = false
	next.Owed = false
	next.Taken = 0
	if v.idTaken || (v.task != nil && v.task.Seq == 0) {
		next.Taken = v.was.Taken + 1
	}
	if v.cameBack {
		next.Comebacks++
	}
	if s.Action.Reminder != nil {
		next.Reminder = v.actionID
		return next
	}
	next.Task = v.actionID
	next.Reminder = ""
	if v.earlierEnv == nil {
		next.Days = withDays(v.was.Days, env.date)
	}
	return next
}

// memoryWithoutAction returns what to remember of an item that could not be acted on.
// Only its readers are brought up to date, because waiting tasks are checked against them.
func (v *verdict) memoryWithoutAction() itemMemory {
	kept := v.was.itemMemory
	kept.Readers = v.next.Readers
	kept.ReadersRead = v.next.ReadersRead
	return kept
}
