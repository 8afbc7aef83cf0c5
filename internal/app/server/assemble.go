package server

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/feature/health"
	"github.com/duly-scheduler/duly/internal/feature/imported"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/web/api"
	"github.com/duly-scheduler/duly/internal/web/console"
	"github.com/duly-scheduler/duly/internal/web/metrics"
	"github.com/duly-scheduler/duly/internal/web/recipient"
	"github.com/duly-scheduler/duly/wire"
)

// assemble makes each service, and gives it those that it needs.
func (s *Server) assemble(ctx context.Context) (err error) {
	config := s.config
	s.registry = newRegistry(config, s.db)
	kind := s.targets
	access := auth.New(s.db, config.AdminToken)
	definitions := catalog.New(s.db, s.kinds)
	s.sealing, err = useKeys(s.db, definitions, config.EncryptionKey, true, config.Log)
	if err != nil {
		return err
	}
	access.ProvideDefaults = func(tx *store.Tx, namespace string) error {
		err := definitions.Provide(tx, namespace, catalog.Key{Kind: wire.KindTarget, Name: inbox.Name}, []byte(`{"type": "inbox"}`))
		if err != nil {
			return err
		}
		return alert.Provide(tx, definitions, namespace)
	}
	if err := s.install(ctx, access); err != nil {
		return err
	}
	err = s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error { return alert.ProvideMissing(tx, definitions) })
	if err != nil {
		return err
	}
	targets := kind.NewDirectory()
	s.tasks = task.NewService(s.db, targets)
	if err := s.tasks.LoadRestore(ctx); err != nil {
		return err
	}
	if err := s.applyDefinitions(ctx, definitions); err != nil {
		return err
	}
	if err := s.sealAtStart(ctx); err != nil {
		return err
	}
	publicURL := cmp.Or(config.PublicURL, s.ownURL())
	signIn, err := s.prepareSignIn(ctx, access, publicURL)
	if err != nil {
		return err
	}
	s.schedules = schedule.NewService(s.db, s.tasks)
	s.schedules.Log = config.Log
	s.reminders, err = reminder.NewService(ctx, reminder.Config{
		DB: s.db, Tasks: s.tasks, Targets: kind, PublicURL: publicURL, Readers: s.scans,
	})
	if err != nil {
		return err
	}
	s.imports = &imported.Service{DB: s.db, Tasks: s.tasks, Reminders: s.reminders}
	s.scans.Start(scan.Config{DB: s.db, Tasks: s.tasks, Reminders: s.reminders, Sources: s.pool, Models: s.models})
	host, _ := os.Hostname() // without one, the port alone will do
	s.member, err = cluster.Join(ctx, s.db, cluster.Config{
		Name: cmp.Or(config.Node, host+":"+strconv.Itoa(s.address().Port)), Labels: config.Labels, Term: config.Lease, Log: config.Log,
	})
	if err != nil {
		return err
	}
	s.dispatch = dispatch.New(dispatch.Config{
		DB: s.db, Tasks: s.tasks, Targets: targets, Kind: kind, Member: s.member, Log: config.Log,
		Handlers: map[wire.Kind]dispatch.Handler{wire.KindScan: scan.Runner{Service: s.scans}},
	})
	if err := s.tasks.EndDoubted(ctx); err != nil {
		return err
	}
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
		Reminders: s.reminders, Imports: s.imports, Scans: s.scans, Inbox: s.inbox, Dispatcher: s.dispatch, Log: config.Log,
		Monitor: health.Monitor{
			DB: s.db, Targets: targets, Alerts: s.alerts, Vault: kind.Vault, Sealing: s.sealing,
		}, Metrics: measures.Serve,
		Pages: map[string]http.Handler{reminder.LinkPath: recipient.New(s.reminders, config.Log)},
	})
	s.handler = console.New(console.Config{API: calls, Auth: access, SignIn: signIn, PublicURL: publicURL, Log: config.Log})
	return s.alerts.Start(ctx)
}
