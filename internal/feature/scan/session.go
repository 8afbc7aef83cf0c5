package scan

import (
	"context"
	"maps"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
)

// session is a scan with its source open.
type session struct {
	*scan
	service  *Service
	source   *boundReader
	contacts *people.Directory
	heirs    reminder.Heirs
	// close must be called after the last use.
	close func()

	// location is the zone that it takes from zonesGiven, or nil.
	location   *time.Location
	zonesGiven schedule.ScanZones
	// hurried says that it serves a send, which must not wait for a rate limit to pass.
	hurried bool
	// isLegacy says that it sees and writes values as release 1.0.0 did.
	isLegacy bool
	// retyping is nil until an item needs it.
	retyping *source.Retyping

	// met has the ids of the required fields that some item is known to have had. unmet has the other required fields.
	met   map[string]bool
	unmet []mention

	undelivered undeliveredLines
	// failedLate has the keys that this run has counted as failed for another date.
	failedLate map[string]bool
}

func (s *Service) open(ctx context.Context, sc *scan) (*session, error) {
	if sc.unusable != nil {
		return nil, i18n.Errorf("the scan cannot be read by this node: %w", sc.unusable)
	}
	zones, err := s.zonesOf(ctx, sc)
	if err != nil {
		return nil, err
	}
	contacts, heirs, err := s.contactsOf(ctx, sc)
	if err != nil {
		return nil, err
	}
	opened, release, err := s.Sources.Use(ctx, sc.Namespace, sc.Source)
	if err != nil {
		return nil, err
	}
	reader, err := sc.readerOf(opened)
	if err != nil {
		release()
		return nil, i18n.Errorf("the scan no longer suits its source: %w", err)
	}
	ready := &session{scan: sc, service: s, source: reader, contacts: contacts, heirs: heirs, close: release}
	ready.setZones(zones)
	return ready, nil
}

// moment says as of when items are judged, and by which run.
type moment struct {
	now           int64
	date          string
	shard, shards int
	// run is 0 outside a run, as in a dry run or a check before a send.
	run      int64
	firstRun bool
	// lastRule is the position's Rule, in a run.
	lastRule string
	// incremental says that the run reads only what has changed.
	incremental bool
	// late says that a run for another date is catching up on what is owed for this one.
	late bool
}

// environment is what the source is asked, and the variables that the rule sees, at one moment.
type environment struct {
	moment
	ask  source.Pass
	vars expr.Vars
}

// environmentAt uses the parameters as they are now, whatever the moment.
func (s *session) environmentAt(ctx context.Context, m moment) (*environment, error) {
	var parameters *catalog.Snapshot[parameter.Parameter]
	err := s.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
		parameters, err = s.service.parameters.Current(tx)
		return err
	})
	if err != nil {
		return nil, err
	}
	today, _ := expr.ParseDate(m.date, s.location)
	queryVars := expr.Vars{"now": s.localTime(m.now), "business_date": m.date, "today": today, "shard": m.shard, "shards": m.shards}
	ruleVars := maps.Clone(queryVars)
	ruleVars["scan"] = s.Name
	ruleVars["param"] = parameter.Lookup(parameters, s.Namespace)
	ruleVars["first_run"] = m.firstRun
	own, err := s.evaluateVars(ruleVars)
	if err != nil {
		return nil, err
	}
	// The query binds the scan's own variables by their bare names. The rule has them under vars.
	maps.Copy(queryVars, own)
	ruleVars["vars"] = own
	return &environment{moment: m, ask: source.Pass{Vars: queryVars, Shard: m.shard, Shards: m.shards}, vars: ruleVars}, nil
}

// evaluateVars returns the values of the scan's own variables.
func (s *scan) evaluateVars(given expr.Vars) (map[string]any, error) {
	values := map[string]any{}
	for name, written := range s.Vars {
		template := s.vars[name]
		if template == nil {
			values[name] = expr.FromJSON(written)
			continue
		}
		value, err := template.Value(given)
		if err != nil {
			return nil, i18n.Errorf("%s: %w", "vars."+name, err)
		}
		values[name] = value
	}
	return values, nil
}
