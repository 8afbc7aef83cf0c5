package scan

import (
	"context"
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A caller may make its own task with the id that the scan's action would have. The scan then backs the caller up.

// An item may go on matching for so long after its task has ended, before it counts as failed.
const (
	// graceAfterDelivery leaves time for a receiver that does its work after it has answered.
	graceAfterDelivery = 15 * time.Minute
	// graceAfterCancel leaves time for the transaction that a cancel belongs to.
	graceAfterCancel = time.Minute
)

// expectsTasksToFinishItems reports whether a caller's task with the action's id should make its item stop matching.
func (s *session) expectsTasksToFinishItems() bool {
	return s.id != nil && !s.Preview && s.per == perMatch && !s.picksEvents() && !s.id.Uses(dateVariables...)
}

// callersTaskID returns the id of the task that may have finished an item which has changed and does not match, or "".
// A full reading need not ask, since its position says that whatever is not remembered did not match.
func (s *session) callersTaskID(env *environment, v *verdict) string {
	hasHistory := v.was.Acts > 0 || v.was.Stop != nil
	if !env.incremental || hasHistory || v.matched || !isUsable(v.Item) {
		return ""
	}
	if !s.expectsTasksToFinishItems() || s.isDated() {
		return ""
	}
	id, err := s.id.Text(v.vars)
	if err != nil || task.CheckID(id) != nil {
		return "" // An item that does not match need not have a valid id.
	}
	return id
}

// noteCallersTask remembers that an item did not match after its caller's task was delivered. The task may be nil.
func (s *session) noteCallersTask(env *environment, v *verdict, t *task.Record) {
	if t != nil && t.Owner == 0 && t.End == wire.Delivered {
		v.next.Stop = &stop{At: max(env.now, t.FinishedAt), Version: s.Version}
	}
}

// reviewEnded decides what follows for an item that matches, though its task has ended for good.
func (r *taskReview) reviewEnded(ctx context.Context, v *verdict, t *task.Record) error {
	deliveredForCaller := t.End == wire.Delivered && t.Owner == 0 && r.expectsTasksToFinishItems()
	if deliveredForCaller && v.needsAction {
		stopped, err := r.stoppedSince(ctx, v, t.FinishedAt)
		if err != nil {
			return err
		}
		if stopped {
			v.requestAction(reasonMatchedAgain)
			v.replaces = t
			return nil
		}
	}
	v.idTaken = v.needsAction

	// A watched item is read again by each run, and fails once it has gone on matching for too long.
	sinceEnd := r.env.now - t.FinishedAt
	switch {
	case deliveredForCaller:
		v.next.Watched = true
		if sinceEnd >= graceAfterDelivery.Milliseconds() {
			v.markStuck(matchesAfterDelivery(t))
		}
	case t.CancelIsFirm() && !r.picksEvents():
		v.next.Watched = true
		if sinceEnd >= graceAfterCancel.Milliseconds() {
			v.markStuck(matchesAfterCancel(t))
		}
	}
	return nil
}

func matchesAfterDelivery(t *task.Record) i18n.Text {
	return i18n.Say("it still matches, though its task %s was delivered at %s; "+
		"send that again with duly task resend, or set repeat.per to item if items are meant to go on matching",
		t.ID, wire.UnixMilli(t.FinishedAt))
}

func matchesAfterCancel(t *task.Record) i18n.Text {
	return i18n.Say("it still matches, though a program cancelled its task %s at %s, and that cancel holds; "+
		"book the task anew with duly task add --replace, or confirm the cancel with duly task cancel",
		t.ID, wire.UnixMilli(t.FinishedAt))
}

// stoppedSince reports whether an item is known not to have matched at some time after a delivery, and to have changed since.
func (r *taskReview) stoppedSince(ctx context.Context, v *verdict, deliveredAt int64) (bool, error) {
	if v.was.Matched || !v.was.Error.IsZero() {
		return false, nil
	}
	// A listing that can miss an item, or that may have been for another date, proves nothing.
	if !r.source.Traits().Exact || r.isDated() {
		return false, nil
	}
	// The proof is the item's own stop, or a later full reading that did not remember it. After a reading it must be looked up.
	var stoppedAt int64
	listed := &v.Item
	if own := v.was.Stop; own != nil && r.version(own.Version).rule.hash == r.rule.hash {
		stoppedAt = own.At
	}
	readAt, err := r.lastFullReading(ctx)
	if err != nil {
		return false, err
	}
	if readAt > stoppedAt && !r.rule.OwnClock {
		stoppedAt = readAt
		if r.source.Traits().Finds {
			listed = nil
		}
	}
	if stoppedAt < deliveredAt {
		return false, nil
	}
	// The item may only have been too young for the rule, with its task's effect still to come. So it must now match as of that time.
	then := &ActionData{Now: stoppedAt, Date: r.env.date, Shard: r.env.shard, Shards: r.env.shards}
	why, err := r.recheck(ctx, then, v.Key, listed, true)
	return err == nil && why != itemFinished, ctx.Err()
}

// lastFullReading returns the time as of which every item was last judged by the present rule, or 0.
func (r *taskReview) lastFullReading(ctx context.Context) (int64, error) {
	if r.positions == nil {
		err := r.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
			r.positions, err = loadPositions(tx, r.memoryID())
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	own, hasOwn := r.positions[shardName(r.env.shard, r.env.shards)]
	if hasOwn || r.env.run != 0 || len(r.positions) == 0 {
		return own.judgedAtWith(r.rule.hash), nil
	}
	// An explanation does not know its item's shard, so it goes by the shard that is furthest behind.
	at := int64(math.MaxInt64)
	for _, p := range r.positions {
		at = min(at, p.judgedAtWith(r.rule.hash))
	}
	return at, nil
}
