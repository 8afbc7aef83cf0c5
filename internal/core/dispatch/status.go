package dispatch

import (
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// State says whether a target is being sent to. As with QueryLater, *state is set by the end of the next Query.
func State(tx *store.Tx, t *target.Target, state *wire.TargetState) {
	if t.Paused {
		*state = wire.TargetPaused
		return
	}
	*state = wire.TargetReady
	now := tx.Now()
	tx.QueryLater(selectGate, store.Args{t.ID}, func(row store.Row) error {
		g, _, err := scanGate(row)
		if err != nil {
			return err
		}
		g.advance(now, t.Generation())
		if g.down() {
			*state = wire.TargetFailing
		} else if now < g.BlockedUntil {
			*state = wire.TargetThrottled
		}
		return nil
	})
}

// Cause gives a target's own words for why nothing gets through, if it is throttling or turns every task down.
func Cause(tx *store.Tx, t *target.Target) (i18n.Text, error) {
	var cause i18n.Text
	now := tx.Now()
	err := tx.Query(selectGate, store.Args{t.ID}, func(row store.Row) error {
		g, _, err := scanGate(row)
		if err != nil {
			return err
		}
		g.advance(now, t.Generation())
		if g.Throttled || g.suspect() {
			cause = g.Cause
		}
		return nil
	})
	return cause, err
}

// Blocked reports whether nothing gets through to a target that has overdue tasks, and since when, if that is known.
// The target's earlier deliveries are then left out of its ratio, so that a burst that went well a moment ago cannot hide the trouble.
func Blocked(tx *store.Tx, targetID int64, state wire.TargetState) (blocked bool, since int64, err error) {
	since, err = task.StalledSince(tx, targetID)
	if err != nil {
		return false, 0, err
	}
	return since != 0 || state == wire.TargetFailing, since, nil
}
