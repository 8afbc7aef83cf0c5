package health

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// watchedWithin is how recently a watchdog must have asked, or a ping have been accepted.
const watchedWithin = 15 * time.Minute

// alertsOff accepts an alert of any name for a standard one, if it watches the same metric for every subject.
func (e *examination) alertsOff() ([]string, error) {
	var found []string
	for _, metric := range alert.Standard(e.namespace) {
		watchesAll := func(r alert.Routing) bool { return r.Metric == metric && !r.Scoped }
		if !slices.ContainsFunc(e.routings, watchesAll) {
			found = append(found, alert.StandardName(metric))
		}
	}
	return found, nil
}

func (e *examination) alertsUnrouted() ([]string, error) { return unroutedOf(e.routings), nil }

func (e *examination) alertsWithOneRoute() ([]string, error) {
	var found []string
	for _, r := range e.routings {
		bothInboxes := slices.Equal(r.Types, []string{inbox.Name, inbox.Name})
		if len(r.Types) == 1 || bothInboxes {
			found = append(found, r.Name)
		}
	}
	return found, nil
}

// routesUnaddressed names each fault once, since most alerts share their routes.
func (e *examination) routesUnaddressed() ([]string, error) {
	alertsByFault := map[string][]string{}
	for _, r := range e.routings {
		for _, text := range r.Unreachable {
			fault := e.language.Words(text)
			alertsByFault[fault] = append(alertsByFault[fault], r.Name)
		}
	}
	var found []string
	for _, fault := range slices.Sorted(maps.Keys(alertsByFault)) {
		found = append(found, e.language.Say("alerts|%s, in %s", fault, strings.Join(alertsByFault[fault], ", ")))
	}
	return found, nil
}

func (e *examination) unwatched() ([]string, error) {
	watchdog, err := store.MarkWatchdog.Read(e.tx)
	if err != nil {
		return nil, err
	}
	ping, err := store.MarkPing.Read(e.tx)
	if err != nil {
		return nil, err
	}
	last := max(watchdog.At, ping.At)
	switch {
	case last == 0:
		return []string{e.language.Say("no watchdog has ever been seen, and no ping accepted")}, nil
	case e.tx.Now()-last > watchedWithin.Milliseconds():
		return []string{e.language.Say("no watchdog has been seen, and no ping accepted, since %s", wire.UnixMilli(last))}, nil
	}
	return nil, nil
}
