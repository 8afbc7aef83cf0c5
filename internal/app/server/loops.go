package server

import (
	"context"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/store"
)

// loop is work that every node repeats. Its step does one bounded piece, and says whether more is waiting.
type loop struct {
	name string
	// duty, unless it is empty, is stuck while the steps hang or keep failing.
	duty  cluster.Duty
	every time.Duration
	step  func(context.Context) (more bool, err error)
	// frugal lets the pause grow with the step, which then takes no more than a tenth of the time.
	frugal bool
	// sooner, if not nil, may shorten the pause after a step that went well.
	sooner func() time.Duration
	// wake, if not nil, brings the next step forward.
	wake chan struct{}
}

func once(step func(context.Context) error) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) { return false, step(ctx) }
}

func (s *Server) leaseLoop() loop {
	return loop{name: "renew the lease", duty: cluster.DutyLease, every: s.member.Interval(), step: once(s.member.Renew)}
}

func (s *Server) catalogChanges() chan struct{} {
	changed := make(chan struct{}, 1)
	s.db.Listen(store.TopicCatalog, func(store.Signal) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	return changed
}

func (s *Server) upkeepLoops() []loop {
	sweepEvery := time.Minute // a lone node hears of everything, so this is only a safety net
	if s.db.Shared() {
		sweepEvery = time.Second
	}
	return append(s.sealingLoops(), []loop{
		{name: "look for due tasks", duty: cluster.DutyDispatcher, every: sweepEvery, step: once(s.dispatch.Sweep), frugal: true},
		{
			name: "follow definitions", duty: cluster.DutyDispatcher, every: time.Second / 2, step: once(s.dispatch.Refresh),
			wake: s.catalogChanges(),
		},
		{
			name: "start scheduled runs", duty: cluster.DutyScheduler, every: time.Second, step: once(s.schedules.Tick),
			sooner: s.schedules.UntilTick, wake: s.catalogChanges(),
		},
		{name: "take over from dead nodes", duty: cluster.DutyDispatcher, every: s.member.Interval(), step: once(s.dispatch.Recover)},
		{name: "expire tasks", duty: cluster.DutyUpkeep, every: time.Second / 2, step: s.dispatch.Expire},
		{name: "evaluate alerts", duty: cluster.DutyAlerts, every: s.alerts.Every, step: once(s.alerts.Evaluate), frugal: true},
		{name: "fold the ledger", duty: cluster.DutyUpkeep, every: time.Second, step: s.foldLedger},
		s.pruning("finished tasks", s.tasks.Prune), s.pruning("runs", s.schedules.Prune),
		s.pruning("reminders", s.reminders.Prune), s.pruning("the inbox", s.inbox.Prune), s.pruning("findings", s.scans.Prune),
		s.pruning("imports", s.imports.Prune),
		s.pruning("failed sign-ins", func(ctx context.Context, retention time.Duration) (bool, error) {
			return audit.Prune(ctx, s.db, retention)
		}),
	}...)
}

func (s *Server) pruning(what string, prune func(context.Context, time.Duration) (more bool, err error)) loop {
	retention := s.config.Retention
	return loop{
		name: "prune " + what, duty: cluster.DutyUpkeep, every: min(retention, 5*time.Second),
		step: func(ctx context.Context) (bool, error) { return prune(ctx, retention) },
	}
}

// startLoops returns a function that stops them, and waits until they have.
func (s *Server) startLoops(loops ...loop) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for _, l := range loops {
		turned := s.awaitFirstTurn(l.duty)
		running.Go(func() { s.repeat(ctx, l, turned) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (s *Server) repeat(ctx context.Context, l loop, turned func()) {
	pulse := s.member.Pulse(l.duty)
	pulse.Expect(0)
	defer pulse.Rest()
	var failing bool
	var took time.Duration
	for {
		started := time.Now()
		more, err := l.step(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !failing {
			s.config.Log.Error("cannot "+l.name+"; trying again", "error", err)
		} else if err == nil && failing {
			s.config.Log.Info("can " + l.name + " again")
		}
		pause := l.every
		failing = err != nil
		switch {
		case failing:
			pause = min(pause, time.Second)
		case more:
			pause = time.Since(started) // leaves half of the store's time to deliveries
		case l.sooner != nil:
			pause = min(pause, l.sooner())
		case l.frugal:
			pause = max(pause, 9*min(took, time.Since(started), time.Second)) // one slow step may only have been kept waiting
		}
		if !failing {
			pulse.Expect(pause)
			turned()
		}
		took = time.Since(started)
		select {
		case <-time.After(pause):
		case <-l.wake:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Server) foldLedger(ctx context.Context) (more bool, err error) {
	return ledger.Fold(ctx, s.db)
}
