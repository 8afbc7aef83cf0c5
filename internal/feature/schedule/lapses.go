package schedule

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/dispatch"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// passedSample is how many of the newest rows of passed-over runs are read, in all namespaces together.
	passedSample = 10_000
	// toleratedSkips is how many runs may be skipped behind an open one before that counts as a trouble.
	toleratedSkips = 2
)

// Lapse is how one schedule is failing to run as it should.
type Lapse struct {
	ID   int64
	Name string
	// Overdue counts its open runs that are past their deadlines, and OverdueFrom is when the first was planned.
	Overdue, OverdueFrom int64
	// PassedOver counts the runs that it has passed over lately.
	// PassedFrom is when the first was planned, and PassedAt when the last was given up.
	PassedOver, PassedFrom, PassedAt int64
	// Troubles say why it cannot go on, and what to do.
	Troubles []i18n.Text
}

// lapses are by the schedules' ids.
type lapses map[int64]*Lapse

// scan reads a row that begins with a schedule's id and name, and returns that schedule's entry. The other columns go into rest.
func (all lapses) scan(row store.Row, rest ...any) (*Lapse, error) {
	var lapse Lapse
	columns := append([]any{&lapse.ID, &lapse.Name}, rest...)
	if err := row.Scan(columns...); err != nil {
		return nil, err
	}
	if all[lapse.ID] == nil {
		all[lapse.ID] = &lapse
	}
	return all[lapse.ID], nil
}

// idAndName selects those of the schedule s.
const idAndName = `s.id, (SELECT name FROM definitions WHERE id = s.id)`

// Lapses returns those of a namespace's schedules, by id.
// A run counts as passed over if that happened at or after since, and it has not been made up.
func Lapses(tx *store.Tx, namespace string, since int64) (map[int64]*Lapse, error) {
	all := lapses{}
	for _, add := range []func(*store.Tx, string) error{all.addStoredTroubles, all.addOpenRuns, all.addHungRuns, all.addClockAhead} {
		if err := add(tx, namespace); err != nil {
			return nil, err
		}
	}
	if err := all.addPassedOver(tx, namespace, since); err != nil {
		return nil, err
	}
	for id, lapse := range all {
		if lapse.Overdue == 0 && lapse.PassedOver == 0 && lapse.Troubles == nil {
			delete(all, id)
		}
	}
	return all, nil
}

// addStoredTroubles adds what the last tick of each schedule found wrong.
func (all lapses) addStoredTroubles(tx *store.Tx, namespace string) error {
	const query = `SELECT ` + idAndName + `, trouble FROM schedules s WHERE namespace = $1 AND trouble <> ''`
	return tx.Query(query, store.Args{namespace}, func(row store.Row) error {
		var trouble i18n.Text
		lapse, err := all.scan(row, &trouble)
		if err != nil {
			return err
		}
		lapse.Troubles = append(lapse.Troubles, trouble)
		return nil
	})
}

// addClockAhead finds schedules that went on while the clock was ahead. Their positions never move back.
func (all lapses) addClockAhead(tx *store.Tx, namespace string) error {
	const query = `SELECT ` + idAndName + `, position FROM schedules s WHERE namespace = $1 AND position > $2 AND next_at < $3`
	ahead := tx.Now() + time.Minute.Milliseconds()
	return tx.Query(query, store.Args{namespace, ahead, int64(never)}, func(row store.Row) error {
		var position int64
		lapse, err := all.scan(row, &position)
		if err != nil {
			return err
		}
		lapse.Troubles = append(lapse.Troubles, i18n.Say(
			"the clock has gone back, so it plans nothing until %s; run it by hand meanwhile, or save it under a new name",
			wire.UnixMilli(position)))
		return nil
	})
}

// addOpenRuns finds the open runs that are overdue, and those that no live node may run.
func (all lapses) addOpenRuns(tx *store.Tx, namespace string) error {
	const query = `
		SELECT ` + idAndName + `, s.nodes, o.overdue, o.earliest
		FROM (
			SELECT schedule, count(DISTINCT overdue) AS overdue, coalesce(min(overdue), 0) AS earliest
			FROM (
				SELECT schedule, CASE WHEN deadline_at > 0 AND deadline_at < $2 THEN planned_at END AS overdue
				FROM runs WHERE state = ''
			) AS r
			GROUP BY schedule
		) o CROSS JOIN schedules s
		WHERE s.id = o.schedule AND s.namespace = $1 AND (o.overdue <> 0 OR s.nodes <> '')`
	peers, err := cluster.Peers(tx)
	if err != nil {
		return err
	}
	return tx.Query(query, store.Args{namespace, tx.Now()}, func(row store.Row) error {
		var nodeList string
		var overdue, earliest int64
		lapse, err := all.scan(row, &nodeList, &overdue, &earliest)
		if err != nil {
			return err
		}
		lapse.Overdue = overdue
		lapse.OverdueFrom = earliest
		if nodes := splitNodes(nodeList); noNodeFor(peers, nodes) {
			lapse.Troubles = append(lapse.Troubles, i18n.Say("its run is %s", waitsForNode(nodes)))
		}
		return nil
	})
}

// addHungRuns finds open runs that cause later ones to be skipped. The ledger does not count those skips as misses.
// A run with a deadline may take that long, and is left out. One that waits for its target's rate is never left out,
// since no other alert tells of that.
func (all lapses) addHungRuns(tx *store.Tx, namespace string) error {
	// $3 and $6 are texts without arguments. Each has one stored form, so the reasons are compared by their codes.
	const query = `
		SELECT ` + idAndName + `, o.planned_at, o.for_rate
		FROM (
			SELECT schedule, min(planned_at) AS planned_at, max(for_rate) AS for_rate
			FROM (
				SELECT schedule, planned_at, deadline_at,
					CASE WHEN started_at = 0 AND target {in $5}
						AND (SELECT lease FROM queue WHERE target = r.target AND due_at = r.due_at AND task = r.task) = 0
					THEN 1 ELSE 0 END AS for_rate
				FROM runs r WHERE state = '' AND NOT held AND due_at < $2
			) AS shards
			WHERE deadline_at = 0 OR for_rate = 1
			GROUP BY schedule
		) o CROSS JOIN schedules s
		WHERE s.id = o.schedule AND s.namespace = $1 AND (
			SELECT reason FROM runs WHERE schedule = o.schedule AND planned_at > o.planned_at AND shard = 0
			ORDER BY planned_at LIMIT 1 OFFSET $4
		) IN ($3, $6)`
	atRate, err := dispatch.TargetsAtRate(tx)
	if err != nil {
		return err
	}
	dueBefore := tx.Now() - time.Minute.Milliseconds()
	args := store.Args{namespace, dueBefore, codeSkippedForOverlap.Text(), toleratedSkips, atRate, codeSkippedForLater.Text()}
	return tx.Query(query, args, func(row store.Row) error {
		var plannedAt, forRate int64
		lapse, err := all.scan(row, &plannedAt, &forRate)
		if err != nil {
			return err
		}
		lapse.Troubles = append(lapse.Troubles, hungRunTrouble(wire.UnixMilli(plannedAt), forRate == 1))
		return nil
	})
}

func hungRunTrouble(plannedAt wire.Time, waitsForRate bool) i18n.Text {
	if waitsForRate {
		return i18n.Say("its run of %s is waiting for its target's rate, so those after it are being skipped; "+
			"raise the rate, or give the schedule its own target", plannedAt)
	}
	return i18n.Say("its run of %s has not ended, so those after it are being skipped; "+
		"if it may take so long, give the schedule a deadline", plannedAt)
}

func (all lapses) addPassedOver(tx *store.Tx, namespace string, since int64) error {
	const query = `
		SELECT ` + idAndName + `, r.planned_at, r.finished_at, r.gaps
		FROM (
			SELECT schedule, planned_at, shard, finished_at, gaps FROM runs
			WHERE state = 'expired' AND finished_at >= $2
			ORDER BY finished_at DESC LIMIT $3
		) r CROSS JOIN schedules s
		WHERE s.id = r.schedule AND s.namespace = $1 AND r.shard = 0 AND NOT (SELECT deleted FROM definitions WHERE id = s.id)`
	return tx.Query(query, store.Args{namespace, since, passedSample}, func(row store.Row) error {
		var passed run
		lapse, err := all.scan(row, &passed.plannedAt, &passed.finishedAt, &passed.gaps)
		if err != nil {
			return err
		}
		if lapse.PassedOver == 0 || passed.plannedAt < lapse.PassedFrom {
			lapse.PassedFrom = passed.plannedAt
		}
		lapse.PassedOver += passed.count()
		lapse.PassedAt = max(lapse.PassedAt, passed.finishedAt)
		return nil
	})
}
