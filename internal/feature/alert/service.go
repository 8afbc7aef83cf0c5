// Package alert notices what is being missed, and tells someone by a way that does not depend on the queue.
//
// Every node evaluates all the alerts, and commits what it found unless another was quicker. So each fires once for the cluster.
package alert

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Config is what the service works with.
type Config struct {
	DB        *store.DB
	Targets   *target.Directory
	Kind      target.Kind
	Scans     *scan.Service
	Reminders *reminder.Service
	Node      string
	// PublicURL begins the links in messages.
	PublicURL string
	// Every is how often Evaluate is called.
	Every time.Duration
	Log   *slog.Logger
	// Elapsed replaces the monotonic clock, for tests.
	Elapsed func() time.Duration
}

// Service evaluates alerts, sends their messages, and offers the calls on them.
type Service struct {
	Config
	rules *catalog.Cache[rule]
	// known is the alerts as they were last read. It is all that a node has while its store is away.
	known   atomic.Pointer[[]*watch]
	clock   clockWatch
	outage  outage
	sending sync.WaitGroup
}

// NewService returns the service.
func NewService(config Config) *Service {
	if config.Elapsed == nil {
		started := time.Now()
		config.Elapsed = func() time.Duration { return time.Since(started) }
	}
	config.Kind.Contacts = nil // a message carries its addresses, so that sending it needs no store
	s := &Service{Config: config, rules: catalog.NewCache(wire.KindAlert, compile), outage: outage{boards: map[int64]board{}}}
	s.known.Store(new([]*watch))
	return s
}

// Start reads the routes, so that they are known even if the store fails at once.
func (s *Service) Start(ctx context.Context) error { return s.DB.Read(ctx, s.refresh) }

// Wait returns once the messages under way have been sent.
func (s *Service) Wait() { s.sending.Wait() }
