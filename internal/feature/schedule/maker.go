package schedule

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// maxPassedTasks is how many tasks are made for occurrences that do not run. More than that are recorded as one range.
const maxPassedTasks = 100

// maker gathers the runs that one transaction makes, for ticks, requests and backfills alike.
type maker struct {
	*planner
	journal *task.Journal
	// peers is nil until a run with shards needs it.
	peers []cluster.Peer

	tasks  []*task.Owned
	shards []*run // one for each of tasks
	ranges []*run
	// passedOver is for the log.
	passedOver []passedRuns
	// gatheredBytes measures the work so far, so that a tick can keep its transaction short.
	gatheredBytes int
}

// rowBytes is what a row adds to gatheredBytes, beside its payload.
const rowBytes = 4 << 10

func newMaker(j *task.Journal) *maker {
	return &maker{planner: newPlanner(j.Tx()), journal: j}
}

// order describes a run that is to be made.
type order struct {
	*plan
	target    *target.Target
	plannedAt int64
	trigger   wire.Trigger
	// by is who made the run, for its tasks' history.
	by string
	// held makes the run wait for its turn.
	held bool
	// extra marks a run by hand that is none of the schedule's occurrences.
	extra bool
	// ending is set for a run that is only recorded, and never sent.
	ending task.Ending
}

// taskID uses the schedule's number in place of a long name. A hundred Chinese characters would pass the limit on ids.
func taskID(name string, r *run) string {
	const maxNameBytes = 200
	if len(name) > maxNameBytes {
		name = "#" + strconv.FormatInt(r.schedule, 10)
	}
	id := idPrefix + name + ":" + wire.UnixMilli(r.plannedAt).String()
	if r.shard > 0 {
		id += ":" + strconv.FormatInt(r.shard, 10)
	}
	return id
}

func (m *maker) addRun(o order) {
	for shard := range o.shards {
		m.addShard(o, shard)
	}
}

// addRuns adds a run like o at each of these planned times.
func (m *maker) addRuns(o order, times []int64) {
	for _, at := range times {
		o.plannedAt = at
		m.addRun(o)
	}
}

// addShard adds one shard's task, and its row.
func (m *maker) addShard(o order, shard int) *task.Owned {
	row := o.row()
	row.shard = int64(shard)
	row.held = o.held
	row.dueAt = o.dueAt()
	row.deadlineAt = o.deadlineAt(m.tx.Now())

	facts := &wire.RunFacts{
		Schedule:     o.Name,
		PlannedAt:    wire.UnixMilli(o.plannedAt),
		BusinessDate: row.businessDate,
		Shard:        shard,
		Shards:       o.shards,
	}
	t := o.taskOf(facts)
	t.ID = taskID(o.Name, row)
	t.DueAt = row.dueAt
	t.Held = o.held
	t.Promised = o.byTick()
	t.Ending = o.ending
	t.ExpiresAfter = o.longestWait()
	if o.byTick() {
		// The time of saving tells it from a schedule of the same name in another installation.
		t.DeliveryID = task.DeriveDeliveryID(o.Namespace, t.ID, o.SavedAt)
		m.journal.DoubtIfRestored(t)
		row.state = t.End
		row.reason = t.Reason
	}
	t.Prefer = m.preferredLease(o.ID, facts, o.Nodes)

	m.tasks = append(m.tasks, t)
	m.shards = append(m.shards, row)
	m.gatheredBytes += rowBytes + len(t.Payload)
	return t
}

// byTick reports whether the schedule itself makes the run, and not a caller.
func (o order) byTick() bool {
	return o.trigger == wire.TriggerSchedule || o.trigger == wire.TriggerCatchUp
}

// dueAt includes the jitter, unless a caller asked for the run.
func (o order) dueAt() int64 {
	if o.byTick() {
		return o.due(o.plannedAt)
	}
	return o.plannedAt
}

// deadlineAt returns when the run becomes overdue, or 0 if it never does. For a run by hand, the deadline counts from now.
func (o order) deadlineAt(now int64) int64 {
	switch {
	case o.deadline == 0 || o.trigger == wire.TriggerBackfill || o.ending.End != "":
		return 0
	case o.byTick():
		return o.dueAt() + o.deadline
	}
	return now + o.deadline
}

// taskOf returns what the plan gives the task of a shard.
func (o order) taskOf(facts *wire.RunFacts) *task.Owned {
	payload, fault := o.payloads.of(facts)
	return &task.Owned{
		Owner:   o.Definition,
		Target:  o.target,
		Payload: payload,
		By:      o.by,
		Terms:   task.Terms{Run: facts, Nodes: o.Nodes, OwnRetry: o.retry, TimeoutMS: o.timeout, Fault: fault},
	}
}

func (o order) row() *run {
	return &run{
		schedule:     o.ID,
		plannedAt:    o.plannedAt,
		shards:       int64(o.shards),
		version:      o.Version,
		target:       o.target.ID,
		trigger:      o.trigger,
		extra:        o.extra,
		businessDate: o.businessDate(o.plannedAt),
		state:        o.ending.End,
		reason:       o.ending.Reason,
		finishedAt:   o.ending.FinishedAt,
	}
}

// addEnded records occurrences that have ended without running.
func (m *maker) addEnded(o order, times []int64, state wire.State, reason i18n.Text) {
	o.ending = task.Ending{End: state, Reason: reason, FinishedAt: m.tx.Now()}
	if len(times) <= 1 || len(times)*o.shards <= maxPassedTasks {
		m.addRuns(o, times)
		return
	}
	m.ranges = append(m.ranges, o.row().spanning(times, &o.timing))
	for _, at := range times {
		m.journal.Count(o.ID, o.target.ID, at, o.ending, int64(o.shards))
	}
}

// preferredLease spreads a run's shards over the nodes that may run it. It returns the lease of this shard's node, or 0 for any.
// Another of those nodes still takes a shard that has waited a while.
func (m *maker) preferredLease(schedule int64, run *wire.RunFacts, nodes []string) int64 {
	if run.Shards == 1 {
		return 0
	}
	if m.peers == nil {
		m.peers, _ = cluster.Peers(m.tx) // the transaction keeps the error, and fails with it
	}
	eligible := slices.DeleteFunc(slices.Clone(m.peers), func(p cluster.Peer) bool { return !p.Among(nodes) })
	if len(eligible) < 2 {
		return 0
	}
	turn := (int(schedule) + run.Shard) % len(eligible)
	return eligible[turn].Lease
}

// write stores the rows of the tasks that have been made, and starts the held ones that need not wait.
func (m *maker) write(schedules []*scheduleRow) error {
	rows := m.ranges
	hasHeld := map[int64]bool{}
	for i, t := range m.tasks {
		if t.Seq == 0 { // the journal did not make it
			continue
		}
		row := m.shards[i]
		row.task = t.Seq
		row.dueAt = t.DueAt
		rows = append(rows, row)
		if row.held {
			hasHeld[row.schedule] = true
		}
	}
	insertRuns(m.tx, rows)
	m.tasks = nil
	m.shards = nil
	m.ranges = nil
	m.gatheredBytes = 0
	if err := m.journal.Write(); err != nil {
		// English only: a fault of the store goes to the log.
		return fmt.Errorf("write runs: %w", err)
	}
	withHeld := slices.DeleteFunc(slices.Clone(schedules), func(row *scheduleRow) bool { return !hasHeld[row.id] })
	if err := m.release(withHeld); err != nil {
		return err
	}
	return m.journal.Write()
}

// openTasks returns the tasks of the open runs that a condition picks.
func openTasks(tx *store.Tx, condition string, args ...any) ([]int64, error) {
	return store.Column[int64](tx, `SELECT task FROM runs WHERE state = '' AND `+condition, args...)
}

// lockWaiting locks the scheduled tasks of the open runs that a condition picks.
func (m *maker) lockWaiting(condition string, args ...any) ([]*task.Record, error) {
	seqs, err := openTasks(m.tx, condition, args...)
	if err != nil {
		return nil, err
	}
	return m.journal.LockWaiting(seqs)
}
