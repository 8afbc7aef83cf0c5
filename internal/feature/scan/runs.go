package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// report is a row of scan_runs: one shard of a run.
type report struct {
	run   int64
	shard int

	Task string `json:"task"`
	// Delivery is empty until it has started.
	Delivery string              `json:"delivery,omitempty"`
	Request  wire.ScanRunRequest `json:"request"`
	Schedule string              `json:"schedule,omitempty"`
	Shards   int                 `json:"shards"`
	Version  int64               `json:"version"`
	Preview  bool                `json:"preview,omitzero"`

	Counts wire.ScanCounts `json:"counts"`
	// CaughtUp says that it has seen to what was owed for other dates.
	CaughtUp bool `json:"caught_up,omitzero"`
	// Read says that it has read a page, and Complete that it has left none.
	Read           bool   `json:"read,omitzero"`
	Complete       bool   `json:"complete,omitzero"`
	Incremental    bool   `json:"incremental,omitzero"`
	Resumed        bool   `json:"resumed,omitzero"`
	Failed         bool   `json:"failed,omitzero"`
	StoppedBecause string `json:"stopped_because,omitempty"`
	StartedAt      int64  `json:"started_at,omitzero"`
	FinishedAt     int64  `json:"finished_at,omitzero"`
}

func loadReports(tx *store.Tx, rest string, args ...any) (reports []report, err error) {
	err = tx.Query(`SELECT run, shard, report FROM scan_runs WHERE `+rest, args, func(row store.Row) error {
		var r report
		var text string
		err := errors.Join(row.Scan(&r.run, &r.shard, &text), json.Unmarshal([]byte(text), &r))
		reports = append(reports, r)
		return err
	})
	return reports, err
}

// originOf is what the tasks of one run's shards have in common.
func originOf(scan int64, facts *wire.RunFacts) string {
	return fmt.Sprint(scan, " ", facts.PlannedAt.UnixMilli(), " ", facts.Schedule)
}

func (r report) save(tx *store.Tx, scan int64, origin string) error {
	text, err := json.Marshal(r)
	tx.Exec(`INSERT INTO scan_runs (scan, run, shard, created_at, origin, report) VALUES ($1, $2, $3, $4, $5, $6)
		{on conflict (scan, run, shard) update} report = $6`, scan, r.run, int64(r.shard), tx.Now(), origin, string(text))
	return err
}

func lockScan(tx *store.Tx, id int64) { tx.Exec(`SELECT 1 FROM scans WHERE id = $1 {for update}`, id) }

func nextRun(tx *store.Tx, id int64) (run int64, err error) {
	tx.Exec(`UPDATE scans SET runs = runs + 1 WHERE id = $1`, id)
	_, err = tx.Get(`SELECT runs FROM scans WHERE id = $1`, store.Args{id}, &run)
	return run, err
}

// bucketOf is where the ledger keeps the counts of a run's tasks: each run has a minute of its own, counted from the epoch.
func bucketOf(run int64) int64 { return run * time.Minute.Milliseconds() }

func tally(j *task.Journal, t *task.Record, end wire.State, by int64) {
	scan, found := finderOf(t)
	j.Tally(scan, bucketOf(found.Run), ledger.StateCode(end), by)
}

// Runs returns a scan's runs, newest first.
func (s *Service) Runs(ctx context.Context, namespace, name string, page wire.Page) (list wire.List[wire.ScanRun], err error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return list, err
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, namespace, catalog.Key{Kind: wire.KindScan, Name: name})
		if err != nil {
			return err
		}
		runs, err := listRuns(tx, d, before, size+1)
		list = store.NewList(runs, size, func(i int) int64 { return runs[i].ID })
		return err
	})
	return list, err
}

func listRuns(tx *store.Tx, d *catalog.Definition, before int64, limit int) (runs []wire.ScanRun, err error) {
	numbers, err := store.Column[int64](tx, `SELECT DISTINCT run FROM scan_runs WHERE scan = $1 AND run < $2 ORDER BY run DESC LIMIT $3`, d.ID, before, limit)
	for i := 0; i < len(numbers) && err == nil; i++ {
		var run wire.ScanRun
		run, err = showRun(tx, d, numbers[i])
		runs = append(runs, run)
	}
	return runs, err
}

func showRun(tx *store.Tx, d *catalog.Definition, number int64) (run wire.ScanRun, err error) {
	reports, err := loadReports(tx, `scan = $1 AND run = $2 ORDER BY shard`, d.ID, number)
	if err != nil {
		return run, err
	}
	first := reports[0]
	run = wire.ScanRun{
		ID: number, State: wire.Delivered, Coverage: wire.CoverageNone, Version: first.Version, BusinessDate: first.Request.BusinessDate,
		Schedule: first.Schedule, Shards: first.Shards, Preview: first.Preview,
	}
	complete, startedAt, finishedAt := 0, int64(math.MaxInt64), int64(0)
	for _, r := range reports {
		state, why, err := r.standing(tx, d.Namespace)
		if err != nil {
			return run, err
		}
		if !run.State.Open() && state != wire.Delivered || state == wire.Running {
			run.State = state
		}
		if why != "" && run.StoppedBecause == "" && r.Shards > 1 {
			why = "shard " + shardName(r.shard, r.Shards) + ": " + why
		}
		if r.Read {
			run.Coverage = wire.CoveragePartial
		}
		if r.Complete {
			complete++
		}
		addCounts(&run.ScanCounts, r.Counts)
		run.StoppedBecause, run.Incremental, run.Resumed = cmp.Or(run.StoppedBecause, why), run.Incremental || r.Incremental, run.Resumed || r.Resumed
		startedAt, finishedAt = min(startedAt, cmp.Or(r.StartedAt, math.MaxInt64)), max(finishedAt, r.FinishedAt)
	}
	if complete == run.Shards {
		run.Coverage = wire.CoverageComplete
	} else if len(reports) < run.Shards && !run.State.Open() {
		run.State, run.StoppedBecause = wire.Running, cmp.Or(run.StoppedBecause, fmt.Sprintf("%d of its shards have not started", run.Shards-len(reports)))
	}
	if startedAt != math.MaxInt64 {
		run.StartedAt = wire.UnixMilli(startedAt)
	}
	if finishedAt != 0 && !run.State.Open() {
		run.FinishedAt = wire.UnixMilli(finishedAt)
	}
	if err := countFailedActions(tx, d.ID, &run); err != nil {
		return run, err
	}
	_, n, err := ledger.OwnerTotals(tx, d.ID, bucketOf(number), bucketOf(number))
	run.Delivery = wire.ScanDelivery{Open: n[0], Delivered: n[1], Skipped: n[2], Cancelled: n[3], Previewed: n[4], Unconfirmed: n[5], Dead: n[6], Expired: n[7]}
	for _, count := range n {
		run.Delivery.Due += count
	}
	return run, err
}

// standing is a shard's own word once it has finished, and until then its task's.
func (r report) standing(tx *store.Tx, namespace string) (state wire.State, why string, err error) {
	switch {
	case r.FinishedAt != 0 && r.Failed:
		return wire.Dead, r.StoppedBecause, nil
	case r.FinishedAt != 0:
		return wire.Delivered, r.StoppedBecause, nil
	}
	tasks, err := task.Named(tx, namespace, []string{r.Task})
	if len(tasks) == 0 || (r.Delivery != "" && r.Delivery != tasks[0].DeliveryID.String()) {
		return wire.Dead, "it was cut short", err
	}
	return tasks[0].State(), tasks[0].Reason.TODO(), err
}

func addCounts(sum *wire.ScanCounts, c wire.ScanCounts) {
	*sum = wire.ScanCounts{
		Scanned: sum.Scanned + c.Scanned, Matched: sum.Matched + c.Matched, Created: sum.Created + c.Created, Deduplicated: sum.Deduplicated + c.Deduplicated,
		Failed: sum.Failed + c.Failed, Withdrawn: sum.Withdrawn + c.Withdrawn, Tokens: sum.Tokens + c.Tokens, Unjudged: sum.Unjudged + c.Unjudged,
		FailedActions: sum.FailedActions + c.FailedActions, Updated: sum.Updated + c.Updated,
	}
}
