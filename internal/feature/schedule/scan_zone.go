package schedule

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/locale"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ScanZones are the places that a scan can take its zone from, in that order. One that has none is empty.
type ScanZones struct {
	Own, Source string
	// Schedules has each zone of the schedules that run it, once.
	Schedules []string
	Namespace string
}

// Given is the zone that the scan, its source or all of its schedules give, or empty.
func (z ScanZones) Given() string {
	if len(z.Schedules) == 1 {
		return cmp.Or(z.Own, z.Source, z.Schedules[0])
	}
	return cmp.Or(z.Own, z.Source)
}

// Zone is the given one, or else the namespace's, or nil.
func (z ScanZones) Zone() *time.Location {
	zone, _ := timeparse.Zone(cmp.Or(z.Given(), z.Namespace)) // each was checked when it was saved
	return zone
}

// zoneFields are what a scan's, a source's or a schedule's document says of its zone.
type zoneFields struct {
	Zone   string `json:"zone"`
	Source string `json:"source"`
}

// readZoneFields finds none in a definition that is missing, or cannot be read.
func readZoneFields(d *catalog.Definition) zoneFields {
	var fields zoneFields
	if d != nil {
		// Whatever a payload holds must not hide the zone.
		_ = json.Unmarshal(d.Document, &fields, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	}
	return fields
}

// ZonesOfScan looks up a scan's zones. It stops at the scan's own or its source's, since that one wins. The scan need not be saved.
func ZonesOfScan(tx *store.Tx, scan *catalog.Definition) (ScanZones, error) {
	own := readZoneFields(scan)
	if own.Zone != "" {
		return ScanZones{Own: own.Zone}, nil
	}
	source, err := catalog.Find(tx, scan.Namespace, catalog.Key{Kind: wire.KindSource, Name: own.Source})
	if err != nil {
		return ScanZones{}, err
	}
	if zone := readZoneFields(source).Zone; zone != "" {
		return ScanZones{Source: zone}, nil
	}
	ofSchedules, err := zonesOfSchedules(tx, scan.ID)
	if err != nil {
		return ScanZones{}, err
	}
	defaults, err := locale.Read(tx, scan.Namespace)
	if err != nil {
		return ScanZones{}, err
	}
	return ScanZones{Schedules: ofSchedules, Namespace: defaults.ZoneName()}, nil
}

func zonesOfSchedules(tx *store.Tx, scan int64) ([]string, error) {
	ids, err := store.Column[int64](tx, `SELECT referrer FROM definition_references WHERE referent = $1`, scan)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	referrers, err := catalog.ByIDs(tx, ids)
	if err != nil {
		return nil, err
	}
	var zones []string
	for _, d := range referrers {
		if zone := readZoneFields(d).Zone; d.Kind == wire.KindSchedule && zone != "" {
			zones = append(zones, zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones), nil
}

// takeScanZone gives a schedule that has no zone that of its scan, so that its runs have the scan's business date and not UTC's.
func (pl *planner) takeScanZone(p *plan) error {
	if p.Scan == "" || p.Zone != "" {
		return nil
	}
	scan, err := catalog.Find(pl.tx, p.Namespace, p.callee().Key)
	if err != nil || scan == nil {
		return err
	}
	zones, err := ZonesOfScan(pl.tx, scan)
	if err != nil {
		return err
	}
	p.zone = cmp.Or(zones.Zone(), p.zone)
	return nil
}
