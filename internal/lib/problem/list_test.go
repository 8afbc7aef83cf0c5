package problem

import (
	"errors"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAListKeepsTheFirstFaultsAndCountsTheRest(t *testing.T) {
	var one, all List
	for range 150 {
		one.Add(Field("at", "is wrong"))
	}
	all.Add(Under("tasks[0]", one.Err()))
	all.Add(Under("tasks[1]", one.Err()))
	for listed, err := range map[int]error{wire.MaxProblemErrors: all.Err(), 3: First(3, all.Err())} {
		p, _ := errors.AsType[*wire.Problem](err)
		if len(p.Errors) != listed || p.MoreErrors != 300-listed ||
			!strings.HasSuffix(p.Detail, "tasks[0].at: is wrong; "+AndMore(300-listed).String()) {
			t.Errorf("listed %d and counted %d: %s", len(p.Errors), p.MoreErrors, p.Detail)
		}
	}
}
