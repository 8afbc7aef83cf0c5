package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Handler does a task's work in this process, in place of a send. Each of its definitions has a derived target,
// and so its own lane, limits and account in the ledger.
type Handler interface {
	// Run makes one attempt. Its context ends as soon as another node could take the task over.
	// With ErrInterrupted the task goes back into the queue, and uses up no attempt.
	Run(ctx context.Context, claim Claim) (target.Outcome, error)
}

// ErrInterrupted says that work has stopped through no fault of its own, as in a shutdown, and can go on elsewhere or later.
var ErrInterrupted = i18n.Errorf("it was interrupted")

// resumeAfter keeps a node from taking interrupted work back at once.
const resumeAfter = 100 * time.Millisecond

// Claim is a task that this node has claimed for a Handler.
type Claim struct {
	*task.Record
	// Definition is the one that the task's target is derived from.
	Definition catalog.Key
	// StillClaimed reports whether this node still has the claim. If so, it keeps the claim until tx ends.
	StillClaimed func(tx *store.Tx) (bool, error)
}

// handle runs the handler of the attempt's target.
func (a *attempt) handle(ctx context.Context, handler Handler, definition catalog.Key) (outcome target.Outcome, interrupted bool) {
	run := func(ctx context.Context, _ target.Delivery) target.Outcome {
		outcome, err := handler.Run(ctx, Claim{Record: a.record, Definition: definition, StillClaimed: a.stillClaimed})
		interrupted = errors.Is(err, ErrInterrupted)
		if err != nil {
			outcome.Kind = wire.OutcomeFailed
			outcome.Detail = i18n.Of(err)
		}
		outcome.TaskOnly = true // there is no receiver that could be down
		return outcome
	}
	outcome = a.route.connection.Call(ctx, a.delivery, run)
	return outcome, interrupted
}

// resumeLater gives back a task whose work was interrupted.
func (a *attempt) resumeLater() task.Step {
	step := release(a.record)
	step.RunAt = a.lane.DB.Now() + resumeAfter.Milliseconds()
	return step
}
