package dispatch

import (
	"context"
	"errors"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// send is the last stage of an attempt. It hands the task to its target, or asks the target about an earlier send.
func (a *attempt) send() (task.Step, evidence) {
	now := a.lane.DB.Now()
	timeout := timeoutOf(a.policy, a.record)
	delivery := a.nextPart()
	if step, stopped := a.checkBeforeSend(now, timeout.limit); stopped {
		return step, evidence{}
	}

	a.lane.mu.Lock()
	a.sentAt = time.Now()
	a.lane.mu.Unlock()
	ctx, cancel := context.WithTimeout(a.lease.Context(), timeout.limit)
	defer cancel()
	if a.wantsReceipt() {
		outcome := a.route.connection.Receipt(ctx, delivery)
		return a.decide(outcome, countedTry), evidence{}
	}
	if a.route.connection.Local() && a.lane.DB.Shared() {
		go a.lease.OnExpiry(ctx, cancel)
	}
	if a.record.Terms.IsRun() && a.policy.JobsOutliveSend {
		timer := a.noteIfLong()
		defer timer.Stop()
	}

	outcome, interrupted := a.sendOrHandle(ctx, delivery)
	if interrupted {
		return a.resumeLater(), evidence{}
	}
	a.sent = true
	return a.afterSend(ctx, outcome, timeout)
}

// checkBeforeSend looks once more whether the task may go, since the guard or the mark may have taken long.
func (a *attempt) checkBeforeSend(now int64, timeout time.Duration) (_ task.Step, stopped bool) {
	r := a.record
	if expired(r, now) {
		return expire(r), true
	}
	if !a.lease.Valid() || a.lease.Interrupted() {
		return release(r), true
	}
	remembers := a.policy.DedupWindow()
	mayBeForgotten := remembers > 0 && now-r.SentAt >= (remembers-timeout).Milliseconds()
	if r.Unknown && mayBeForgotten {
		reason := i18n.Say("it may have been sent, and the service knows a repeat only for %s", wire.DurationOf(remembers))
		step := end(wire.Unconfirmed, a.part.describe(reason), nil)
		return a.part.adjust(r, step), true
	}
	return task.Step{}, false
}

// sendOrHandle runs the target's Handler if it has one, and otherwise sends. Only a Handler reports an interruption.
func (a *attempt) sendOrHandle(ctx context.Context, delivery target.Delivery) (outcome target.Outcome, interrupted bool) {
	definition := catalog.DerivedFrom(a.route.target.Name)
	if handler := a.lane.Handlers[definition.Kind]; handler != nil {
		return a.handle(ctx, handler, definition)
	}
	return a.route.connection.Send(ctx, delivery), false
}

// afterSend adds to an outcome what the sender could not know, and judges it. ctx is the context of the send.
func (a *attempt) afterSend(ctx context.Context, outcome target.Outcome, timeout sendTimeout) (task.Step, evidence) {
	failed := outcome.Kind == wire.OutcomeFailed || outcome.Kind == wire.OutcomeUnknown
	switch {
	case failed && a.lease.Interrupted():
		// A shutdown is the fault of neither the task nor the target.
		outcome.Detail = i18n.Say("%s (%s)", outcome.Detail, i18n.Say("its node was shut down"))
		outcome.TimedOut = true
		return a.decide(outcome, freeTry), evidence{}
	case outcome.Kind != wire.OutcomeAccepted && errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome.Detail = i18n.Say("%s (%s)", outcome.Detail, timeout.text())
		outcome.TimedOut = true
	case failed && time.Since(a.sentAt) >= target.DefaultTimeout:
		// A load balancer cuts a connection that has been silent for long, and the job goes on behind it.
		outcome.TimedOut = true
	}
	if !a.note.IsZero() {
		outcome.Detail = i18n.Say("%s; %s", outcome.Detail, target.PrintableText(a.note))
	}
	return a.judge(outcome)
}
