package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// tripAfter is how many tasks in a row must fail their first attempt before the target is taken to be down.
	// Retries do not count, so a few bad payloads cannot do it.
	tripAfter = 10
	// The gap between probes of a target that is down starts at minProbeGap, and doubles.
	minProbeGap = 500 * time.Millisecond
	maxProbeGap = 5 * time.Second
	// A probe that leaves its task unconfirmed makes work for a person, so the gap between those grows further.
	maxCostlyProbeGap = 30 * time.Second
	// If a target answers with errors, it may be healthy and its tasks bad. So while it has untried tasks, the first
	// quickProbes probes go quickProbeGap apart, and later ones go searchGap apart.
	quickProbes   = 128
	quickProbeGap = 25 * time.Millisecond
	searchGap     = time.Second
	// When a probe gets through to such a target, a trial begins. For trialFor it is sent to at full speed, even if it answers with errors.
	trialFor = 10 * time.Second
)

// health is how a target has been answering. Its methods are pure.
type health struct {
	// Nothing is sent before BlockedUntil.
	BlockedUntil int64 `json:"blocked_until,omitzero"`
	Throttled    bool  `json:"throttled,omitzero"`
	Failures     int   `json:"failures,omitzero"`
	Probes       int   `json:"probes,omitzero"`
	// Guard says that the last failure came from the guard. Any answer from the guard then counts as a success.
	Guard bool `json:"guard,omitzero"`
	// Answered says that the last failure was an error that the target itself answered with.
	Answered bool `json:"answered,omitzero"`
	// SearchPaidUntil is when the quick probes so far would have been made, had they gone searchGap apart.
	SearchPaidUntil int64  `json:"search_paid_until,omitzero"`
	Search          search `json:"search,omitzero"`
	// TrialUntil is 0, or the end of a trial.
	TrialUntil int64 `json:"trial_until,omitzero"`
	// TasksAtFault says that a success has followed many errors within the trial. So the target is healthy, and its errors do not count.
	TasksAtFault bool `json:"tasks_at_fault,omitzero"`
	// Unlisted counts the tasks whose first attempts got an unlisted answer since the target last accepted a task.
	// It stops at tripAfter. See target.Outcome.Unlisted.
	Unlisted int `json:"unlisted,omitzero"`
	// Cause is what the target said when it last throttled, or gave an unlisted answer.
	Cause i18n.Text `json:"cause,omitzero"`
}

// evidence is what one attempt shows about the health of its target.
type evidence struct {
	// outcome is empty if the attempt shows nothing.
	outcome wire.Outcome
	detail  i18n.Text
	// fromGuard says that the attempt got no further than the guard.
	fromGuard bool
	firstTry  bool
	// answered says that the target itself answered with the failure.
	answered bool
	unlisted bool
	// probe says that the target was taken to be down, and untriedProbe that the task had not been tried before.
	probe, untriedProbe bool
	leftUnconfirmed     bool
	throttledUntil      int64
}

func (e evidence) failed() bool {
	return e.outcome == wire.OutcomeFailed || e.outcome == wire.OutcomeUnknown
}

func (h *health) down() bool { return h.Failures >= tripAfter && h.TrialUntil == 0 }

// probing reports whether sends go one at a time until one succeeds.
func (h *health) probing() bool { return h.down() || h.Throttled }

// suspect reports whether so many tasks have had unlisted answers that the fault may be the target's after all.
func (h *health) suspect() bool { return h.Unlisted >= tripAfter }

// learn updates the health after one attempt.
func (h *health) learn(e evidence, now int64) {
	// An answer from the guard shows that the trouble is over only if the trouble was the guard's.
	showsRecovery := e.outcome != "" && (h.Guard || !e.fromGuard)
	switch {
	case e.outcome == wire.OutcomeThrottled:
		h.Throttled = true
		h.Cause = e.detail
		h.BlockedUntil = max(h.BlockedUntil, e.throttledUntil)
	case e.failed():
		h.learnFailure(e, now)
	case showsRecovery:
		h.learnSuccess(now)
	}
	h.countUnlisted(e)
}

func (h *health) countUnlisted(e evidence) {
	switch {
	case e.outcome == wire.OutcomeAccepted:
		h.Unlisted = 0
		if !h.Throttled {
			h.Cause = i18n.Text{}
		}
	case e.unlisted && e.firstTry && !h.suspect() && !h.Throttled:
		h.Unlisted++
		h.Cause = e.detail
	}
}

func (h *health) learnFailure(e evidence, now int64) {
	if h.down() {
		h.Guard = e.fromGuard
		h.Answered = e.answered
		if e.probe {
			h.Probes++
			gap := h.nextProbeGap(e, now)
			h.block(now, gap)
		}
		return
	}
	if !e.firstTry || (e.answered && h.TasksAtFault) {
		return
	}
	h.Guard = e.fromGuard
	h.Answered = e.answered
	h.Failures++
	// A trial excuses only the errors that the target answers with. One that stops answering is down at once.
	if h.Failures >= tripAfter && !e.answered {
		h.stopTrial()
	}
	if h.down() {
		h.block(now, minProbeGap)
	}
}

func (h *health) learnSuccess(now int64) {
	next := health{TrialUntil: h.TrialUntil, TasksAtFault: h.TasksAtFault, Unlisted: h.Unlisted, Cause: h.Cause}
	switch {
	case h.down() && h.Answered:
		next.TrialUntil = now + trialFor.Milliseconds()
	case h.TrialUntil != 0 && h.Failures >= tripAfter:
		next.TasksAtFault = true
	}
	// An answer to an earlier request does not lift a pause that the target asked for.
	if h.Throttled && now < h.BlockedUntil {
		next.Throttled = true
		next.BlockedUntil = h.BlockedUntil
	}
	*h = next
}

// nextProbeGap returns how long to wait after a probe that has failed. It also counts the probe against quickProbes.
func (h *health) nextProbeGap(e evidence, now int64) time.Duration {
	doubled := minProbeGap << min(h.Probes, 8)
	if e.leftUnconfirmed {
		return min(doubled, maxCostlyProbeGap)
	}
	if !e.answered || !e.untriedProbe {
		return min(doubled, maxProbeGap)
	}
	h.SearchPaidUntil = max(h.SearchPaidUntil, now) + searchGap.Milliseconds()
	owed := time.Duration(h.SearchPaidUntil-now) * time.Millisecond
	return max(quickProbeGap, owed-quickProbes*searchGap)
}

func (h *health) block(now int64, gap time.Duration) {
	h.BlockedUntil = max(h.BlockedUntil, now+gap.Milliseconds())
}

// endTrial ends a trial whose time is over. If its last tasks all failed, the target is then down again.
func (h *health) endTrial(now int64) {
	if h.TrialUntil <= now {
		h.stopTrial()
	}
}

func (h *health) stopTrial() {
	h.TrialUntil = 0
	h.TasksAtFault = false
}

// stepBack moves every time back when the clock has gone back, so that waits keep their lengths.
func (h *health) stepBack(ms int64) {
	h.BlockedUntil = max(0, h.BlockedUntil-ms)
	h.SearchPaidUntil = max(0, h.SearchPaidUntil-ms)
	h.TrialUntil = max(0, h.TrialUntil-ms)
}
