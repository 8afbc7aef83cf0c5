package scan

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// An item whose task keeps being skipped or cancelled is acted on at once so many times. Then it waits, twice as long each time.
const (
	promptComebacks = 2
	firstPause      = 5 * time.Minute
	longestPause    = time.Hour
)

// taskReview holds a page's items against the tasks that their actions have, or would take the ids of.
type taskReview struct {
	*session
	outlook  *outlook
	failures map[int64]task.Failure
	// outlooks are those of the runs that made the failing tasks, by their times.
	outlooks map[moment]*outlook
	// positions is nil until it is needed.
	positions map[string]position
}

// review settles what follows for an item that matches. same is the task that has the id of its action, or nil.
func (r *taskReview) review(ctx context.Context, v *verdict, same *task.Record) error {
	if v.backdated && v.reason == "" {
		return nil
	}
	t := cmp.Or(same, r.standIn(v))
	if t == nil {
		if v.was.Owed && v.reason == "" && v.last == nil && r.hasID(v, v.was.Task) {
			r.comeBack(v, nil)
		}
		return nil
	}
	v.holder, v.next.Owed = t, false
	if t.End == wire.Delivered || t.ID != v.was.Task {
		v.next.Comebacks = 0
	}
	failure, failing := r.failures[t.Seq]
	switch {
	case failing:
		return r.mend(ctx, v, t, failure)
	case v.reason != "" && t != same:
	case r.wantsRedoing(t):
		r.redo(v, t)
	case r.backsUp(t) && r.hasID(v, t.ID):
		r.comeBack(v, t)
	case v.reason != "" && r.isSpent(v, t):
		v.over = t
	case t.End != "":
		return r.reviewEnded(ctx, v, t)
	case v.reason != "":
		v.taken = true
	case v.was.Comebacks > promptComebacks:
		v.failure, v.stuck = keepsComingBack(t.ID), true
	}
	return nil
}

// standIn returns the item's last task, if that is for the same occasion as this run's action or would be outdated by it.
func (r *taskReview) standIn(v *verdict) *task.Record {
	if v.last == nil {
		return nil
	}
	_, found := finderOf(v.last)
	switch {
	case r.per == perDay && (found == nil || found.Date != r.outlook.date):
		return nil
	case v.reason != "" && (r.id != nil || r.onEvents() || r.per == perRun):
		return nil
	}
	return v.last
}

// hasID reports that the scan's action gives the item this id, and makes it the verdict's.
func (r *taskReview) hasID(v *verdict, id string) bool {
	if r.id == nil || r.Preview {
		return false
	}
	if v.actionID == "" {
		v.actionID = r.taskID(r.outlook, v)
	}
	return v.Err == nil && v.actionID == id
}

// redo does afresh an action that never happened.
func (r *taskReview) redo(v *verdict, t *task.Record) {
	if v.reason != "" {
		return
	}
	v.reason, v.actionID = fmt.Sprintf("its last action had ended %s", t.End), t.ID
	if r.id != nil {
		v.actionID = r.taskID(r.outlook, v)
	}
}

// backsUp reports that a task ended without doing its work, in a way that leaves the work to the scan.
func (s *scan) backsUp(t *task.Record) bool {
	return s.id != nil && !s.onEvents() && (t.Owner == 0 || t.Owner == s.ID) && t.Abandoned()
}

// comeBack acts on an item that still matches after its task was skipped, or cancelled by its caller. t is nil if that has been pruned.
func (r *taskReview) comeBack(v *verdict, t *task.Record) {
	times, now := v.next.Comebacks, r.outlook.now
	v.reason, v.next.Owed = "", true
	if times >= promptComebacks {
		v.failure, v.stuck = keepsComingBack(v.actionID), true
		if now < v.was.ActedAt+pauseAfter(times).Milliseconds() {
			return
		}
	}
	switch {
	case t == nil:
		v.reason, v.cameBack = "it still matched, and its task had not been delivered", true
	// The item may have been read before whatever ended the task. The next run will know.
	case t.FinishedAt <= now:
		v.reason, v.cameBack, v.over = fmt.Sprintf("it still matched after its task was %s", t.End), true, t
	}
}

func pauseAfter(comebacks int) time.Duration {
	pause := firstPause
	for i := promptComebacks; i < comebacks && pause < longestPause; i++ {
		pause *= 2
	}
	return min(pause, longestPause)
}

func keepsComingBack(id string) string {
	return fmt.Sprintf("it keeps coming back: its task %s is skipped or cancelled again and again, so the scan acts less and less often", id)
}

// isSpent reports that a delivered task was for an earlier occasion than the one that the item now has.
func (r *taskReview) isSpent(v *verdict, t *task.Record) bool {
	// An id that has the date in it asks for one task a day.
	if !v.renewed || t.End != wire.Delivered || t.ID != v.was.Task || r.id.Uses(dateVariables...) {
		return false
	}
	if scan, _ := finderOf(t); scan == r.ID {
		return true
	}
	return t.Owner == 0 && v.was.Stop != nil && t.FinishedAt <= v.was.Stop.At
}

// mend shows an action that is being retried as failing, and has it rendered afresh unless it may have been sent.
// The commit then replaces its payload, if that is stale.
func (r *taskReview) mend(ctx context.Context, v *verdict, t *task.Record, failure task.Failure) error {
	scan, found := finderOf(t)
	own := scan == r.ID && found != nil
	callers := scan == 0 && r.hasID(v, t.ID)
	replaceable := (own || callers) && t.State() == wire.Scheduled && !t.Unknown && !failure.MaybeSent && !r.onEvents()
	if !replaceable && v.reason != "" && t.ID != v.actionID {
		return nil // it has a new occasion, and a task of its own for that
	}
	v.failure, v.actionID = actionFails+failure.Detail.TODO(), t.ID
	if callers {
		v.failure = fmt.Sprintf(callersTaskFails, t.ID, failure.Detail)
	}
	if !replaceable {
		v.reason = ""
		return nil
	}
	v.over = t
	if callers {
		v.reason = "its caller's task was failing, and has been given the item's values"
	}
	if v.reason != "" {
		return nil
	}
	v.reason = "its action was failing, and has been rendered afresh"
	return r.lookBack(ctx, v, found)
}

// lookBack has an action rendered as of the run that first made it, so that the passing of time makes no payload stale.
func (r *taskReview) lookBack(ctx context.Context, v *verdict, found *Found) error {
	then := r.outlook.moment
	then.now, then.date = found.Now, found.Date
	if r.outlooks[then] == nil {
		o, err := r.session.outlook(ctx, then)
		if err != nil {
			return err
		}
		r.outlooks[then] = o
	}
	v.earlier = r.outlooks[then]
	for _, name := range []string{"now", "business_date", "today", "vars"} {
		v.vars[name] = v.earlier.vars[name]
	}
	return nil
}
