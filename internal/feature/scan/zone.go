package scan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/feature/schedule"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
)

// cachedZones are a scan's zones as they were at one revision of the catalog.
type cachedZones struct {
	schedule.ScanZones
	revision *catalog.Snapshot[scan]
}

// zonesOf asks the store only when a definition has changed, since every check before a send opens the scan.
func (s *Service) zonesOf(ctx context.Context, sc *scan) (schedule.ScanZones, error) {
	revision := s.scans.Last()
	if cached := sc.zones.Load(); cached != nil && cached.revision == revision {
		return cached.ScanZones, nil
	}
	var zones schedule.ScanZones
	err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		zones, err = schedule.ZonesOfScan(tx, sc.Definition)
		return err
	})
	if err != nil {
		return zones, err
	}
	sc.zones.Store(&cachedZones{ScanZones: zones, revision: revision})
	return zones, nil
}

// setZones gives a session its zone, which stays nil if there is none to take.
func (s *session) setZones(zones schedule.ScanZones) {
	s.zonesGiven = zones
	s.location = zones.Zone()
}

// addScheduleZones adds the zones of schedules that have not been saved yet.
func (s *session) addScheduleZones(names []string) {
	zones := s.zonesGiven
	zones.Schedules = sortedSet(slices.Concat(zones.Schedules, names))
	s.setZones(zones)
}

func (s *session) localTime(at int64) time.Time {
	return time.UnixMilli(at).In(cmp.Or(s.location, time.UTC))
}

// reminderZone returns a reminder's own zone, or else the scan's. A wrong name is refused later, when the reminder is checked.
func (s *session) reminderZone(name string) *time.Location {
	if s.dueZone == nil || name == "" {
		return s.location
	}
	zone, err := timeparse.Zone(name)
	if err != nil {
		return s.location
	}
	return zone
}

// inZone gives the scan's zone to the dates and times of a source that has none. What is remembered of an item stays as it was read.
func (s *session) inZone(fields map[string]any) map[string]any {
	if s.isLegacy || s.location == nil || s.zonesGiven.Source != "" {
		return fields
	}
	var zoned map[string]any
	for name, value := range fields {
		switch given := value.(type) {
		case expr.Date:
			value = given.OrIn(s.location)
		case time.Time:
			value = given.In(s.location)
		default:
			continue
		}
		if zoned == nil {
			zoned = maps.Clone(fields)
		}
		zoned[name] = value
	}
	if zoned == nil {
		return fields
	}
	return zoned
}

// today returns the present date in the scan's zone.
func (s *session) today() string { return s.localTime(s.service.DB.Now()).Format(time.DateOnly) }

func checkDate(businessDate string) error {
	if _, err := time.Parse(time.DateOnly, businessDate); err != nil {
		return problem.Field("business_date", "must be a date, such as 2027-03-01")
	}
	return nil
}

// dateOrToday checks a business date. The default is today, which a scan that uses the date cannot know without a zone.
func (s *session) dateOrToday(given string) (string, error) {
	if given != "" {
		return given, checkDate(given)
	}
	if s.location == nil && s.usesDate(s.source.Traits()) {
		return "", lacksZone(s.zonesGiven)
	}
	return s.today(), nil
}

// usesDate reports whether what the scan reads, picks or says depends on the business date.
func (s *scan) usesDate(traits source.Traits) bool {
	return traits.Dated || s.per == perDay || s.varsUse(dateVariables...) || s.uses(dateVariables...)
}

func lacksZone(zones schedule.ScanZones) error {
	if len(zones.Schedules) > 1 {
		return problem.Field("zone",
			"is required, since the scan uses the date and its schedules are in different zones (%s); give the scan one of them",
			strings.Join(zones.Schedules, ", "))
	}
	return problem.Field("zone",
		"is required, since the scan uses the date; give one such as Asia/Shanghai to the scan, its source or its schedule")
}

// checkZone refuses a scan that would use the date of the wrong zone. A saved scan that already does so can still be edited,
// since its schedule gives each run a date, and a manual run asks for one.
func (k Kind) checkZone(tx *store.Tx, s *scan, before, from *catalog.Definition) error {
	opened, err := k.Sources.Open(from)
	if err != nil {
		return err
	}
	defer opened.Close()
	zones, err := schedule.ZonesOfScan(tx, s.Definition)
	if err != nil {
		return err
	}
	refusal := s.checkKnowsDate(opened, zones)
	if refusal == nil || before == nil {
		return refusal
	}
	earlier := compile(before)
	sameZones := earlier.Source == s.Source && earlier.Zone == s.Zone
	if earlier.unusable == nil && sameZones && earlier.checkKnowsDate(opened, zones) != nil {
		return nil
	}
	return refusal
}

// checkKnowsDate returns why the scan cannot know its date, or nil.
func (s *scan) checkKnowsDate(opened *source.Opened, zones schedule.ScanZones) error {
	reader, err := s.readerOf(opened)
	if err != nil {
		return err
	}
	zone := zones.Zone()
	traits := reader.Traits()
	switch {
	case traits.DatedInUTC && (zone == nil || zone.String() != "UTC"):
		return problem.Field("query", "asks the database for the date, and would get UTC's; write :today, which is the scan's")
	case zone == nil && s.usesDate(traits):
		return lacksZone(zones)
	}
	return nil
}
