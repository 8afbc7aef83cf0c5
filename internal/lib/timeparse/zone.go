package timeparse

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

var (
	zoneName = regexp.MustCompile(`^[A-Z][\w+-]{0,30}(/[A-Z][\w+-]{0,30}){0,2}$`)
	zoneWord = regexp.MustCompile(`[A-Za-z0-9]+`)
	// oddWords are the words of zones' names that are not simply capitalized.
	// English only: these are parts of names.
	oddWords = strings.Fields(`ACT BajaNorte BajaSur CET CHAT ComodRivadavia CST6CDT DeNoronha DumontDUrville EasterIsland EET EST EST5EDT
		GB GMT GMT0 HST IN LHI McMurdo MET MST MST7MDT NSW NZ PRC PST8PDT ROC ROK SU UCT US UTC WET au es of`)
	zones sync.Map
)

// Zone finds an IANA zone, in any letter case. The host's own cannot be named.
func Zone(name string) (*time.Location, error) {
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	for _, spelling := range []string{zoneWord.ReplaceAllStringFunc(name, usualCase), name} {
		if zone, ok := zones.Load(spelling); ok {
			return zone.(*time.Location), nil
		}
		// Some hosts keep a link to their own zone among the others.
		if spelling == "Local" || strings.EqualFold(spelling, "localtime") || !zoneName.MatchString(spelling) {
			continue
		}
		if zone, err := time.LoadLocation(spelling); err == nil {
			zones.Store(spelling, zone)
			return zone, nil
		}
	}
	return nil, i18n.Errorf("%s is not a time zone; give an IANA name such as Asia/Shanghai or UTC", problem.Quote(name))
}

func usualCase(word string) string {
	if i := slices.IndexFunc(oddWords, func(odd string) bool { return strings.EqualFold(odd, word) }); i >= 0 {
		return oddWords[i]
	}
	return strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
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
