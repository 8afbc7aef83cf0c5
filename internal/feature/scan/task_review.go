package scan

import (
	"cmp"
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// An item whose task keeps being skipped or cancelled is acted on at once the first few times.
// After that it waits, twice as long each time.
const (
	comebacksWithoutPause = 2
	firstPause            = 5 * time.Minute
	longestPause          = time.Hour
)

var (
	reasonTaskUndelivered = i18n.Say("it still matched, and its task had not been delivered")
	reasonCallersTask     = i18n.Say("its caller's task was failing, and has been given the item's values")
	reasonRenderedAgain   = i18n.Say("its action was failing, and has been rendered afresh")
)

// taskReview compares a page's items with the tasks of their earlier actions, and with tasks that have the ids of their new ones.
type taskReview struct {
	*session
	env      *environment
	failures map[int64]task.Failure
	// earlierEnvs holds the environments of the runs that made the failing tasks.
	earlierEnvs map[moment]*environment
	// positions is nil until it is needed.
	positions map[string]position
}

// review decides what follows for an item that matches. sameID is the task that has the id of its action, or nil.
func (r *taskReview) review(ctx context.Context, v *verdict, sameID *task.Record) error {
	if v.backdated && !v.needsAction {
		return nil
	}
	t := cmp.Or(sameID, r.relevantLastTask(v))
	if t == nil {
		pruned := v.was.Owed && !v.needsAction && v.lastTask == nil
		if pruned && r.actionIDOf(v) == v.was.Task && v.was.Task != "" {
			r.comeBack(v, nil)
		}
		return nil
	}
	v.currentTask = t
	v.next.Owed = false
	if t.End == wire.Delivered || t.ID != v.was.Task {
		v.next.Comebacks = 0
	}
	failure, failing := r.failures[t.Seq]
	switch {
	case failing:
		return r.reviewFailing(ctx, v, t, failure)
	case v.needsAction && t != sameID:
		// The new action gets a task of its own.
	case r.needsRedo(t):
		r.redo(v, t)
	case r.leavesWorkToScan(t) && r.actionIDOf(v) == t.ID:
		r.comeBack(v, t)
	case v.needsAction && r.wasForEarlierOccasion(v, t):
		v.replaces = t
	case t.End != "":
		return r.reviewEnded(ctx, v, t)
	case v.needsAction:
		v.idTaken = true
	case v.was.Comebacks > comebacksWithoutPause:
		v.markStuck(keepsComingBack(t.ID))
	}
	return nil
}

// relevantLastTask returns the item's last task, if that is for the same occasion as this run's action, or would be outdated by it.
func (r *taskReview) relevantLastTask(v *verdict) *task.Record {
	if v.lastTask == nil {
		return nil
	}
	_, found := scanOf(v.lastTask)
	switch {
	case r.per == perDay && (found == nil || found.Date != r.env.date):
		return nil
	case v.needsAction && (r.id != nil || r.picksEvents() || r.per == perRun):
		return nil
	}
	return v.lastTask
}

// actionIDOf returns the id that the scan's action.id gives the item, or "" if it gives none. The verdict keeps the id.
func (r *taskReview) actionIDOf(v *verdict) string {
	if r.id == nil || r.Preview {
		return ""
	}
	if v.actionID == "" {
		v.actionID = r.taskID(r.env, v)
	}
	if v.Err != nil {
		return ""
	}
	return v.actionID
}

// redo repeats an action that never took place.
func (r *taskReview) redo(v *verdict, t *task.Record) {
	if v.needsAction {
		return
	}
	v.requestAction(i18n.Say("its last action had ended %s", i18n.Value(t.End)))
	v.actionID = t.ID
	if r.id != nil {
		v.actionID = r.taskID(r.env, v)
	}
}

// leavesWorkToScan reports whether a task ended without doing its work, in a way that lets the scan book it anew.
func (s *scan) leavesWorkToScan(t *task.Record) bool {
	isCallersOrOwn := t.Owner == 0 || t.Owner == s.ID
	return s.id != nil && !s.picksEvents() && isCallersOrOwn && t.Abandoned()
}

// comeBack acts on an item that still matches after its task was skipped, or cancelled by its caller.
// The task is nil if it has been pruned.
func (r *taskReview) comeBack(v *verdict, t *task.Record) {
	v.dropAction()
	v.next.Owed = true
	if v.next.Comebacks >= comebacksWithoutPause {
		v.markStuck(keepsComingBack(v.actionID))
		if r.env.now < v.was.ActedAt+pauseAfter(v.next.Comebacks).Milliseconds() {
			return
		}
	}
	if t == nil {
		v.requestAction(reasonTaskUndelivered)
		v.cameBack = true
		return
	}
	if t.FinishedAt > r.env.now {
		return // The item may have been read before whatever ended the task. The next run will know.
	}
	v.requestAction(i18n.Say("it still matched after its task was %s", i18n.Value(t.End)))
	v.cameBack = true
	v.replaces = t
}

func pauseAfter(comebacks int) time.Duration {
	pause := firstPause
	for i := comebacksWithoutPause; i < comebacks && pause < longestPause; i++ {
		pause *= 2
	}
	return min(pause, longestPause)
}

func keepsComingBack(taskID string) i18n.Text {
	return i18n.Say("it keeps coming back: its task %s is skipped or cancelled again and again, "+
		"so the scan acts less and less often", taskID)
}

// wasForEarlierOccasion reports whether a task was delivered for an occasion before the one that the item has now.
func (r *taskReview) wasForEarlierOccasion(v *verdict, t *task.Record) bool {
	if !v.newOccasion || t.End != wire.Delivered || t.ID != v.was.Task {
		return false
	}
	if r.id.Uses(dateVariables...) {
		return false // An id with the date in it asks for one task a day.
	}
	if scanID, _ := scanOf(t); scanID == r.ID {
		return true
	}
	return t.Owner == 0 && v.was.Stop != nil && t.FinishedAt <= v.was.Stop.At
}

// reviewFailing counts an item as failing while its task is being retried. Unless the task may have been sent, the action is
// rendered again, and the commit replaces the task's payload if that is stale.
func (r *taskReview) reviewFailing(ctx context.Context, v *verdict, t *task.Record, failure task.Failure) error {
	scanID, found := scanOf(t)
	isOwn := scanID == r.ID && found != nil
	isCallers := scanID == 0 && r.actionIDOf(v) == t.ID
	surelyUnsent := t.State() == wire.Scheduled && !t.Unknown && !failure.MaybeSent
	replaceable := (isOwn || isCallers) && surelyUnsent && !r.picksEvents()
	if !replaceable && v.needsAction && t.ID != v.actionID {
		return nil // The item has a new occasion, which gets a task of its own.
	}
	v.actionID = t.ID
	v.failure = actionIsFailing(failure.Detail)
	if isCallers {
		v.failure = i18n.Say("its caller's task %s is failing: %s; mend the row and run the scan, or correct the task with duly task edit",
			t.ID, failure.Detail)
	}
	if !replaceable {
		v.dropAction()
		return nil
	}
	v.replaces = t
	if isCallers {
		v.requestAction(reasonCallersTask)
	}
	if v.needsAction {
		return nil
	}
	v.requestAction(reasonRenderedAgain)
	return r.renderAsOfFirstRun(ctx, v, found)
}

// renderAsOfFirstRun gives an item the time of the run that first made its task. Otherwise the passing of time would make payloads stale.
func (r *taskReview) renderAsOfFirstRun(ctx context.Context, v *verdict, found *ActionData) error {
	then := r.env.moment
	then.now = found.Now
	then.date = found.Date
	if r.earlierEnvs[then] == nil {
		env, err := r.environmentAt(ctx, then)
		if err != nil {
			return err
		}
		r.earlierEnvs[then] = env
	}
	v.earlierEnv = r.earlierEnvs[then]
	for _, name := range []string{"now", "business_date", "today", "vars"} {
		v.vars[name] = v.earlierEnv.vars[name]
	}
	return nil
}
