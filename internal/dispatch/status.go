package dispatch

import (
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/target"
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
		if g.advance(now, t.Version); g.down() {
			*state = wire.TargetFailing
		} else if now < g.BlockedUntil {
			*state = wire.TargetThrottled
		}
		return err
	})
}
