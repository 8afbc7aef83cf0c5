package scan

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// uncheckedOutcome is the outcome of an action whose item could not be read again. Waiting for a rate limit uses up no attempt.
func uncheckedOutcome(err error) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say("its item could not be checked again: %s", err)}
	if throttled, isThrottled := errors.AsType[source.Throttled](err); isThrottled {
		outcome.Kind = wire.OutcomeThrottled
		outcome.RetryAfter = max(time.Until(throttled.Until), time.Second)
	}
	return outcome
}

func isThrottled(err error) bool {
	_, throttled := errors.AsType[source.Throttled](err)
	return throttled
}

// lineMustWait reports whether a line must wait after its item could not be read, because the item may have been restricted.
// After other errors, the line goes by what the last run saw.
func (s *scan) lineMustWait(err error) bool {
	if errors.Is(err, source.ErrInDoubt) || isThrottled(err) {
		return true
	}
	return s.readers != nil && !errors.Is(err, source.ErrCannotFind)
}

// postponeLines moves the lines that are in doubt into a digest of their own, which waits, so that the rest can go.
func (d *draft) postponeLines(ctx context.Context, inDoubt []int64) error {
	found := foundOf(d.task)
	rest := dataWithFindings(d.task, without(found.Findings, inDoubt))
	postponed := *found
	postponed.Findings = inDoubt
	postponed.After = ""
	return d.moveLines(ctx, rest, func(tx *store.Tx) ([]*ActionData, error) {
		tx.Exec(`
			UPDATE findings SET decision = 'created', failed_task = '', task_error = ''
			WHERE seq {in $1} AND failed_task = $2`, inDoubt, d.task.ID)
		return []*ActionData{&postponed}, nil
	})
}
