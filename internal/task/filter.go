package task

import (
	"math"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/internal/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// filter is a checked wire.Filter.
type filter struct {
	namespace  string
	targetName string
	schedule   string
	states     []wire.State
	labels     []string
	window
}

// window is the due times from from up to, but not including, to.
type window struct{ from, to int64 }

var allTime = window{math.MinInt64, math.MaxInt64}

// checkFilter takes the allowed states for the filter's own, if it names none.
func checkFilter(namespace string, given wire.Filter, allowed []wire.State) (filter, error) {
	f := filter{namespace: namespace, targetName: given.Target, schedule: given.Schedule, labels: given.Label}
	for _, list := range given.State {
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(allowed, wire.State(name)) {
				return f, problem.Field("state", "must be %s", problem.Choices(allowed))
			}
			f.states = append(f.states, wire.State(name))
		}
	}
	if f.states == nil {
		f.states = allowed
	}
	if len(f.labels) > wire.MaxLabels {
		return f, problem.Field("label", "is given more than %d times, and no task has that many", wire.MaxLabels)
	}
	for _, label := range f.labels {
		if !strings.Contains(label, ":") {
			return f, problem.Field("label", "%s has no colon; write key:value", problem.Quote(label))
		}
	}
	var err error
	f.window, err = checkWindow(given.From, given.To, given.Zone)
	return f, err
}

func checkWindow(from, to wire.Instant, zoneName string) (window, error) {
	zone, err := checkZone(zoneName)
	if err != nil {
		return window{}, err
	}
	read := func(field string, text wire.Instant, ms *int64) error {
		if text == "" {
			return nil
		}
		instant, err := timeparse.Instant(text, zone)
		if err != nil {
			return problem.Field(field, "%s", err)
		}
		*ms = instant.UnixMilli()
		return nil
	}
	w := allTime
	if err := problem.Join(read("from", from, &w.from), read("to", to, &w.to)); err != nil {
		return w, err
	}
	if w.to < w.from {
		return w, problem.Field("to", "is before from; swap them")
	}
	return w, nil
}

// targetIDs returns the named target, or all those of the namespace. Deleted ones count, since their tasks remain.
func targetIDs(targets *target.Targets, namespace, name string) ([]int64, error) {
	if name != "" {
		if t := targets.In(namespace)[name]; t != nil {
			return []int64{t.ID}, nil
		}
		return nil, unknownTarget(name)
	}
	ids := []int64{}
	for _, t := range targets.In(namespace) {
		ids = append(ids, t.ID)
	}
	return ids, nil
}

func (f *filter) wants(state wire.State) bool { return slices.Contains(f.states, state) }

// matches checks again, once a task is locked, what a search found.
func (f *filter) matches(r *Record, t *target.Target) bool {
	labels := r.Labels()
	lacks := func(label string) bool {
		key, wanted, _ := strings.Cut(label, ":")
		value, has := labels[key]
		return !has || value != wanted
	}
	return f.wants(r.State()) && (f.targetName == "" || f.targetName == t.Name) &&
		f.from <= r.DueAt && r.DueAt < f.to && !slices.ContainsFunc(f.labels, lacks)
}
