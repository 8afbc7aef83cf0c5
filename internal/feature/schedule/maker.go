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

// maxPassedTasks is how many tasks are made for occurrences that do not run. More go on record as a range.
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
	passedOver []passing
	// work is what has been gathered, in bytes, with rowBytes for each row.
	work int
}

const rowBytes = 4 << 10

func newMaker(j *task.Journal) *maker {
	return &maker{planner: newPlanner(j.Tx()), journal: j}
}

// order is a run that is to be made.
type order struct {
	*plan
	target      *target.Target
	plannedAt   int64
	cause       wire.Trigger
	by          string
	held, extra bool
	// With an ending it is only put on record.
	ending task.Ending
}

// taskID keeps within the limit on ids, which a name of a hundred Chinese characters would not.
func taskID(name string, r *run) string {
	if len(name) > 200 {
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

func (m *maker) addShard(o order, shard int) *task.Owned {
	now, ticked := m.tx.Now(), o.cause == wire.TriggerSchedule || o.cause == wire.TriggerCatchUp
	r := o.row()
	r.shard, r.dueAt, r.held = int64(shard), o.plannedAt, o.held
	if ticked {
		r.dueAt = o.due(o.plannedAt)
	}
	switch {
	case o.deadline == 0 || o.cause == wire.TriggerBackfill || r.state != "":
	case ticked:
		r.deadlineAt = r.dueAt + o.deadline
	default:
		r.deadlineAt = now + o.deadline
	}
	facts := &wire.RunFacts{Schedule: o.Name, PlannedAt: wire.UnixMilli(o.plannedAt), BusinessDate: r.businessDate, Shard: shard, Shards: o.shards}
	t := o.taskOf(facts)
	t.ID, t.DueAt = taskID(o.Name, r), r.dueAt
	t.Held, t.Promised, t.Ending, t.ExpiresAfter = o.held, ticked, o.ending, o.longestWait()
	if ticked {
		// The time of saving tells it from a schedule of the same name in another installation.
		t.DeliveryID = task.DeriveDeliveryID(o.Namespace, t.ID, o.SavedAt)
		m.journal.DoubtIfRestored(t)
		r.state, r.reason = t.End, t.Reason.TODO()
	}
	t.Prefer = m.prefer(o.ID, facts, o.Nodes)
	m.tasks, m.shards, m.work = append(m.tasks, t), append(m.shards, r), m.work+rowBytes+len(t.Payload)
	return t
}

// taskOf returns what the plan gives the task of a shard.
func (o order) taskOf(facts *wire.RunFacts) *task.Owned {
	payload, fault := o.payloads.of(facts)
	return &task.Owned{
		Owner: o.Definition, Target: o.target, Payload: payload, By: o.by,
		Terms: task.Terms{Run: facts, Nodes: o.Nodes, OwnRetry: o.retry, TimeoutMS: o.timeout, Fault: fault},
	}
}

func (o order) row() *run {
	return &run{
		schedule: o.ID, plannedAt: o.plannedAt, shards: int64(o.shards), version: o.Version, target: o.target.ID, cause: o.cause, extra: o.extra,
		businessDate: o.businessDate(o.plannedAt), state: o.ending.End, reason: o.ending.Reason.TODO(), finishedAt: o.ending.FinishedAt,
	}
}

// addUnrun puts occurrences on record that have ended without running.
func (m *maker) addUnrun(o order, times []int64, state wire.State, reason string) {
	o.ending = task.Ending{End: state, Reason: i18n.TODO(reason), FinishedAt: m.tx.Now()}
	if len(times) <= 1 || len(times)*o.shards <= maxPassedTasks {
		for _, o.plannedAt = range times {
			m.addRun(o)
		}
		return
	}
	m.ranges = append(m.ranges, o.row().spanning(times, &o.timing))
	for _, at := range times {
		m.journal.Count(o.ID, o.target.ID, at, o.ending, int64(o.shards))
	}
}

// prefer deals a run's shards out to the nodes that may run it. Any of those takes one that has waited a while.
func (m *maker) prefer(schedule int64, run *wire.RunFacts, nodes []string) (lease int64) {
	if run.Shards == 1 {
		return 0
	}
	if m.peers == nil {
		m.peers, _ = cluster.Peers(m.tx) // its error is the transaction's
	}
	fit := slices.DeleteFunc(slices.Clone(m.peers), func(p cluster.Peer) bool { return !p.Among(nodes) })
	if len(fit) < 2 {
		return 0
	}
	return fit[(int(schedule)+run.Shard)%len(fit)].Lease
}

// write stores the rows of the tasks that have been made, and starts the held ones that need not wait.
func (m *maker) write(schedules []*progress) error {
	rows, waiting := m.ranges, map[int64]bool{}
	for i, t := range m.tasks {
		if r := m.shards[i]; t.Seq != 0 {
			r.task, r.dueAt = t.Seq, t.DueAt
			rows, waiting[r.schedule] = append(rows, r), waiting[r.schedule] || r.held
		}
	}
	insertRuns(m.tx, rows)
	m.tasks, m.shards, m.ranges, m.work = nil, nil, nil, 0
	if err := m.journal.Write(); err != nil {
		return fmt.Errorf("write runs: %w", err)
	}
	if err := m.release(slices.DeleteFunc(slices.Clone(schedules), func(p *progress) bool { return !waiting[p.id] })); err != nil {
		return err
	}
	return m.journal.Write()
}

// openTasks returns the tasks of the open runs that a condition picks.
func openTasks(tx *store.Tx, condition string, args ...any) ([]int64, error) {
	return store.Column[int64](tx, `SELECT task FROM runs WHERE state = '' AND `+condition, args...)
}
