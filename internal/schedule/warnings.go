package schedule

import (
	"fmt"
	"time"

	"github.com/duly-scheduler/duly/internal/cluster"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/workdays"
	"github.com/duly-scheduler/duly/wire"
)

const (
	maxWarnings = 100
	// calendarNotice is how long before an uncovered year begins that it is warned of. China's holidays are published by then.
	calendarNotice = 30 * 24 * time.Hour
)

type warnings []wire.Warning

func (w *warnings) add(kind wire.Kind, name, format string, args ...any) {
	if len(*w) < maxWarnings {
		*w = append(*w, wire.Warning{Kind: kind, Name: name, Message: fmt.Sprintf(format, args...)})
	}
}

// Warnings says which of a namespace's calendars and schedules need attention.
func Warnings(tx *store.Tx, namespace string) ([]wire.Warning, error) {
	w := warnings{}
	err := problem.Join(w.ofCalendars(tx, namespace), w.ofTrouble(tx, namespace), w.ofOpenRuns(tx, namespace), w.ofClock(tx, namespace))
	return w, err
}

func (w *warnings) ofCalendars(tx *store.Tx, namespace string) error {
	names, err := store.Column[string](tx, `SELECT DISTINCT calendar FROM schedules WHERE namespace = $1 AND calendar <> '' ORDER BY calendar`, namespace)
	now, calendars := time.UnixMilli(tx.Now()).UTC(), workdays.NewFinder(tx)
	for _, name := range names {
		days, err := calendars.Find(namespace, name)
		for year := now.Year(); err == nil && year <= now.Add(calendarNotice).Year(); year++ {
			if !days.Covers(year) {
				w.add(wire.KindCalendar, name, "it does not cover %d, so schedules follow only its weekly pattern in that year; "+
					"apply a Calendar of this name with that year's holidays and workdays", year)
				break
			}
		}
	}
	return err
}

func (w *warnings) ofTrouble(tx *store.Tx, namespace string) error {
	return tx.Query(`SELECT (SELECT name FROM definitions WHERE id = s.id), trouble FROM schedules s WHERE namespace = $1 AND trouble <> '' LIMIT $2`,
		store.Args{namespace, maxWarnings}, func(row store.Row) error {
			var name, trouble string
			err := row.Scan(&name, &trouble)
			w.add(wire.KindSchedule, name, "%s", trouble)
			return err
		})
}

// ofClock finds schedules that went on while the clock was ahead. Their positions never move back.
func (w *warnings) ofClock(tx *store.Tx, namespace string) error {
	return tx.Query(`
		SELECT (SELECT name FROM definitions WHERE id = s.id), position FROM schedules s
		WHERE namespace = $1 AND position > $2 AND next_at < $3 LIMIT $4`,
		store.Args{namespace, tx.Now() + time.Minute.Milliseconds(), int64(never), maxWarnings}, func(row store.Row) error {
			var name string
			var position int64
			err := row.Scan(&name, &position)
			w.add(wire.KindSchedule, name, "the clock has gone back, so it plans nothing until %s; run it by hand meanwhile, or save it under a new name", wire.UnixMilli(position))
			return err
		})
}

func (w *warnings) ofOpenRuns(tx *store.Tx, namespace string) error {
	peers, _ := cluster.Peers(tx) // its error is the next one's too
	return tx.Query(`
		SELECT (SELECT name FROM definitions WHERE id = s.id), s.nodes, o.overdue
		FROM (SELECT schedule, coalesce(min(CASE WHEN deadline_at > 0 AND deadline_at < $2 THEN planned_at END), 0) AS overdue
			FROM runs WHERE state = '' GROUP BY schedule) o CROSS JOIN schedules s
		WHERE s.id = o.schedule AND s.namespace = $1 AND (o.overdue <> 0 OR s.nodes <> '')`,
		store.Args{namespace, tx.Now()}, func(row store.Row) error {
			var name, nodes string
			var overdue int64
			err := row.Scan(&name, &nodes, &overdue)
			if noNodeFor(peers, splitNodes(nodes)) {
				w.add(wire.KindSchedule, name, "its run is %s", waitsForNode(splitNodes(nodes)))
			}
			if overdue != 0 {
				w.add(wire.KindSchedule, name, "its run of %s is overdue, past its deadline; look at it with: duly schedule runs %s", wire.UnixMilli(overdue), name)
			}
			return err
		})
}
