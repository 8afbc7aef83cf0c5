package scan

import (
	"cmp"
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

// openNamed opens a scan for a caller.
func (s *Service) openNamed(ctx context.Context, namespace, name string) (*session, error) {
	found, err := s.find(ctx, namespace, name)
	if err != nil {
		return nil, err
	}
	opened, err := s.open(ctx, found)
	if err != nil && !errors.Is(err, store.ErrUnavailable) {
		return nil, problem.Conflict("%s", err)
	}
	return opened, err
}

// Run starts a run, in as many shards as the last had. If the last is the same and still under way, it is returned instead.
func (s *Service) Run(ctx context.Context, actor audit.Actor, name string, request wire.ScanRunRequest) (run wire.ScanRun, created bool, err error) {
	sc, err := s.openNamed(ctx, actor.Namespace, name)
	if err != nil {
		return run, false, err
	}
	defer sc.close()
	if request.BusinessDate, err = sc.dateOf(request.BusinessDate); err != nil {
		return run, false, err
	}
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		j, err := s.Tasks.Begin(tx)
		if err != nil {
			return err
		}
		lockScan(tx, sc.ID)
		last, err := loadReports(tx, `scan = $1 ORDER BY run DESC LIMIT 1`, sc.ID)
		if created = false; err == nil && len(last) > 0 && last[0].Request == request && last[0].Version == sc.Version {
			if run, err = showRun(tx, sc.Definition, last[0].run); run.State.Open() && run.StoppedBecause == "" {
				return err
			}
		}
		if err != nil {
			return err
		}
		number, err := sc.queueRun(j, actor, request, append(last, report{Shards: 1})[0].Shards)
		if created = true; err == nil {
			run, err = showRun(tx, sc.Definition, number)
		}
		return err
	})
	return run, created, err
}

func (s *scan) queueRun(j *task.Journal, actor audit.Actor, request wire.ScanRunRequest, shards int) (number int64, err error) {
	tx := j.Tx()
	runs, err := j.TargetNamed(s.Namespace, s.Derived())
	if err != nil {
		return 0, err
	}
	if number, err = nextRun(tx, s.ID); err != nil {
		return 0, err
	}
	payload, err := json.Marshal(request)
	tasks := make([]*task.Owned, shards)
	for shard := range tasks {
		facts := &wire.RunFacts{PlannedAt: wire.UnixMilli(tx.Now()), BusinessDate: request.BusinessDate, Shard: shard, Shards: shards}
		tasks[shard] = &task.Owned{
			ID:     derivedID(task.DerivedPrefix+"scan:", s.Name, strconv.FormatInt(number, 10), strconv.Itoa(shard)),
			Target: runs, DueAt: tx.Now(), Payload: payload, Terms: task.Terms{Run: facts}, By: actor.Signature(),
		}
		r := report{run: number, shard: shard, Task: tasks[shard].ID, Request: request, Shards: shards, Version: s.Version, Preview: s.Preview}
		err = cmp.Or(err, r.save(tx, s.ID, originOf(s.ID, facts)))
	}
	audit.Record(tx, actor, audit.Entry{Action: "run", Kind: string(wire.KindScan), Name: s.Name, Version: s.Version, Detail: i18n.TODO(string(payload))})
	return number, cmp.Or(err, j.Make(tasks), j.Write())
}
