// Package scan reads a user's own data, decides what in it is due, and makes the tasks, reminders and digests that act on it once.
//
// A run is a task of a target that each scan has for that purpose, and the Runner handles it. The run makes a pass over the source.
// For each page it works out a verdict on each item, outside any transaction. It then commits the findings, their tasks, its memory
// of the items and its position together, if its node still has the lease of its task. Just before an action is sent, a draft checks
// the item once more.
package scan

import (
	"context"
	"sync"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Config is what the service works with.
type Config struct {
	DB        *store.DB
	Tasks     *task.Service
	Reminders *reminder.Service
	Sources   *source.Pool
	Models    llm.Kind
}

// Service runs scans, answers the API's calls about them, and owns their actions' tasks.
type Service struct {
	Config
	scans      *catalog.Cache[scan]
	parameters *catalog.Cache[parameter.Parameter]
	stopping   chan struct{}
	// Stop makes the runs under way save their positions and give their tasks back.
	Stop func()
}

// Start makes a service ready. It is not a constructor, because Kind needs the service before the catalog and all else can be made.
func (s *Service) Start(config Config) {
	s.Config = config
	s.scans = catalog.NewCache(wire.KindScan, compile)
	s.parameters = parameter.NewDirectory()
	s.stopping = make(chan struct{})
	s.Stop = sync.OnceFunc(func() { close(s.stopping) })
	config.Tasks.Own(wire.KindScan, s)
}

// find returns the present version of a scan.
func (s *Service) find(ctx context.Context, namespace, name string) (*scan, error) {
	var sc *scan
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		all, err := s.scans.Current(tx)
		if err != nil {
			return err
		}
		sc = all.In(namespace)[name]
		return nil
	})
	if err != nil {
		return nil, err
	}
	if sc == nil || sc.Deleted {
		return nil, catalog.Missing(catalog.Key{Kind: wire.KindScan, Name: name})
	}
	return sc, nil
}
