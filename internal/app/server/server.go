// Package server wires a node together, starts it and shuts it down.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/feature/imported"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/web/admission"
)

// Server is a node that has started.
type Server struct {
	*registry
	config    Config
	listener  net.Listener
	db        *store.DB
	member    *cluster.Member
	tasks     *task.Service
	schedules *schedule.Service
	reminders *reminder.Service
	imports   *imported.Service
	dispatch  *dispatch.Dispatcher
	alerts    *alert.Service
	handler   http.Handler
	pinger    *pinger
	// unturned counts the dispatcher's and the scheduler's loops that have yet to take a step.
	unturned atomic.Int32
}

// Start listens, opens the store and joins the cluster. The node must then be Run.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config.Lease = cmp.Or(config.Lease, DefaultLease)
	config.Retention = cmp.Or(config.Retention, DefaultRetention)
	if config.Clock == nil {
		config.Clock = drillClock()
	}
	if err := outbound.ReportEnvironment(config.Log); err != nil {
		return nil, err
	}
	go i18n.Load()
	s := &Server{config: config}
	s.pinger, err = newPinger(s)
	if err != nil {
		return nil, err
	}
	s.db, err = engines.Open(ctx, cmp.Or(config.DB, DefaultDB), store.Options{
		StallLimit: max(config.Lease, 2*time.Second), Clock: config.Clock, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	s.listener, err = listen(ctx, config)
	if err != nil {
		return nil, errors.Join(s.warnOfUpgrade(err), s.db.Close())
	}
	if err := s.assemble(ctx); err != nil {
		return nil, errors.Join(s.warnOfUpgrade(err), s.listener.Close(), s.db.Close())
	}
	return s, nil
}

// Run serves until ctx ends, and then drains: it takes no new work, and finishes the requests and sends under way.
func (s *Server) Run(ctx context.Context) error {
	// A node's heap is a few megabytes, so under load the collector would run dozens of times a second.
	// This counts as live, and spaces those runs out; never touched, it takes no real memory itself.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)

	log := s.config.Log
	web := &http.Server{
		Handler: admission.PaceBodies(s.handler), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		// This bounds the headers, and a body that nothing reads. One that is read gets more time as it arrives.
		ReadTimeout: admission.StallLimit, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	loops := runningLoops{
		stopRenewing: s.startLoops(s.leaseLoop()), stopUpkeep: s.startLoops(s.upkeepLoops()...),
		stopWatching: s.startLoops(s.watchLoops()...),
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	log.Info("listening", "url", s.URL(), "node", s.member.Name)
	if s.config.TLSCert == "" && !s.address().IP.IsLoopback() {
		log.Warn("tokens and payloads cross the network unencrypted; give --tls-cert and --tls-key, or put a TLS proxy in front")
	}

	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	log.Info("draining; a second signal stops at once")
	drain := cmp.Or(s.config.Drain, DefaultDrain)
	stop := func() error { return s.stop(context.WithoutCancel(ctx), web, drain, loops) }
	return errors.Join(err, waitForStop(stop, time.After(LongestShutdown(drain))))
}
