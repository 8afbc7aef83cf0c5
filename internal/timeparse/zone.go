package timeparse

import (
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/problem"
)

var (
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)
	zones    sync.Map
)

// Zone finds an IANA zone. The host's own cannot be named.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if name != "Local" && zoneName.MatchString(name) {
		if zone, err := time.LoadLocation(name); err == nil {
			zones.Store(name, zone)
			return zone, nil
		}
	}
	return nil, fmt.Errorf("%s is not a time zone; give an IANA name such as Asia/Shanghai or UTC", problem.Quote(name))
}

// InZone returns the instant at which a zone's clocks show wall, whose own zone is ignored.
// A time that they show twice is its first pass. One that they skip is the instant at which they jump.
func InZone(wall time.Time, zone *time.Location) time.Time {
	asUTC := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), time.UTC)
	// No offset reaches a day, so the answer lies in one of the zone's periods from a day before.
	for probe := asUTC.Add(-day).In(zone); ; {
		_, offset := probe.Zone()
		start, end := probe.ZoneBounds()
		instant := asUTC.Add(-time.Duration(offset) * time.Second)
		switch {
		case !start.IsZero() && instant.Before(start):
			return start.UTC()
		case end.IsZero() || instant.Before(end):
			return instant
		case end.After(probe):
			probe = end
		default: // ZoneBounds can end a period before the probe, on the last day of a leap year
			return instant
		}
	}
}
