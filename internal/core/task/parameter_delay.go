package task

import (
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func checkAfterParameter(t wire.NewTask) (when, error) {
	switch {
	case t.At != "" || t.After != "":
		return when{}, problem.Field("after_parameter", "cannot stand beside at or after; give one of the three")
	case t.AfterParameter.Name == "":
		return when{}, problem.Field("after_parameter.name", "is required; name a parameter of the type duration")
	}
	_, err := checkZone(t.Zone)
	return when{relative: true, parameter: t.AfterParameter}, err
}

// readDelays gives the creations that name a parameter its value, and those with a wall time their zone. It reads nothing if there are none.
func (s *Service) readDelays(tx *store.Tx, creations []*creation) (err error) {
	if err := s.readWallTimes(tx, creations); err != nil {
		return err
	}
	var all *catalog.Snapshot[parameter.Parameter]
	for _, c := range creations {
		p := c.when.parameter
		if p.Name == "" {
			continue
		}
		if all == nil {
			if all, err = s.parameters.Current(tx); err != nil {
				return err
			}
		}
		delay, fault := parameter.Delay(all, c.record.Namespace, p.Name, p.Key)
		if c.when.ms, c.untimed = delay.Milliseconds(), nil; fault != nil {
			c.untimed = problem.Field("after_parameter.name", "%s", fault)
		}
	}
	return nil
}
