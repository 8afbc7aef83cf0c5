package schedule

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// show turns rows into runs. Those of one run must lie together.
func show(tx *store.Tx, d *catalog.Definition, rows []*run) ([]wire.ScheduleRun, error) {
	open, err := openProgress(tx, rows)
	runs := []wire.ScheduleRun{}
	for len(rows) > 0 {
		n := 1
		for n < len(rows) && rows[n].plannedAt == rows[0].plannedAt {
			n++
		}
		slices.SortFunc(rows[:n], func(a, b *run) int { return cmp.Compare(a.shard, b.shard) })
		runs, rows = append(runs, showOne(d, rows[:n], open, tx.Now())), rows[n:]
	}
	return runs, err
}

// openProgress says how the tasks of open runs stand, by their numbers.
func openProgress(tx *store.Tx, rows []*run) (map[int64]wire.Progress, error) {
	var seqs []int64
	for _, r := range rows {
		if r.state == "" {
			seqs = append(seqs, r.task)
		}
	}
	records, err := task.Standing(tx, seqs)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	peers, err := cluster.Peers(tx)
	open := map[int64]wire.Progress{}
	for _, r := range records {
		p := wire.Progress{State: r.State()}
		switch holder := slices.IndexFunc(peers, func(p cluster.Peer) bool { return p.Lease == r.Lease }); {
		case holder >= 0:
			p.Node = peers[holder].Name
		case p.State == wire.Running:
		case r.Held():
			p.Reason = task.HeldReason.TODO()
		case noNodeFor(peers, r.Terms.Nodes):
			p.Reason = waitsForNode(r.Terms.Nodes)
		case r.Tries > 0:
			p.Reason = "waiting to be tried again"
		}
		open[r.Seq] = p
	}
	return open, err
}

func noNodeFor(peers []cluster.Peer, nodes []string) bool {
	return len(nodes) > 0 && !slices.ContainsFunc(peers, func(p cluster.Peer) bool { return p.Among(nodes) })
}

func waitsForNode(nodes []string) string {
	return "waiting, since no live node has the name or label " + problem.Choices(nodes).TODO() + "; start one with --labels, or change nodes"
}

func showOne(d *catalog.Definition, rows []*run, open map[int64]wire.Progress, now int64) wire.ScheduleRun {
	first := rows[0]
	shown := wire.ScheduleRun{PlannedAt: wire.UnixMilli(first.plannedAt), BusinessDate: first.businessDate, Trigger: first.cause}
	for _, r := range rows {
		p := wire.Progress{State: r.state, Reason: r.reason, Node: r.node, Result: r.result, StartedAt: timeOrNone(r.startedAt), FinishedAt: timeOrNone(r.finishedAt)}
		if r.state == "" {
			p.State, p.Reason, p.Node = open[r.task].State, open[r.task].Reason, cmp.Or(open[r.task].Node, r.node)
		}
		if !r.isRange() {
			p.Task = taskID(d.Name, r)
		}
		shown.Shards, shown.Version = append(shown.Shards, timed(p)), max(shown.Version, r.version)
		shown.Overdue = shown.Overdue || (r.deadlineAt != 0 && cmp.Or(r.finishedAt, now) > r.deadlineAt)
	}
	if first.isRange() {
		shown.Count, shown.Through = int(first.count()), wire.UnixMilli(first.through)
	}
	if len(rows) == 1 {
		shown.Progress, shown.Shards = shown.Shards[0], nil
	} else {
		shown.Progress = sumUp(shown.Shards)
	}
	return shown
}

func timeOrNone(ms int64) wire.Time {
	if ms == 0 {
		return wire.Time{}
	}
	return wire.UnixMilli(ms)
}

func timed(p wire.Progress) wire.Progress {
	if !p.StartedAt.IsZero() && !p.FinishedAt.IsZero() {
		p.DurationMS = max(0, p.FinishedAt.Sub(p.StartedAt.Time).Milliseconds())
	}
	return p
}

// precedence gives a run the first of these states that any of its shards is in.
var precedence = []wire.State{
	wire.Running, wire.Scheduled, wire.Dead, wire.Unconfirmed, wire.Expired, wire.Cancelled, wire.Delivered, wire.Previewed, wire.Skipped,
}

// sumUp gives the shards' results as a list, if any has one.
func sumUp(shards []wire.Progress) (sum wire.Progress) {
	worst, results := 0, make([]string, len(shards))
	for i, p := range shards {
		if slices.Index(precedence, p.State) < slices.Index(precedence, shards[worst].State) {
			worst = i
		}
		if !p.StartedAt.IsZero() && (sum.StartedAt.IsZero() || p.StartedAt.Before(sum.StartedAt.Time)) {
			sum.StartedAt = p.StartedAt
		}
		if p.FinishedAt.After(sum.FinishedAt.Time) {
			sum.FinishedAt = p.FinishedAt
		}
		results[i] = cmp.Or(string(p.Result), "null")
	}
	if slices.ContainsFunc(shards, func(p wire.Progress) bool { return len(p.Result) > 0 }) {
		sum.Result = json.RawMessage("[" + strings.Join(results, ",") + "]")
	}
	if sum.State = shards[worst].State; shards[worst].Reason != "" && sum.State != wire.Delivered {
		sum.Reason = fmt.Sprintf("shard %d: %s", worst, shards[worst].Reason)
	}
	if sum.State.Open() {
		if sum.FinishedAt = (wire.Time{}); !sum.StartedAt.IsZero() {
			sum.State = wire.Running
		}
	}
	return timed(sum)
}
