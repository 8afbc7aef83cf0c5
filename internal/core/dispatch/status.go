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
	if *state = wire.TargetReady; t.Paused {
		*state = wire.TargetPaused
		return
	}
	now := tx.Now()
	tx.QueryLater(`SELECT state FROM gates WHERE target = $1`, store.Args{t.ID}, func(row store.Row) error {
		g, _, err := scanGate(row)
		if g.advance(now, t.Generation()); g.down() {
			*state = wire.TargetFailing
		} else if now < g.BlockedUntil {
			*state = wire.TargetThrottled
		}
		return err
	})
}

// Cause gives a target's own words for why nothing gets through, if it is throttling or turns every task down.
func Cause(tx *store.Tx, t *target.Target) (i18n.Text, error) {
	var cause i18n.Text
	now := tx.Now()
	err := tx.Query(`SELECT state FROM gates WHERE target = $1`, store.Args{t.ID}, func(row store.Row) error {
		g, _, err := scanGate(row)
		if g.advance(now, t.Generation()); g.Throttled || g.suspect() {
			cause = g.Cause
		}
		return err
	})
	return cause, err
}

// Blocked reports that nothing gets through to a target that has overdue tasks, and since when, if that is known.
// Its earlier deliveries then leave its ratio: a flood that went well a moment ago must not hide it.
func Blocked(tx *store.Tx, target int64, state wire.TargetState) (blocked bool, since int64, err error) {
	since, err = task.StalledSince(tx, target)
	return since != 0 || state == wire.TargetFailing, since, err
}
