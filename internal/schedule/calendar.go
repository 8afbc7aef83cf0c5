package schedule

import (
	"github.com/danielgtaylor/huma/v2"

	"github.com/duly-scheduler/duly/internal/calendar"
	"github.com/duly-scheduler/duly/internal/catalog"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

// CalendarKind is the catalog's kind for calendars.
type CalendarKind struct{}

// Check is part of catalog.Kind.
func (CalendarKind) Check(_ string, document, _ []byte) ([]byte, []catalog.Reference, error) {
	var spec calendar.Spec
	if err := strictjson.Decode(document, &spec); err != nil {
		return nil, nil, err
	}
	checked, err := strictjson.Merge(spec)
	return checked, referTo("extends", spec.Extends), problem.Join(spec.Check(), err)
}

// Show is part of catalog.Kind.
func (CalendarKind) Show(document []byte) ([]byte, error) { return document, nil }

// Applied refuses a calendar that does not work with those that it extends. Schedules need not be told:
// they wake for each of their times, and only then ask whether its day is a working day.
func (CalendarKind) Applied(tx *store.Tx, _, after *catalog.Definition) error {
	if after == nil {
		return nil
	}
	if _, err := newPlanner(tx).calendar(after.Namespace, after.Name); err != nil {
		return problem.Join(tx.Flush(), problem.Field("extends", "%s", err))
	}
	return nil
}

// Schema is part of catalog.Kind.
func (CalendarKind) Schema(registry huma.Registry, header map[string]*huma.Schema) *huma.Schema {
	return catalog.StructSchema[calendar.Spec](registry, header)
}

// planner compiles schedules within one transaction, and reads each calendar once.
// Nothing is kept from one to the next, so a node's memory does not grow with the number of schedules.
type planner struct {
	tx        *store.Tx
	calendars map[[2]string]*calendar.Calendar
}

func newPlanner(tx *store.Tx) *planner { return &planner{tx, map[[2]string]*calendar.Calendar{}} }

// compile is the function of that name, with the calendar.
func (pl *planner) compile(d *catalog.Definition) (*plan, error) {
	p, err := compile(d)
	if err == nil && p.Calendar != "" {
		p.days, err = pl.calendar(d.Namespace, p.Calendar)
	}
	return p, err
}

func (pl *planner) calendar(namespace, name string) (_ *calendar.Calendar, err error) {
	key := [2]string{namespace, name}
	if pl.calendars[key] == nil {
		pl.calendars[key], err = calendar.Resolve(name, func(name string) (*calendar.Spec, error) {
			d, err := catalog.Find(pl.tx, namespace, catalog.Key{Kind: wire.KindCalendar, Name: name})
			if d == nil || d.Deleted {
				return nil, err
			}
			spec := new(calendar.Spec)
			return spec, strictjson.Decode(d.Document, spec)
		})
	}
	return pl.calendars[key], err
}
