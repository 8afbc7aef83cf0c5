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
	// A target that answers with errors may be well, and its tasks bad. So while it has untried tasks, quickProbes of them
	// go quickProbeGap apart, and then one in each searchGap.
	quickProbes   = 128
	quickProbeGap = 25 * time.Millisecond
	searchGap     = time.Second
	// trialFor is how long such a target is sent to at full speed once a probe has got through, whatever errors it answers with.
	trialFor = 10 * time.Second
)

// health is how a target has been answering. Its methods are pure.
type health struct {
	// Nothing is sent before BlockedUntil.
	BlockedUntil int64 `json:"blocked_until,omitzero"`
	Throttled    bool  `json:"throttled,omitzero"`
	Failures     int   `json:"failures,omitzero"`
	Probes       int   `json:"probes,omitzero"`
	// Guard says that the last failure was the guard's, so that any answer of the guard's ends the trouble.
	Guard bool `json:"guard,omitzero"`
	// Answered says that the last failure was an answer of the target's own.
	Answered bool `json:"answered,omitzero"`
	// SearchPaidUntil is when the quick probes so far would have been made, had they gone searchGap apart.
	SearchPaidUntil int64  `json:"search_paid_until,omitzero"`
	Search          search `json:"search,omitzero"`
	// TrialUntil is 0, or the end of a trial.
	TrialUntil int64 `json:"trial_until,omitzero"`
	// TasksAtFault says that a success has followed a row of errors within the trial. So the target is well, and its errors do not count.
	TasksAtFault bool `json:"tasks_at_fault,omitzero"`
	// Unlisted counts the tasks whose first attempts have had an unlisted answer since the target last accepted one. It stops at tripAfter.
	Unlisted int `json:"unlisted,omitzero"`
	// Cause is what the target said when it last throttled, or gave an unlisted answer.
	Cause i18n.Text `json:"cause,omitzero"`
}

// verdict is what one attempt says about its target.
type verdict struct {
	outcome   wire.Outcome // empty if it says nothing
	guard     bool         // it got no further than the guard
	first     bool
	answered  bool // the target itself answered with the failure
	probe     bool
	searching bool  // the probe was an untried task
	costly    bool  // it left its task unconfirmed
	until     int64 // of a throttle
	unlisted  bool
	detail    string
}

func (v verdict) failed() bool {
	return v.outcome == wire.OutcomeFailed || v.outcome == wire.OutcomeUnknown
}

func (h *health) down() bool { return h.Failures >= tripAfter && h.TrialUntil == 0 }

// wary reports whether sends go one at a time until one succeeds.
func (h *health) wary() bool { return h.down() || h.Throttled }

// suspect reports whether so many tasks have had unlisted answers that the fault may be the target's after all.
func (h *health) suspect() bool { return h.Unlisted >= tripAfter }

func (h *health) learn(v verdict, now int64) {
	switch {
	case v.outcome == wire.OutcomeThrottled:
		h.Throttled, h.Cause = true, i18n.TODO(v.detail)
		h.BlockedUntil = max(h.BlockedUntil, v.until)
	case v.failed():
		h.learnFailure(v, now)
	case v.outcome != "" && (h.Guard || !v.guard):
		h.learnSuccess(now)
	}
	switch {
	case v.outcome == wire.OutcomeAccepted:
		if h.Unlisted = 0; !h.Throttled {
			h.Cause = i18n.Text{}
		}
	case v.unlisted && v.first && !h.suspect() && !h.Throttled:
		h.Unlisted, h.Cause = h.Unlisted+1, i18n.TODO(v.detail)
	}
}

func (h *health) learnFailure(v verdict, now int64) {
	if h.down() {
		h.Guard, h.Answered = v.guard, v.answered
		if v.probe {
			h.Probes++
			h.block(now, h.probeGap(v, now))
		}
		return
	}
	if !v.first || (v.answered && h.TasksAtFault) {
		return
	}
	h.Guard, h.Answered = v.guard, v.answered
	h.Failures++
	if h.Failures >= tripAfter && !v.answered {
		h.TrialUntil, h.TasksAtFault = 0, false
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
		next.Throttled, next.BlockedUntil = true, h.BlockedUntil
	}
	*h = next
}

// probeGap returns how long to wait after a probe that has failed.
func (h *health) probeGap(v verdict, now int64) time.Duration {
	doubled := minProbeGap << min(h.Probes, 8)
	if v.costly {
		return min(doubled, maxCostlyProbeGap)
	}
	if !v.answered || !v.searching {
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
		h.TrialUntil, h.TasksAtFault = 0, false
	}
}

// stepBack follows a step of the clock, so that waits keep their lengths.
func (h *health) stepBack(ms int64) {
	h.BlockedUntil = max(0, h.BlockedUntil-ms)
	h.SearchPaidUntil = max(0, h.SearchPaidUntil-ms)
	h.TrialUntil = max(0, h.TrialUntil-ms)
}
