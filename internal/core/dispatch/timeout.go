package dispatch

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// sendTimeout is how long a task's send may take.
type sendTimeout struct {
	limit time.Duration
	// phrase says which setting the limit comes from. Its argument is the limit.
	phrase i18n.Phrase
}

func timeoutOf(p *target.Policy, r *task.Record) sendTimeout {
	switch {
	case r.Terms.Timeout() != 0:
		return sendTimeout{r.Terms.Timeout(), "the schedule's timeout is %s"}
	case r.Terms.IsRun():
		return sendTimeout{p.RunTimeout, "the run's timeout is %s"}
	}
	return sendTimeout{p.Timeout, "the target's timeout is %s"}
}

func (t sendTimeout) text() i18n.Text { return i18n.Say(t.phrase, wire.DurationOf(t.limit)) }

// noteIfLong starts a timer that records in the store that the send is a long job. The caller stops it when the send ends.
func (a *attempt) noteIfLong() *time.Timer {
	sending := *a.record
	lane, lease := a.lane, a.lease
	return time.AfterFunc(lane.longAfter, func() {
		if err := lane.Tasks.NoteLong(lease.Context(), &sending); err != nil {
			lane.Log.Warn("a long job could not be put on record; if this node dies, it may be started again",
				"task", sending.ID, "error", err)
		}
	})
}
