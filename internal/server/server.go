// Package server wires a node together, starts it and shuts it down.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/alert"
	"github.com/duly-scheduler/duly/internal/api"
	"github.com/duly-scheduler/duly/internal/auth"
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/channel"
	"github.com/duly-scheduler/duly/internal/cluster"
	"github.com/duly-scheduler/duly/internal/console"
	"github.com/duly-scheduler/duly/internal/dispatch"
	"github.com/duly-scheduler/duly/internal/metrics"
	"github.com/duly-scheduler/duly/internal/monitor"
	"github.com/duly-scheduler/duly/internal/page"
	"github.com/duly-scheduler/duly/internal/reminder"
	"github.com/duly-scheduler/duly/internal/scan"
	"github.com/duly-scheduler/duly/internal/schedule"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/target/inbox"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// The defaults of a Config.
const (
	DefaultDB        = "duly.db"
	DefaultListen    = "127.0.0.1:7700"
	DefaultLease     = 15 * time.Second
	DefaultRetention = 30 * 24 * time.Hour
	DefaultPingEvery = time.Minute
)

// requestsEndWithin is how long a shutdown waits for callers' requests.
const requestsEndWithin = 20 * time.Second

// Config is how a node is run. Only Log is required.
type Config struct {
	DB     string
	Listen string
	// PublicURL is where recipients reach the server, and so begins the links in reminders.
	PublicURL string
	// Node names it in attempts and in the status. The default is the host's name and the port.
	Node      string
	Labels    []string
	Lease     time.Duration
	Retention time.Duration
	// Definitions is a file or a folder that is applied to the default namespace at start.
	Definitions     string
	SecretsDir      string
	TLSCert, TLSKey string
	// AllowCommands lets targets of the type command be saved through this node, and run on it.
	AllowCommands bool
	// AllowFiles are the folders that file and SQLite sources may read.
	AllowFiles []string
	// PingURL, if given, is called once in each PingEvery while the node is well. It is a credential.
	PingURL   string
	PingEvery time.Duration
	// AdminToken, if given, is used in place of one that the first start makes and saves.
	AdminToken string
	SSO        auth.SSOConfig
	// TrustedProxies are the addresses or networks whose X-Forwarded-For is believed.
	TrustedProxies []string
	// DemoCode, if given, ends a sign-in link that works again and again.
	DemoCode string
	// Program, if given, stands for duly in the command that the sign-in page offers.
	Program string
	// Clock, if given, replaces the database's, for tests.
	Clock func() time.Time
	// Version is the program's.
	Version string
	Log     *slog.Logger
}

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
	dispatch  *dispatch.Dispatcher
	alerts    *alert.Service
	handler   http.Handler
	pinger    *pinger
	// unturned counts the dispatcher's and the scheduler's loops that have yet to take a step.
	unturned atomic.Int32
}

// Start listens, opens the store and joins the cluster. The node must then be Run.
func Start(ctx context.Context, config Config) (_ *Server, err error) {
	config.Lease, config.Retention = cmp.Or(config.Lease, DefaultLease), cmp.Or(config.Retention, DefaultRetention)
	if info, err := os.Stat(config.SecretsDir); config.SecretsDir != "" && (err != nil || !info.IsDir()) {
		return nil, fmt.Errorf("--secrets-dir: %s is not a folder; give the one that holds a file for each secret", config.SecretsDir)
	}
	if public := config.PublicURL; public != "" && (!channel.WebURL(public) || strings.ContainsAny(public, "?#@")) {
		return nil, errors.New("--public-url: must be an http or https URL without a query, such as https://duly.example.com")
	}
	if config.Clock == nil {
		config.Clock = drillClock()
	}
	s := &Server{config: config}
	if s.pinger, err = newPinger(s); err != nil {
		return nil, err
	}
	s.db, err = store.Open(ctx, cmp.Or(config.DB, DefaultDB), store.Options{
		StallLimit: max(config.Lease, 2*time.Second), Clock: config.Clock, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	if s.listener, err = listen(ctx, config); err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if err := s.wire(ctx); err != nil {
		return nil, errors.Join(err, s.listener.Close(), s.db.Close())
	}
	return s, nil
}

func listen(ctx context.Context, config Config) (net.Listener, error) {
	var certificate tls.Certificate
	var err error
	if config.TLSCert != "" || config.TLSKey != "" {
		if certificate, err = tls.LoadX509KeyPair(config.TLSCert, config.TLSKey); err != nil {
			return nil, fmt.Errorf("load the TLS certificate: %w; give --tls-cert and --tls-key, each a PEM file", err)
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(config.Listen, DefaultListen))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen HOST:PORT", err)
	}
	if config.TLSCert == "" {
		return listener, nil
	}
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}), nil
}

func (s *Server) wire(ctx context.Context) (err error) {
	config := s.config
	s.registry = newRegistry(config, s.db)
	kind := s.targets
	access, definitions := auth.New(s.db, config.AdminToken), catalog.New(s.db, s.kinds)
	access.Furnish = func(tx *store.Tx, namespace string) error {
		err := definitions.Provide(tx, namespace, catalog.Key{Kind: wire.KindTarget, Name: inbox.Name}, []byte(`{"type": "inbox"}`))
		return cmp.Or(err, alert.Provide(tx, definitions, namespace))
	}
	if err := s.install(ctx, access); err != nil {
		return err
	}
	if err := s.applyDefinitions(ctx, definitions); err != nil {
		return err
	}
	targets, publicURL := kind.NewDirectory(), cmp.Or(config.PublicURL, s.ownURL())
	signIn, err := s.prepareSignIn(ctx, access, publicURL)
	if err != nil {
		return err
	}
	s.tasks = task.NewService(s.db, targets)
	s.schedules = schedule.NewService(s.db, s.tasks)
	s.schedules.Log = config.Log
	s.reminders, err = reminder.NewService(ctx, reminder.Config{DB: s.db, Tasks: s.tasks, Targets: kind, PublicURL: publicURL})
	if err != nil {
		return err
	}
	s.scans.Start(scan.Config{DB: s.db, Tasks: s.tasks, Reminders: s.reminders, Sources: s.pool, Models: s.models})
	host, _ := os.Hostname() // without one, the port alone will do
	s.member, err = cluster.Join(ctx, s.db, cluster.Config{
		Name: cmp.Or(config.Node, host+":"+strconv.Itoa(s.address().Port)), Labels: config.Labels, Term: config.Lease, Log: config.Log,
	})
	if err != nil {
		return err
	}
	s.dispatch = dispatch.New(dispatch.Config{DB: s.db, Tasks: s.tasks, Targets: targets, Kind: kind, Member: s.member, Log: config.Log})
	s.alerts = alert.NewService(alert.Config{
		DB: s.db, Targets: targets, Kind: kind, Scans: s.scans, Reminders: s.reminders, Node: s.member.Name, PublicURL: publicURL,
		Every: min(max(config.Lease/3, time.Second), 5*time.Second), Log: config.Log,
	})
	measures := metrics.New(metrics.Config{
		DB: s.db, Tasks: s.tasks, Targets: targets, Scans: s.scans.Freshness, Alerts: s.alerts.Firing, Node: s.member.Name,
		Version: config.Version, Log: config.Log,
	})
	calls := api.New(api.Config{
		DB: s.db, Auth: access, Catalog: definitions, Kinds: s.kinds, Tasks: s.tasks, Schedules: s.schedules,
		Reminders: s.reminders, Scans: s.scans, Inbox: s.inbox, Dispatcher: s.dispatch, Log: config.Log,
		Monitor: monitor.Monitor{DB: s.db, Targets: targets, Alerts: s.alerts, Vault: kind.Vault}, Metrics: measures.Serve,
		Pages: map[string]http.Handler{reminder.LinkPath: page.New(s.reminders, config.Log)},
	})
	s.handler = console.New(console.Config{API: calls, Auth: access, SignIn: signIn, PublicURL: publicURL, Log: config.Log})
	return s.alerts.Start(ctx)
}

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL is where the node answers.
func (s *Server) URL() string {
	if s.config.TLSCert != "" {
		return "https://" + s.address().String()
	}
	return "http://" + s.address().String()
}

// ownURL is URL, with the host's name in place of an address that stands for all of its own.
func (s *Server) ownURL() string {
	if host, err := os.Hostname(); err == nil && s.address().IP.IsUnspecified() {
		return strings.Replace(s.URL(), s.address().String(), net.JoinHostPort(host, strconv.Itoa(s.address().Port)), 1)
	}
	return s.URL()
}

// Run serves until ctx ends, and then drains: it takes no new work, and finishes the requests and sends under way.
func (s *Server) Run(ctx context.Context) error {
	// A node's heap is a few megabytes, so under load the collector would run dozens of times a second.
	// This counts as live, and spaces those runs out; never touched, it takes no real memory itself.
	ballast := make([]byte, 16<<20)
	defer runtime.KeepAlive(ballast)

	log := s.config.Log
	web := &http.Server{
		Handler: s.handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	stopRenewing, stopUpkeep := s.startLoops(s.leaseLoop()), s.startLoops(s.upkeepLoops()...)
	stopWatching := s.startLoops(s.watchLoops()...)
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
	ctx = context.WithoutCancel(ctx)
	stopWatching()
	s.scans.Stop()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		s.dispatch.Drain()
	}()
	ending, cancel := context.WithTimeout(ctx, requestsEndWithin)
	defer cancel()
	if web.Shutdown(ending) != nil {
		err = errors.Join(err, web.Close())
	}
	stopUpkeep()
	s.alerts.Wait()
	<-drained
	s.pool.Close()
	stopRenewing()
	if leaveErr := s.member.Leave(ctx); leaveErr != nil {
		log.Warn("the lease could not be given up, and will run out instead", "error", leaveErr)
	}
	log.Info("stopped")
	return errors.Join(err, s.db.Close())
}
