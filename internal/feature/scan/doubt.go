package scan

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// unchecked is the outcome of an action whose item could not be read again. Waiting for a rate limit uses up no attempt.
func unchecked(err error) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO("its item could not be checked again: " + err.Error())}
	if throttled, is := errors.AsType[source.Throttled](err); is {
		outcome.Kind, outcome.RetryAfter = wire.OutcomeThrottled, max(time.Until(throttled.Until), time.Second)
	}
	return outcome
}

func isThrottled(err error) bool {
	_, is := errors.AsType[source.Throttled](err)
	return is
}

// holdsLine reports that a line must wait, where it would otherwise go by what the last run saw. Its item may have been restricted since.
func (s *scan) holdsLine(err error) bool {
	return errors.Is(err, source.ErrInDoubt) || isThrottled(err) || (s.readers != nil && !errors.Is(err, source.ErrCannotFind))
}

// setAside moves the lines that are in doubt into a digest of their own, which waits, so that the rest can go.
func (d *draft) setAside(ctx context.Context, doubted []int64) error {
	rest := dataWith(d.task, slices.DeleteFunc(slices.Clone(foundOf(d.task).Findings), func(seq int64) bool { return slices.Contains(doubted, seq) }))
	aside := new(*foundOf(d.task))
	aside.Findings, aside.After = doubted, ""
	return d.passOn(ctx, rest, func(tx *store.Tx) ([]*Found, error) {
		tx.Exec(`UPDATE findings SET decision = 'created', failed_task = '', task_error = '' WHERE seq {in $1} AND failed_task = $2`, doubted, d.task.ID)
		return []*Found{aside}, nil
	})
}
