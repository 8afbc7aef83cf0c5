package task

import (
	"cmp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// Terms are what only some tasks have, mostly those with an owner. They are stored as JSON. Their methods work on nil too.
type Terms struct {
	Run *wire.RunFacts `json:"run,omitempty"`
	// Nodes are the names and labels of the nodes that may send it. None means all.
	Nodes []string `json:"nodes,omitempty"`
	OwnRetry
	// TimeoutMS, unless it is 0, replaces the target's time-out.
	TimeoutMS int64 `json:"timeout_ms,omitzero"`
	// Data is nil unless the owner, or the follower, keeps something with the task.
	Data *Data `json:"-"`
	// Fault is why the owner could not make the payload.
	// The task is refused without being sent, on a retry too, until it gets a new payload.
	Fault i18n.Text `json:"fault,omitzero"`
	// Group is the same for those of an owner's tasks that may go in one batch. It never changes.
	Group string `json:"group,omitempty"`
	Batch
	// Progress is set by the dispatcher, for a message that its channel takes in parts.
	Progress *Progress `json:"progress,omitempty"`
	// WallTime is nil unless the due time was read in the namespace's zone.
	Wall *WallTime `json:"wall,omitempty"`
	// Excused marks a miss that has been dismissed or made up for, until the task is opened again.
	Excused bool `json:"excused,omitzero"`
	// Closed says how it was given up, until it is opened again.
	Closed Closure `json:"closed,omitempty"`
	// Follower is set on a caller's task that a feature has booked again.
	Follower *Follower `json:"follower,omitempty"`
	// Origin, unless it is 0, is when the work that the task stands for first came due. A restore goes by it.
	Origin int64 `json:"origin,omitzero"`
	// LongAttempt is the number of the last attempt that was seen to last for LongJob.
	LongAttempt int64 `json:"long_attempt,omitzero"`
	// ReleasedAt is when the turn of a backfilled or replayed run came. It is late only from then.
	ReleasedAt int64 `json:"released_at,omitzero"`
	// UnnamedFailure is a failure that was reported without its attempt, and that may be the repeat of an earlier report.
	UnnamedFailure *UnnamedFailure `json:"unnamed_failure,omitempty"`
}

// OwnRetry overrides the target's retry policy, in the fields that are not 0.
type OwnRetry struct {
	Attempts     int   `json:"attempts,omitzero"`
	BackoffMS    int64 `json:"backoff_ms,omitzero"`
	MaxBackoffMS int64 `json:"max_backoff_ms,omitzero"`
}

// Retry returns the target's policy, with the task's own settings in place of those that they override.
func (t *Terms) Retry(base target.Retry) target.Retry {
	if t == nil {
		return base
	}
	backoff := time.Duration(t.BackoffMS) * time.Millisecond
	maxBackoff := time.Duration(t.MaxBackoffMS) * time.Millisecond
	return target.Retry{
		Attempts:   cmp.Or(t.Attempts, base.Attempts),
		Backoff:    cmp.Or(backoff, base.Backoff),
		MaxBackoff: cmp.Or(maxBackoff, max(base.MaxBackoff, backoff)),
	}
}

// Timeout returns the task's own time-out, or 0.
func (t *Terms) Timeout() time.Duration {
	if t == nil {
		return 0
	}
	return time.Duration(t.TimeoutMS) * time.Millisecond
}

// IsRun reports whether the task is a run of a job.
func (t *Terms) IsRun() bool { return t.run() != nil }

// clone returns terms that may be changed.
func (t *Terms) clone() *Terms {
	if t == nil {
		return &Terms{}
	}
	terms := *t
	return &terms
}

func (t *Terms) run() *wire.RunFacts {
	if t == nil {
		return nil
	}
	return t.Run
}

// nodes returns the value of the queue's column nodes. A held task has none, so that no search for work reads past it.
func (r *Record) nodes() string {
	if r.Terms == nil || r.Held() {
		return ""
	}
	return strings.Join(r.Terms.Nodes, ",")
}
