package task

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// LatenessBounds are the inclusive upper ends of an Activity's buckets, in milliseconds.
var LatenessBounds = [...]int64{10, 50, 100, 250, 500, 1000, 2500, 5000, 15_000, 30_000, 60_000, 300_000, 900_000, 3_600_000}

// Endings counts by the state in which tasks ended.
type Endings [len(ledger.EndStates)]int64

// All yields each of those states, with its count.
func (e Endings) All(yield func(wire.State, int64) bool) {
	for code := 1; code < len(e); code++ {
		if !yield(ledger.EndStates[code], e[code]) {
			return
		}
	}
}

// Activity is what has happened to a target's tasks. Unlike the ledger, it does not take a miss back when that is retried.
type Activity struct {
	// Runs are those of Tasks that schedules made.
	Tasks, Runs Endings
	Repeats     int64
	// Lateness counts accepted sends by LatenessBounds, with a last bucket for later ones. LatenessMS is the sum of their lateness.
	// Both leave out the wait for the target's rate.
	Lateness   [len(LatenessBounds) + 1]int64
	LatenessMS int64
}

// Add adds b to a.
func (a *Activity) Add(b *Activity) {
	for code := range a.Tasks {
		a.Tasks[code] += b.Tasks[code]
		a.Runs[code] += b.Runs[code]
	}
	for bucket, sends := range b.Lateness {
		a.Lateness[bucket] += sends
	}
	a.Repeats += b.Repeats
	a.LatenessMS += b.LatenessMS
}

// Observer is told what each of this node's transactions did, once that has been committed. It must not block.
type Observer func(*target.Target, *Activity)

// Observe sets the observer.
func (s *Service) Observe(observer Observer) { s.observer.Store(&observer) }

// observation gathers a journal's activity. A transaction that is run again has a new one.
type observation struct {
	byTarget map[int64]*targetObservation
	// lastUncounted is the task that was last taken off the ledger. If it is put back as it was, it has not ended again.
	lastUncounted countedTask
}

type countedTask struct {
	seq int64
	end wire.State
}

type targetObservation struct {
	Activity
	// taskless is the part of the ledger's change that no task accounts for: the runs that were passed over as a range.
	taskless Endings
}

func (o *observation) of(target int64) *targetObservation {
	if o.byTarget == nil {
		o.byTarget = map[int64]*targetObservation{}
	}
	seen := o.byTarget[target]
	if seen == nil {
		seen = &targetObservation{}
		o.byTarget[target] = seen
	}
	return seen
}

func (o *observation) uncounted(r *Record) {
	o.lastUncounted = countedTask{seq: r.Seq, end: r.End}
	if r.End != "" {
		o.of(r.Target).taskless[ledger.StateCode(r.End)]++
	}
}

func (o *observation) placed(r *Record) {
	if a := r.Last; a != nil && a.Sent && a.Outcome == wire.OutcomeAccepted {
		late := max(0, a.StartedAt-r.LateFrom()-a.RateWait)
		bucket, _ := slices.BinarySearch(LatenessBounds[:], late)
		seen := o.of(r.Target)
		seen.Lateness[bucket]++
		seen.LatenessMS += late
	}
	if r.End == "" {
		return
	}
	seen := o.of(r.Target)
	code := ledger.StateCode(r.End)
	seen.taskless[code]--
	if o.lastUncounted == (countedTask{seq: r.Seq, end: r.End}) {
		return
	}
	seen.Tasks[code]++
	if r.Owner != 0 && r.Terms.IsRun() {
		seen.Runs[code]++
	}
}

// publish completes the observation from the ledger's changes, and gives it to the observer at the commit.
func (j *Journal) publish() {
	if j.observer == nil {
		return
	}
	// The ledger has owners' accounts too, which count the same tasks again.
	isTarget := func(account int64) bool { return j.targets.ByID(account) != nil }
	addRepeats := func(account, sends int64) {
		if isTarget(account) {
			j.observed.of(account).Repeats += sends
		}
	}
	addEndings := func(account, code, tasks int64) {
		if isTarget(account) {
			j.observed.of(account).taskless[code] += tasks
		}
	}
	j.ledger.Each(addRepeats, addEndings)

	observer := *j.observer
	for id, seen := range j.observed.byTarget {
		for code, runs := range seen.taskless {
			seen.Tasks[code] += max(0, runs)
			seen.Runs[code] += max(0, runs)
		}
		if t := j.targets.ByID(id); t != nil {
			j.tx.OnCommit(func() { observer(t, &seen.Activity) })
		}
	}
}
