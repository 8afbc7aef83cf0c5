package scan

import (
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// checkColumns refuses the mentions of what is not among a source's columns. No ?. or ?? excuses one, since no row can ever have it.
func (s *scan) checkColumns(mentions []mention, columns []string) error {
	fault := "names %s, which the query does not have%s"
	if s.SQL == "" {
		fault = "names %s, which a file does not have%s"
	}
	var r field.Reader
	var refused []string
	for _, m := range mentions {
		if name := m.Path[0]; !slices.Contains(columns, name) && !slices.Contains(refused, name) {
			refused = append(refused, name)
			r.Fail(m.setting, i18n.Phrase(fault), m.first(), offer(name, columns))
		}
	}
	return r.Err()
}

// checkNames holds the scan against its source's columns, where the source can tell them without an item.
// wrong is what is wrong with the scan, and err why the source could not be asked.
func (s *session) checkNames(ctx context.Context, o *outlook) (wrong, err error) {
	if wrong := s.checkOwnNames(); wrong != nil {
		return wrong, nil
	}
	if checker, canCheck := s.source.Reader.(source.Checker); canCheck {
		wrong, err := checker.CheckComparisons(ctx, o.ask)
		if wrong != nil || err != nil {
			return wrong, s.source.opened.Scrub(err)
		}
	}
	table, isTabular := s.source.Reader.(source.Tabular)
	if !isTabular || len(s.naming().ofItem) == 0 {
		return nil, nil
	}
	columns, err := table.Columns(ctx, o.ask)
	if err != nil {
		return nil, s.source.opened.Scrub(err)
	}
	return s.checkColumns(s.naming().ofItem, columns), nil
}

// checkNames comes before a pass reads or concludes anything, so that it fails even if the query has no rows.
func (u *run) checkNames(ctx context.Context) error {
	o, err := u.outlook(ctx)
	if err != nil {
		return err
	}
	wrong, err := u.session.checkNames(ctx, o)
	if err != nil {
		return fmt.Errorf("reading failed at page 1: %w", err)
	}
	return wrong
}

// Verification implements catalog.Verifier. A source that cannot be asked now is asked by the first run.
func (k Kind) Verification(tx *store.Tx, d *catalog.Definition) (func(context.Context) error, error) {
	s := compile(d)
	if s.Request != nil {
		return nil, nil
	}
	from, err := catalog.FindLive(tx, s.Namespace, catalog.Key{Kind: wire.KindSource, Name: s.Source})
	if err != nil {
		return nil, err
	}
	zones, err := schedule.ZonesOfScan(tx, d)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		wrong, _ := k.askSource(ctx, s, from, zones)
		return wrong
	}, nil
}

func (k Kind) askSource(ctx context.Context, s *scan, from *catalog.Definition, zones schedule.ScanZones) (wrong, err error) {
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
	trial.takeZones(zones)
	o, err := trial.outlook(ctx, moment{now: k.Scans.DB.Now(), date: trial.presentDate(), shards: 1})
	if err != nil {
		return nil, err
	}
	if checker, canCheck := reader.Reader.(source.Checker); canCheck {
		wrong, err := checker.CheckQuery(ctx, o.ask)
		if wrong != nil || err != nil {
			return opened.Scrub(wrong), err
		}
	}
	return trial.checkNames(ctx, o)
}
