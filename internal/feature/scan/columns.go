package scan

import (
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

// checkColumns refuses mentions of columns that the source lacks. Writing ?. or ?? does not excuse one, since no row can ever have it.
func (s *scan) checkColumns(mentions []mention, columns []string) error {
	var r field.Reader
	var refused []string
	for _, m := range mentions {
		name := m.Path[0]
		if slices.Contains(columns, name) || slices.Contains(refused, name) {
			continue
		}
		refused = append(refused, name)
		fault := i18n.Say("names %s, which the query does not have", m.upToFirstName())
		if s.SQL == "" {
			fault = i18n.Say("names %s, which a file does not have", m.upToFirstName())
		}
		r.Fail(m.setting, "%s", withSuggestion(fault, name, columns))
	}
	return r.Err()
}

// checkNames compares the scan with its source's columns, if the source can list those without reading an item.
// It returns what is wrong with the scan as mistake, and why the source could not be asked as err.
func (s *session) checkNames(ctx context.Context, env *environment) (mistake, err error) {
	if mistake := s.checkOwnNames(); mistake != nil {
		return mistake, nil
	}
	if checker, canCheck := s.source.Reader.(source.Checker); canCheck {
		mistake, err := checker.CheckComparisons(ctx, env.ask)
		if mistake != nil || err != nil {
			return mistake, s.source.opened.Scrub(err)
		}
	}
	table, isTabular := s.source.Reader.(source.Tabular)
	if !isTabular || len(s.mentions().ofItem) == 0 {
		return nil, nil
	}
	columns, err := table.Columns(ctx, env.ask)
	if err != nil {
		return nil, s.source.opened.Scrub(err)
	}
	return s.checkColumns(s.mentions().ofItem, columns), nil
}

// checkNames runs before a pass reads anything, so that a wrong name fails the run even if the query has no rows.
func (r *run) checkNames(ctx context.Context) error {
	env, err := r.environment(ctx)
	if err != nil {
		return err
	}
	mistake, err := r.session.checkNames(ctx, env)
	if err != nil {
		return readingFailed(1, err)
	}
	return mistake
}

// Verification implements catalog.Verifier. If the source cannot be asked now, the first run asks it.
func (k Kind) Verification(tx *store.Tx, d *catalog.Definition) (func(context.Context) error, error) {
	s := compile(d)
	if s.Request != nil {
		return nil, nil
	}
	from, err := s.findSource(tx)
	if err != nil {
		return nil, err
	}
	zones, err := schedule.ZonesOfScan(tx, d)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		mistake, _ := k.askSource(ctx, s, from, zones)
		return mistake
	}, nil
}

// askSource has the source check the scan's query and names. It returns the same two errors as session.checkNames.
func (k Kind) askSource(ctx context.Context, s *scan, from *catalog.Definition, zones schedule.ScanZones) (mistake, err error) {
	opened, err := k.Sources.Open(from)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	reader, err := s.readerOf(opened)
	if err != nil {
		return nil, err
	}
	trial := &session{scan: s, service: k.Scans, source: reader}
	trial.setZones(zones)
	env, err := trial.environmentAt(ctx, moment{now: k.Scans.DB.Now(), date: trial.today(), shards: 1})
	if err != nil {
		return nil, err
	}
	if checker, canCheck := reader.Reader.(source.Checker); canCheck {
		mistake, err := checker.CheckQuery(ctx, env.ask)
		if mistake != nil || err != nil {
			return opened.Scrub(mistake), err
		}
	}
	return trial.checkNames(ctx, env)
}
