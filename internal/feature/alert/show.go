package alert

import (
	"cmp"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// NoRoute is the phrase of a firing's Untold when its alert has no route.
const NoRoute = "it has no route, so nobody is being told"

// Firing returns what is firing in a namespace, oldest first, in the words of the request's reader.
func (s *Service) Firing(tx *store.Tx, namespace string) ([]wire.Firing, error) {
	return s.showFiring(tx, namespace, func(*watch, firing) bool { return true })
}

// Undelivered is Firing for those whose message no route has accepted. It leaves out alerts that have no route.
func (s *Service) Undelivered(tx *store.Tx, namespace string) ([]wire.Firing, error) {
	return s.showFiring(tx, namespace, func(w *watch, f firing) bool {
		return len(w.targets) > 0 && !f.isAcknowledged() && !f.Untold.IsZero()
	})
}

func (s *Service) showFiring(tx *store.Tx, namespace string, wanted func(*watch, firing) bool) ([]wire.Firing, error) {
	watches, err := s.watchesIn(tx, namespace)
	if err != nil {
		return nil, err
	}
	boards, err := loadBoards(tx, `namespace = $1`, namespace)
	if err != nil {
		return nil, err
	}
	language := i18n.Reader(tx.Context())
	shown := []wire.Firing{}
	for _, w := range watches {
		for _, f := range slices.Concat(boards[w.ID].firing(), s.outage.firing(w.ID)) {
			if wanted(w, f) {
				shown = append(shown, s.show(w, f, language))
			}
		}
	}
	slices.SortStableFunc(shown, func(a, b wire.Firing) int { return a.Since.Compare(b.Since.Time) })
	return shown, nil
}

// Routing is how one alert that is on would reach someone.
type Routing struct {
	Name   string
	Metric wire.Metric
	// Scoped is set if it watches one definition alone.
	Scoped bool
	// Types are those of its routes, in order.
	Types []string
	// Unreachable says, of each route that has no address for the recipient, what it lacks.
	Unreachable []i18n.Text
}

// Routings returns those of a namespace's alerts, by name.
func (s *Service) Routings(tx *store.Tx, namespace string) ([]Routing, error) {
	watches, err := s.watchesIn(tx, namespace)
	if err != nil {
		return nil, err
	}
	routings := make([]Routing, len(watches))
	for i, w := range watches {
		routing := Routing{Name: w.Name, Metric: w.Metric, Scoped: w.scope.Name != ""}
		for _, route := range w.targets {
			routing.Types = append(routing.Types, route.Type)
			if missing := w.missingAddress(route); !missing.IsZero() {
				routing.Unreachable = append(routing.Unreachable, missing)
			}
		}
		routings[i] = routing
	}
	return routings, nil
}

// show gives a firing as the API does, in a language. The times in its Message are in UTC.
func (s *Service) show(w *watch, f firing, language i18n.Language) wire.Firing {
	shown := wire.Firing{
		Name:           w.Name,
		Metric:         w.Metric,
		Subject:        f.Subject,
		Since:          wire.UnixMilli(f.Since),
		Figures:        f.Figures.Figures,
		Owner:          w.Owner,
		Runbook:        cmp.Or(w.Runbook, s.link(wire.DefaultNamespace, "/runbooks/"+string(w.Metric), nil)),
		ToldAt:         timeOrNone(f.ToldAt),
		ToldVia:        f.ToldVia,
		AcknowledgedAt: timeOrNone(f.AcknowledgedAt),
	}
	shown.AcknowledgedBy, shown.AcknowledgedAs = audit.Signer(f.AcknowledgedBy)
	shown.Detail = language.Words(f.Figures.Detail)
	if len(w.targets) == 0 {
		shown.Untold = language.Say(NoRoute)
	} else if !f.isAcknowledged() {
		shown.Untold = language.Words(f.Untold)
	}
	shown.Message = Voice{Language: language, Zone: time.UTC}.Describe(shown)
	shown.Tasks = affectedTasks(shown, wire.UnixMilli(s.DB.Now()+1))
	path, query := page(shown)
	shown.Link = s.link(w.Namespace, path, query)
	shown.Command = command(w.Namespace, nextStep(shown))
	return shown
}

func timeOrNone(ms int64) wire.Time {
	if ms == 0 {
		return wire.Time{}
	}
	return wire.UnixMilli(ms)
}

// affectedTasks picks the tasks that a firing is about, or returns nil if it is about none. Open ones must be due before dueBefore.
func affectedTasks(f wire.Firing, dueBefore wire.Time) *wire.Filter {
	var filter wire.Filter
	if f.Overdue+f.Expiring > 0 {
		filter.State = wire.Strings{string(wire.Scheduled), string(wire.Running)}
		filter.To = wire.Instant(dueBefore.String())
	}
	if f.Unconfirmed+f.Dead+f.Expired > 0 {
		filter.State = append(filter.State, string(wire.Unconfirmed), string(wire.Dead), string(wire.Expired))
	}
	if f.Metric == wire.MetricLateness {
		filter.State = wire.Strings{string(wire.Delivered)}
	}
	if filter.State == nil {
		return nil
	}
	if !f.Earliest.IsZero() {
		filter.From = wire.Instant(f.Earliest.String())
	}
	switch wire.Kind(f.Subject.Kind) {
	case wire.KindTarget:
		filter.Target = f.Subject.Name
	case wire.KindSchedule:
		filter.Schedule = f.Subject.Name
	case wire.KindPolicy:
		filter.Policy = f.Subject.Name
	case wire.KindScan:
		filter.Scan = f.Subject.Name
	}
	return &filter
}
