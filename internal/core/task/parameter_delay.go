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
	if _, err := checkZone(t.Zone); err != nil {
		return when{}, err
	}
	return when{relative: true, parameter: t.AfterParameter}, nil
}

// resolveTimes completes the due times that depend on what is stored: a namespace's zone, or a parameter's value.
// It reads nothing if no creation has such a time.
func (s *Service) resolveTimes(tx *store.Tx, creations []*creation) error {
	if err := s.resolveWallTimes(tx, creations); err != nil {
		return err
	}
	return s.resolveDelays(tx, creations)
}

// resolveDelays gives each creation that names a parameter the value of that as its delay.
func (s *Service) resolveDelays(tx *store.Tx, creations []*creation) (err error) {
	var parameters *catalog.Snapshot[parameter.Parameter]
	for _, c := range creations {
		named := c.when.parameter
		if named.Name == "" {
			continue
		}
		if parameters == nil {
			parameters, err = s.parameters.Current(tx)
			if err != nil {
				return err
			}
		}
		delay, fault := parameter.Delay(parameters, c.record.Namespace, named.Name, named.Key)
		c.when.ms = delay.Milliseconds()
		c.timeErr = nil
		if fault != nil {
			c.timeErr = problem.Field("after_parameter.name", "%s", fault)
		}
	}
	return nil
}
