package schedule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// showRuns turns rows into runs, in the words of the request's reader. The rows of one run must lie together.
func showRuns(tx *store.Tx, d *catalog.Definition, rows []*run) ([]wire.ScheduleRun, error) {
	open, err := loadOpenShards(tx, rows)
	if err != nil {
		return nil, err
	}
	view := runView{schedule: d.Name, open: open, now: tx.Now(), language: i18n.Reader(tx.Context())}
	runs := []wire.ScheduleRun{}
	for len(rows) > 0 {
		count := 1
		for count < len(rows) && rows[count].plannedAt == rows[0].plannedAt {
			count++
		}
		shards := rows[:count]
		slices.SortFunc(shards, func(a, b *run) int { return cmp.Compare(a.shard, b.shard) })
		runs = append(runs, view.showRun(shards))
		rows = rows[count:]
	}
	return runs, nil
}

// openShard is how the task of an open shard stands, which its row does not say.
type openShard struct {
	state  wire.State
	reason i18n.Text
	// node is the one that has claimed it, if any has.
	node string
}

// loadOpenShards returns those among the rows, by their tasks' numbers.
func loadOpenShards(tx *store.Tx, rows []*run) (map[int64]openShard, error) {
	var seqs []int64
	for _, r := range rows {
		if r.isOpen() {
			seqs = append(seqs, r.task)
		}
	}
	tasks, err := task.LoadWithoutData(tx, seqs)
	if err != nil || len(tasks) == 0 {
		return nil, err
	}
	peers, err := cluster.Peers(tx)
	if err != nil {
		return nil, err
	}
	open := map[int64]openShard{}
	for _, t := range tasks {
		shard := openShard{state: t.State()}
		claimant := slices.IndexFunc(peers, func(p cluster.Peer) bool { return p.Lease == t.Lease })
		if claimant >= 0 {
			shard.node = peers[claimant].Name
		} else if shard.state != wire.Running {
			shard.reason = whyWaiting(t, peers)
		}
		open[t.Seq] = shard
	}
	return open, nil
}

// whyWaiting is empty for a task that only waits for its time, or to be claimed.
func whyWaiting(t *task.Record, peers []cluster.Peer) i18n.Text {
	switch {
	case t.Held():
		return task.HeldReason
	case noNodeFor(peers, t.Terms.Nodes):
		return waitsForNode(t.Terms.Nodes)
	case t.Tries > 0:
		return i18n.Say("waiting to be tried again")
	}
	return i18n.Text{}
}

func noNodeFor(peers []cluster.Peer, nodes []string) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(peers, func(p cluster.Peer) bool { return p.Among(nodes) })
}

func waitsForNode(nodes []string) i18n.Text {
	return i18n.Say("waiting, since no live node has the name or label %s; start one with --labels, or change nodes",
		problem.Choices(nodes))
}

// runView is what showing one schedule's runs needs, beside their rows.
type runView struct {
	schedule string
	open     map[int64]openShard
	now      int64
	language i18n.Language
}

func (v runView) showRun(shards []*run) wire.ScheduleRun {
	first := shards[0]
	shown := wire.ScheduleRun{PlannedAt: wire.UnixMilli(first.plannedAt), BusinessDate: first.businessDate, Trigger: first.trigger}
	if first.isRange() {
		shown.Count = int(first.count())
		shown.Through = wire.UnixMilli(first.through)
	}
	progress := make([]wire.Progress, len(shards))
	for i, shard := range shards {
		progress[i] = v.showShard(shard)
		shown.Version = max(shown.Version, shard.version)
		if shard.deadlineAt != 0 && cmp.Or(shard.finishedAt, v.now) > shard.deadlineAt {
			shown.Overdue = true
		}
	}
	if len(shards) == 1 {
		shown.Progress = progress[0]
		return shown
	}
	shown.Shards = progress
	shown.Progress = v.sumUp(progress)
	return shown
}

func (v runView) showShard(r *run) wire.Progress {
	shown := wire.Progress{
		State:      r.state,
		Node:       r.node,
		Result:     r.result,
		StartedAt:  timeOrNone(r.startedAt),
		FinishedAt: timeOrNone(r.finishedAt),
	}
	reason := r.reason
	if r.isOpen() {
		open := v.open[r.task]
		shown.State = open.state
		shown.Node = cmp.Or(open.node, r.node)
		reason = open.reason
	}
	shown.Reason = v.language.Words(reason)
	shown.ReasonCode = string(reason.Code())
	if !r.isRange() {
		shown.Task = taskID(v.schedule, r)
	}
	shown.DurationMS = durationOf(shown)
	return shown
}

func timeOrNone(ms int64) wire.Time {
	if ms == 0 {
		return wire.Time{}
	}
	return wire.UnixMilli(ms)
}

// durationOf is 0 unless it has both started and finished.
func durationOf(p wire.Progress) int64 {
	if p.StartedAt.IsZero() || p.FinishedAt.IsZero() {
		return 0
	}
	return max(0, p.FinishedAt.Sub(p.StartedAt.Time).Milliseconds())
}

// precedence gives a run the first of these states that any of its shards is in.
var precedence = []wire.State{
	wire.Running, wire.Scheduled, wire.Dead, wire.Unconfirmed, wire.Expired, wire.Cancelled, wire.Delivered, wire.Previewed, wire.Skipped,
}

// sumUp gives a run the state and the reason of its worst shard, and the time from the first start to the last finish.
func (v runView) sumUp(shards []wire.Progress) wire.Progress {
	sum := wire.Progress{Result: resultsOf(shards)}
	worst := 0
	for i, shard := range shards {
		if slices.Index(precedence, shard.State) < slices.Index(precedence, shards[worst].State) {
			worst = i
		}
		isFirstStart := sum.StartedAt.IsZero() || shard.StartedAt.Before(sum.StartedAt.Time)
		if !shard.StartedAt.IsZero() && isFirstStart {
			sum.StartedAt = shard.StartedAt
		}
		if shard.FinishedAt.After(sum.FinishedAt.Time) {
			sum.FinishedAt = shard.FinishedAt
		}
	}
	sum.State = shards[worst].State
	if shards[worst].Reason != "" && sum.State != wire.Delivered {
		sum.Reason = v.language.Say("shard %d: %s", worst, shards[worst].Reason)
		sum.ReasonCode = shards[worst].ReasonCode
	}
	if sum.State.Open() {
		sum.FinishedAt = wire.Time{}
		if !sum.StartedAt.IsZero() {
			sum.State = wire.Running
		}
	}
	sum.DurationMS = durationOf(sum)
	return sum
}

// resultsOf gives the shards' results as a JSON list, or nil if none has one.
func resultsOf(shards []wire.Progress) []byte {
	if !slices.ContainsFunc(shards, func(p wire.Progress) bool { return len(p.Result) > 0 }) {
		return nil
	}
	results := make([]string, len(shards))
	for i, shard := range shards {
		results[i] = cmp.Or(string(shard.Result), "null")
	}
	return []byte("[" + strings.Join(results, ",") + "]")
}
