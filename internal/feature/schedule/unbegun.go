package schedule

import (
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

// maxUnbegun is how many runs are listed of those that were never made, and again of those that nobody has claimed.
const maxUnbegun = 20

// LateRun is a schedule's earliest run that should have begun, and has not.
type LateRun struct {
	Schedule string
	DueAt    int64
	// Target is the id of the one that its task waits for, or 0 if the run was never made.
	Target int64
	// NoNode, unless it is empty, says that no node may run it.
	NoNode i18n.Text
}

// selectUnmade finds the schedules that no tick has reached in time. A next_at of 0 only asks the next tick to look at an edit.
const selectUnmade = `
	SELECT ` + idAndName + `, next_at, 0, '' FROM schedules s
	WHERE next_at > 0 AND next_at < $2 AND namespace = $1
	ORDER BY next_at LIMIT $3`

// selectUnclaimed finds the runs of which no shard has been claimed in time. It goes by run_at, since a run that was held is
// late only from its release. The + 0 keeps the query planner from walking a backlog by that column.
const selectUnclaimed = `
	SELECT ` + idAndName + `, o.since, o.target, s.nodes
	FROM (
		SELECT r.schedule, min(q.run_at) AS since, min(r.target) AS target
		FROM runs r CROSS JOIN queue q
		WHERE r.state = '' AND r.held = FALSE AND r.started_at = 0 AND r.shard = 0
			AND q.target = r.target AND q.due_at = r.due_at AND q.task = r.task AND q.run_at + 0 < $2
			AND NOT EXISTS (
				SELECT 1 FROM runs other
				WHERE other.schedule = r.schedule AND other.planned_at = r.planned_at AND (
					other.started_at > 0
					OR (SELECT lease FROM queue WHERE target = other.target AND due_at = other.due_at AND task = other.task) <> 0
				)
			)
		GROUP BY r.schedule
	) o CROSS JOIN schedules s
	WHERE s.id = o.schedule AND s.namespace = $1 AND (s.nodes <> '' OR NOT (o.target {in $4}))
	ORDER BY o.since, s.id LIMIT $3`

// LateRuns returns some of a namespace's runs that are more than grace late in beginning.
// A run is not late while it is held, or waits for its target's rate. It has begun once any of its shards is claimed.
func LateRuns(tx *store.Tx, namespace string, grace time.Duration) ([]LateRun, error) {
	peers, err := cluster.Peers(tx)
	if err != nil {
		return nil, err
	}
	atRate, err := dispatch.TargetsAtRate(tx)
	if err != nil {
		return nil, err
	}
	var runs []LateRun
	read := func(row store.Row) error {
		var late LateRun
		var id int64
		var nodeList string
		if err := row.Scan(&id, &late.Schedule, &late.DueAt, &late.Target, &nodeList); err != nil {
			return err
		}
		if nodes := splitNodes(nodeList); noNodeFor(peers, nodes) {
			late.NoNode = waitsForNode(nodes)
		} else if slices.Contains(atRate, late.Target) {
			return nil
		}
		runs = append(runs, late)
		return nil
	}
	dueBefore := tx.Now() - grace.Milliseconds()
	tx.QueryLater(selectUnmade, store.Args{namespace, dueBefore, int64(maxUnbegun)}, read)
	err = tx.Query(selectUnclaimed, store.Args{namespace, dueBefore, int64(maxUnbegun), atRate}, read)
	return runs, err
}
