package alert

import (
	"context"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// answerOrders has a real dispatcher make so many sends to orders, all with one outcome.
func (f *fixture) answerOrders(sends int, outcome target.Outcome) {
	sent := make(chan struct{}, 100)
	f.Answer = func(context.Context, string, target.Delivery) target.Outcome {
		sent <- struct{}{}
		return outcome
	}
	member, err := cluster.Join(f.T.Context(), f.DB, cluster.Config{Name: "a", Term: time.Hour, Log: f.alerts.Log})
	f.Must(err)
	node := dispatch.New(dispatch.Config{DB: f.DB, Tasks: f.Tasks, Targets: f.Targets, Kind: f.Kind, Member: member, Log: f.alerts.Log})
	defer node.Drain()
	f.Must(node.Sweep(f.T.Context()))
	for range sends {
		<-sent
	}
}

func TestATargetThatHoldsAllItsTasksAlertsWithTheVendorsWords(t *testing.T) {
	const ratio = "Target orders: 0% delivered, below 95%: 0 of 12 tasks expected in the last 5 minutes (12 overdue). "
	for name, c := range map[string]struct {
		sends   int
		outcome target.Outcome
		want    string
	}{
		"quota": {1, target.Outcome{Kind: wire.OutcomeThrottled, RetryAfter: time.Hour, Detail: i18n.Verbatim("550 5.4.5 Daily limit")},
			"Its receiver has asked for a pause. Cause: 550 5.4.5 Daily limit"},
		"unlisted": {12, target.Outcome{Kind: wire.OutcomeFailed, TaskOnly: true, Unlisted: true, Detail: i18n.Verbatim("code 7")},
			"Cause: code 7"},
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(_ *testing.T, f *fixture) {
				f.only(wire.MetricDeliveryRatio)
				f.due("orders", 12)
				f.answerOrders(c.sends, c.outcome)
				f.says(every)
				f.says(time.Minute, ratio+c.want)
			})
		})
	}
}
