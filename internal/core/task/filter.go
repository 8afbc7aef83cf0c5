package task

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/wire"
)

// filter is a checked wire.Filter.
type filter struct {
	namespace  string
	targetName string
	owner      catalog.Key
	states     []wire.State
	labels     []string
	// importNumber is looked up from importName by each search.
	importName   string
	importNumber int64
	scope        *scope.Scope
	// noSteps limits a search to the scope's targets, and leaves out the steps of reminders, whose scope is their policy.
	noSteps bool
	ledger.Window
}

// checkFilter checks a caller's filter. If that names no states, it picks all the allowed ones.
func checkFilter(namespace string, within *scope.Scope, given wire.Filter, allowed []wire.State) (filter, error) {
	states, err := checkStates(given.State, allowed)
	if err != nil {
		return filter{}, err
	}
	if err := checkLabelFilter(given.Label); err != nil {
		return filter{}, err
	}
	owner, ownerErr := ownerKey(given)
	window, windowErr := checkWindow(given.From, given.To, given.Zone)
	if err := problem.Join(ownerErr, windowErr, checkScope(within, given)); err != nil {
		return filter{}, err
	}
	return filter{
		namespace:  namespace,
		targetName: given.Target,
		owner:      owner,
		states:     states,
		labels:     given.Label,
		importName: given.Import,
		scope:      within,
		Window:     window,
	}, nil
}

// checkStates reads lists of states with commas between them.
func checkStates(lists []string, allowed []wire.State) ([]wire.State, error) {
	if len(lists) == 0 {
		return allowed, nil
	}
	var states []wire.State
	for _, list := range lists {
		for name := range strings.SplitSeq(list, ",") {
			if !slices.Contains(allowed, wire.State(name)) {
				return nil, problem.Field("state", "must be %s", problem.Choices(allowed))
			}
			states = append(states, wire.State(name))
		}
	}
	return states, nil
}

func checkLabelFilter(labels []string) error {
	if len(labels) > wire.MaxLabels {
		return problem.Field("label", "is given more than %d times, and no task has that many", wire.MaxLabels)
	}
	for _, label := range labels {
		if !strings.Contains(label, ":") {
			return problem.Field("label", "%s has no colon; write key:value", problem.Quote(label))
		}
	}
	return nil
}

func checkWindow(from, to wire.Instant, zoneName string) (w ledger.Window, err error) {
	w.From, w.To, err = field.Window(from, to, zoneName, nil)
	return w, err
}

// targetsNamed returns the id of the named target, or without a name those of all the namespace's targets.
// Deleted ones count, since their tasks remain.
func targetsNamed(targets *target.Targets, namespace, name string) ([]int64, error) {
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

// targetIDs returns the targets whose tasks the filter may pick.
func (f *filter) targetIDs(targets *target.Targets) ([]int64, error) {
	if f.scope != nil && f.targetName == "" {
		return f.scope.IDs(wire.KindTarget), nil
	}
	return targetsNamed(targets, f.namespace, f.targetName)
}

// ownedBy returns the filter, narrowed to one definition's tasks.
func (f *filter) ownedBy(owner int64) *filter {
	owned := *f
	owned.labels = append([]string{ownerLabel(owner)}, f.labels...)
	return &owned
}

func (f *filter) wants(state wire.State) bool { return slices.Contains(f.states, state) }

// matches reports whether the filter picks a task. A task may change between a search and its lock, so it is checked again.
func (f *filter) matches(r *Record, t *target.Target) bool {
	onTarget := f.targetName == "" || f.targetName == t.Name
	inWindow := f.From <= r.DueAt && r.DueAt < f.To
	return r.Within(f.scope) && f.wants(r.State()) && onTarget && inWindow && r.hasLabels(f.labels)
}

// hasLabels reports whether the task has all of these labels, each written as key:value.
func (r *Record) hasLabels(wanted []string) bool {
	labels := r.Labels()
	for _, label := range wanted {
		key, wantedValue, _ := strings.Cut(label, ":")
		if value, has := labels[key]; !has || value != wantedValue {
			return false
		}
	}
	return true
}
