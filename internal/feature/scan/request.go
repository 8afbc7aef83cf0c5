package scan

import (
	"context"
	"errors"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// openNamed opens a scan for a caller of the API.
func (s *Service) openNamed(ctx context.Context, namespace, name string) (*session, error) {
	sc, err := s.find(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	opened, err := s.open(ctx, sc)
	if err != nil && !errors.Is(err, store.ErrUnavailable) {
		return nil, problem.Conflict("%s", err)
	}
	return opened, err
}

// Run starts a run, in as many shards as the last run had. If the last run is the same and is still under way, it returns that instead.
func (s *Service) Run(
	ctx context.Context, actor audit.Actor, name string, request wire.ScanRunRequest,
) (run wire.ScanRun, created bool, err error) {
	opened, err := s.openNamed(ctx, actor.Namespace, name)
	if err != nil {
		return run, false, err
	}
	defer opened.close()
	request.BusinessDate, err = opened.dateOrToday(request.BusinessDate)
	if err != nil {
		return run, false, err
	}
	var summary runSummary
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		summary, created, err = opened.startRun(j, actor, request)
		return err
	})
	if err != nil {
		return run, false, err
	}
	return summary.show(i18n.Reader(ctx)), created, nil
}

func (s *scan) startRun(j *task.Journal, actor audit.Actor, request wire.ScanRunRequest) (summary runSummary, created bool, err error) {
	tx := j.Tx()
	lockScan(tx, s.ID)
	reports, err := loadReports(tx, `scan = $1 ORDER BY run DESC LIMIT 1`, s.ID)
	if err != nil {
		return summary, false, err
	}
	shards := 1
	if len(reports) > 0 {
		last := reports[0]
		shards = last.Shards
		if last.Request == request && last.Version == s.Version {
			summary, err = summariseRun(tx, s.Definition, last.run)
			if err != nil || (summary.State.Open() && summary.stoppedBecause.IsZero()) {
				return summary, false, err
			}
		}
	}
	number, err := s.queueRun(j, actor, request, shards)
	if err != nil {
		return summary, false, err
	}
	summary, err = summariseRun(tx, s.Definition, number)
	return summary, true, err
}

// queueRun makes a task and a report for each shard of a new run, and returns the run's number.
func (s *scan) queueRun(j *task.Journal, actor audit.Actor, request wire.ScanRunRequest, shards int) (int64, error) {
	tx := j.Tx()
	runsTarget, err := j.TargetNamed(s.Namespace, s.Derived())
	if err != nil {
		return 0, err
	}
	number, err := nextRunNumber(tx, s.ID)
	if err != nil {
		return 0, err
	}
	payload, err := json.Marshal(request)
	if err != nil {
		return 0, err
	}
	tasks := make([]*task.Owned, shards)
	for shard := range shards {
		id := derivedID(task.DerivedPrefix+"scan:", s.Name, strconv.FormatInt(number, 10), strconv.Itoa(shard))
		facts := &wire.RunFacts{PlannedAt: wire.UnixMilli(tx.Now()), BusinessDate: request.BusinessDate, Shard: shard, Shards: shards}
		tasks[shard] = &task.Owned{
			ID: id, Target: runsTarget, DueAt: tx.Now(), Payload: payload, Terms: task.Terms{Run: facts}, By: actor.Signature(),
		}
		r := report{run: number, shard: shard, Task: id, Request: request, Shards: shards, Version: s.Version, Preview: s.Preview}
		if err := r.save(tx, s.ID, originOf(s.ID, facts)); err != nil {
			return 0, err
		}
	}
	audit.Record(tx, actor, audit.Entry{
		Action: "run", Kind: string(wire.KindScan), Name: s.Name, Version: s.Version, Detail: i18n.Verbatim(string(payload)),
	})
	if err := j.Make(tasks); err != nil {
		return 0, err
	}
	return number, j.Write()
}
