package schedule

import (
	"log/slog"

	"github.com/duly-scheduler/duly/wire"
)

// passedRuns are the occurrences of one schedule that a tick passed over.
type passedRuns struct {
	order
	times []int64
}

// logPassedOver gives a schedule one line, however long the outage was.
func logPassedOver(log *slog.Logger, all []passedRuns) {
	for _, p := range all {
		first, last := p.times[0], p.times[len(p.times)-1]
		attributes := []any{
			"namespace", p.Namespace, "schedule", p.Name, "target", p.target.Name,
			"runs", len(p.times), "from", wire.UnixMilli(first).String(), "through", wire.UnixMilli(last).String(),
		}
		if len(p.times) == 1 && p.shards == 1 {
			attributes = append(attributes, "task", taskID(p.Name, &run{schedule: p.ID, plannedAt: first}))
		}
		log.Warn("runs passed over", attributes...)
	}
}
