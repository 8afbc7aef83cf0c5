package scan

import (
	"context"
	"math"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// bucketOf returns where the ledger counts a run's tasks. The ledger counts by the minute, so run N uses minute N after the epoch.
func bucketOf(run int64) int64 { return run * time.Minute.Milliseconds() }

// tally changes the count of one state, for the run that made a task. The empty state stands for open.
func tally(j *task.Journal, t *task.Record, end wire.State, by int64) {
	scanID, found := scanOf(t)
	j.Tally(scanID, bucketOf(found.Run), ledger.StateCode(end), by)
}

// Runs returns a scan's runs, newest first.
func (s *Service) Runs(ctx context.Context, namespace, name string, page wire.Page) (list wire.List[wire.ScanRun], err error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return list, err
	}
	var summaries []runSummary
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		d, err := catalog.FindLive(tx, namespace, catalog.Key{Kind: wire.KindScan, Name: name})
		if err != nil {
			return err
		}
		summaries, err = listRuns(tx, d, before, size+1)
		return err
	})
	if err != nil {
		return list, err
	}
	var runs []wire.ScanRun
	for _, summary := range summaries {
		runs = append(runs, summary.show(i18n.Reader(ctx)))
	}
	return store.NewList(runs, size, func(i int) int64 { return runs[i].ID }), nil
}

// runSummary is a run over all its shards. Its StoppedBecause is empty until show has worded it.
type runSummary struct {
	wire.ScanRun
	stoppedBecause i18n.Text
}

func (s runSummary) show(language i18n.Language) wire.ScanRun {
	run := s.ScanRun
	run.StoppedBecause = language.Words(s.stoppedBecause)
	return run
}

// listRuns returns the runs with numbers below before, newest first.
func listRuns(tx *store.Tx, d *catalog.Definition, before int64, limit int) ([]runSummary, error) {
	numbers, err := store.Column[int64](tx, `
		SELECT DISTINCT run FROM scan_runs WHERE scan = $1 AND run < $2
		ORDER BY run DESC LIMIT $3`, d.ID, before, limit)
	if err != nil {
		return nil, err
	}
	runs := make([]runSummary, len(numbers))
	for i, number := range numbers {
		runs[i], err = summariseRun(tx, d, number)
		if err != nil {
			return nil, err
		}
	}
	return runs, nil
}

func summariseRun(tx *store.Tx, d *catalog.Definition, number int64) (runSummary, error) {
	reports, err := loadReports(tx, `scan = $1 AND run = $2 ORDER BY shard`, d.ID, number)
	if err != nil {
		return runSummary{}, err
	}
	first := reports[0]
	summary := runSummary{ScanRun: wire.ScanRun{
		ID:           number,
		State:        wire.Delivered,
		Coverage:     coverageOf(reports),
		Version:      first.Version,
		BusinessDate: first.Request.BusinessDate,
		Schedule:     first.Schedule,
		Shards:       first.Shards,
		Preview:      first.Preview,
	}}
	for _, r := range reports {
		state, why, err := r.state(tx, d.Namespace)
		if err != nil {
			return runSummary{}, err
		}
		summary.addShard(r, state, why)
	}
	if missing := summary.Shards - len(reports); missing > 0 && !summary.State.Open() {
		summary.State = wire.Running
		summary.stoppedBecause = summary.stoppedBecause.Or(i18n.Say("%d of its shards have not started", missing))
	}
	summary.setTimes(reports)
	if err := countFailedActions(tx, d.ID, &summary.ScanRun); err != nil {
		return runSummary{}, err
	}
	summary.Delivery, err = loadDelivery(tx, d.ID, number)
	return summary, err
}

func coverageOf(reports []report) wire.Coverage {
	coverage := wire.CoverageNone
	complete := 0
	for _, r := range reports {
		if r.Read {
			coverage = wire.CoveragePartial
		}
		if r.Complete {
			complete++
		}
	}
	if complete == reports[0].Shards {
		return wire.CoverageComplete
	}
	return coverage
}

// addShard counts a shard in. A run is running if any shard is, else open if any is, and delivered only if all are.
func (s *runSummary) addShard(r report, state wire.State, why i18n.Text) {
	if state == wire.Running || (!s.State.Open() && state != wire.Delivered) {
		s.State = state
	}
	if s.stoppedBecause.IsZero() && !why.IsZero() {
		s.stoppedBecause = why
		if r.Shards > 1 {
			s.stoppedBecause = i18n.Say("shard %s: %s", shardName(r.shard, r.Shards), why)
		}
	}
	s.Incremental = s.Incremental || r.Incremental
	s.Resumed = s.Resumed || r.Resumed
	s.Scanned += r.Counts.Scanned
	s.Matched += r.Counts.Matched
	s.Created += r.Counts.Created
	s.Updated += r.Counts.Updated
	s.Deduplicated += r.Counts.Deduplicated
	s.Failed += r.Counts.Failed
	s.FailedActions += r.Counts.FailedActions
	s.Withdrawn += r.Counts.Withdrawn
	s.Tokens += r.Counts.Tokens
	s.Unjudged += r.Counts.Unjudged
}

// setTimes takes the start of the first shard and, once the run has ended, the end of the last.
func (s *runSummary) setTimes(reports []report) {
	var startedAt, finishedAt int64
	for _, r := range reports {
		if r.StartedAt != 0 && (startedAt == 0 || r.StartedAt < startedAt) {
			startedAt = r.StartedAt
		}
		finishedAt = max(finishedAt, r.FinishedAt)
	}
	if startedAt != 0 {
		s.StartedAt = wire.UnixMilli(startedAt)
	}
	if finishedAt != 0 && !s.State.Open() {
		s.FinishedAt = wire.UnixMilli(finishedAt)
	}
}

// loadDelivery counts the tasks that a run has made, by their states.
func loadDelivery(tx *store.Tx, scanID, run int64) (wire.ScanDelivery, error) {
	_, counts, err := ledger.OwnerTotals(tx, scanID, bucketOf(run), bucketOf(run))
	if err != nil {
		return wire.ScanDelivery{}, err
	}
	count := func(end wire.State) int64 { return counts[ledger.StateCode(end)] }
	delivery := wire.ScanDelivery{
		Open:        count(""),
		Delivered:   count(wire.Delivered),
		Skipped:     count(wire.Skipped),
		Cancelled:   count(wire.Cancelled),
		Previewed:   count(wire.Previewed),
		Unconfirmed: count(wire.Unconfirmed),
		Dead:        count(wire.Dead),
		Expired:     count(wire.Expired),
	}
	for _, n := range counts {
		delivery.Due += n
	}
	return delivery, nil
}
