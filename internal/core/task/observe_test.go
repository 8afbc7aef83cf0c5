package task

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/wire"
)

func TestObservingATaskAllocatesNothing(t *testing.T) {
	var seen observation
	open := &Record{Seq: 1}
	ended := &Record{Seq: 1, Ending: Ending{End: wire.Delivered}, Last: &Attempt{Sent: true, Outcome: wire.OutcomeAccepted}}
	allocations := testing.AllocsPerRun(99, func() {
		seen.uncounted(open)
		seen.placed(ended)
	})
	if delivered := seen.of(0).Tasks[ledger.StateCode(wire.Delivered)]; allocations != 0 || delivered != 100 {
		t.Errorf("%v allocations for each of %d tasks", allocations, delivered)
	}
}
