package alert

import (
	"cmp"
	"slices"
	"sync"

	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxSubjects is how many subjects one alert can fire about.
const maxSubjects = 1000

// reading is a subject that is past an alert's threshold.
type reading struct {
	subject wire.AlertSubject
	wire.Figures
	// detail is used in place of Figures.Detail, which is words.
	detail i18n.Text
	// latest is when it last got worse, for a metric that counts events.
	latest int64
}

// survey reads one namespace within one transaction.
type survey struct {
	*Service
	tx        *store.Tx
	namespace string
	targets   map[string]*target.Target
	// targetBacklogs gives the backlogs by target. Several alerts want them, so they are read once.
	targetBacklogs func() (map[int64]task.Backlog, error)
	// rateQueues gives, by target, the part of each backlog that waits only for a rate.
	rateQueues func() (map[int64]dispatch.RateQueue, error)
}

func (s *Service) newSurvey(tx *store.Tx, namespace string, targets *target.Targets) *survey {
	v := &survey{Service: s, tx: tx, namespace: namespace, targets: targets.In(namespace)}
	v.targetBacklogs = sync.OnceValues(func() (map[int64]task.Backlog, error) { return task.Backlogs(tx, idsOf(v.everyTarget())) })
	v.rateQueues = sync.OnceValues(v.readRateQueues)
	return v
}

// read returns an alert's readings by name. They get its threshold and its window, unless the metric has set others.
func (v *survey) read(r *rule) ([]reading, error) {
	readings, err := metrics[r.Metric].read(v, r)
	if err != nil {
		return nil, err
	}
	readings = r.withoutExcepted(readings)
	slices.SortFunc(readings, func(a, b reading) int { return cmp.Compare(a.subject.Name, b.subject.Name) })
	for i := range readings {
		found := &readings[i]
		found.Threshold = cmp.Or(found.Threshold, r.threshold)
		found.WindowMS = cmp.Or(found.WindowMS, r.window)
	}
	return readings[:min(len(readings), maxSubjects)], nil
}

// since is when an alert's window begins.
func (v *survey) since(r *rule) int64 { return v.tx.Now() - r.window }

func subject(kind wire.Kind, name string) wire.AlertSubject {
	return wire.AlertSubject{Kind: string(kind), Name: name}
}

// watches reports whether the subject of a name is within an alert's scope.
func (r *rule) watches(name string) bool { return r.scope.Name == "" || r.scope.Name == name }

// withoutExcepted returns a copy of the readings, without those whose subjects the alert lists in except.
func (r *rule) withoutExcepted(readings []reading) []reading {
	return slices.DeleteFunc(slices.Clone(readings), func(found reading) bool { return slices.Contains(r.Except, found.subject.Name) })
}
