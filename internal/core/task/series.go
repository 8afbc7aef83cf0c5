package task

import (
	"cmp"
	"context"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/ledger"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// group is one line of a series: an account, and the filter that picks its tasks at any time.
type group struct {
	account int64
	name    string
	tasks   wire.Filter
}

// seriesRequest is a checked request for a series.
type seriesRequest struct {
	namespace string
	scope     *scope.Scope
	query     wire.LedgerQuery
	window    ledger.Window
	step      wire.LedgerStep
	zoneName  string
	groupBy   string
	// The page has up to pageSize of the groups whose names come after afterName.
	afterName string
	pageSize  int
}

// Series accounts for the tasks that are due in a window, step by step. Its groups come in pages.
func (s *Service) Series(
	ctx context.Context, namespace string, within *scope.Scope, query wire.LedgerQuery, options wire.SeriesOptions, page wire.Page,
) (series wire.LedgerSeries, err error) {
	request := seriesRequest{
		namespace: namespace,
		scope:     within,
		query:     query,
		step:      cmp.Or(options.Step, wire.StepHour),
		zoneName:  cmp.Or(query.Zone, "UTC"),
		groupBy:   options.GroupBy,
	}
	var windowErr, pageErr error
	scopeErr := checkScope(within, query.Filter())
	request.window, windowErr = checkWindow(query.From, query.To, query.Zone)
	optionsErr := checkSeriesOptions(request.step, request.groupBy, query.Filter())
	request.pageSize, pageErr = store.ReadPage(page, &request.afterName)
	if err := problem.Join(scopeErr, windowErr, optionsErr, pageErr); err != nil {
		return wire.LedgerSeries{}, err
	}
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		targets, err := s.targets.Current(tx)
		if err != nil {
			return err
		}
		series, err = request.read(tx, targets)
		return err
	})
	return series, err
}

func checkSeriesOptions(step wire.LedgerStep, groupBy string, picked wire.Filter) error {
	var r field.Reader
	r.Check("step", field.OneOf(step, wire.LedgerSteps()...))
	if groupBy == "" {
		return r.Err()
	}
	r.Check("group_by", field.OneOf(groupBy, wire.LedgerGroupings()...))
	for _, other := range wire.LedgerGroupings() {
		if other != groupBy && *nameIn(&picked, groupKind(other)) != "" {
			r.Fail("group_by", "cannot stand beside %s, since the ledger counts each on its own; leave one of the two out", other)
		}
	}
	return r.Err()
}

// groupKind returns the kind of definition that a group_by names.
func groupKind(groupBy string) wire.Kind {
	for _, kind := range wire.OwnerKinds() {
		if strings.EqualFold(string(kind), groupBy) {
			return kind
		}
	}
	return wire.KindTarget
}

// nameIn returns the field of a filter that names a target, or an owner of some kind.
func nameIn(f *wire.Filter, kind wire.Kind) *string {
	if kind == wire.KindTarget {
		return &f.Target
	}
	return f.NameOf(kind)
}

func (r *seriesRequest) read(tx *store.Tx, targets *target.Targets) (wire.LedgerSeries, error) {
	window := r.window.OrDefault(tx.Now())
	zone, _ := timeparse.Zone(r.zoneName) // checkWindow has checked it
	steps, err := window.Steps(r.step, zone)
	if err != nil {
		return wire.LedgerSeries{}, err
	}
	groups, wanted, err := r.findGroups(tx, targets, window, len(steps))
	if err != nil {
		return wire.LedgerSeries{}, err
	}
	all, past, err := ledger.SumSteps(tx, wanted.inLedger(), steps)
	if err != nil {
		return wire.LedgerSeries{}, err
	}

	series := wire.LedgerSeries{
		From:    wire.UnixMilli(window.From),
		To:      wire.UnixMilli(window.To),
		Step:    r.step,
		Zone:    r.zoneName,
		GroupBy: r.groupBy,
		Groups:  []wire.LedgerGroup{},
		Next:    groups.Next,
	}
	for _, g := range groups.Items {
		shown := g.show(window, steps, all, past)
		// Groups are found by the hour, so one may have nothing in the window itself.
		if shown.Total.Due > 0 || r.groupBy == "" {
			series.Groups = append(series.Groups, shown)
		}
	}
	return series, nil
}

// findGroups returns a page of groups, and their accounts. A series without group_by has one group for everything.
func (r *seriesRequest) findGroups(
	tx *store.Tx, targets *target.Targets, window ledger.Window, steps int,
) (page wire.List[group], wanted accounts, err error) {
	tasks := r.query.Filter()
	if r.groupBy == "" {
		page.Items = []group{{account: ledger.Together, tasks: tasks}}
		wanted, err = accountsOf(tx, targets, r.namespace, r.scope, r.query)
		return page, wanted, err
	}

	// checkSeriesOptions has made sure that the query names nothing of another kind.
	kind := groupKind(r.groupBy)
	if *nameIn(&tasks, kind) != "" {
		// This refuses a name that does not exist.
		if _, err := accountsOf(tx, targets, r.namespace, r.scope, r.query); err != nil {
			return page, accounts{}, err
		}
	}
	size := min(r.pageSize, wire.MaxSeriesPoints/max(1, steps))
	groups, err := r.activeGroups(tx, kind, window, size+1)
	if err != nil {
		return page, accounts{}, err
	}
	page = store.NewList(groups, size, func(i int) string { return groups[i].name })
	return page, accountsApart(r.namespace, kind, page.Items), nil
}

// activeGroups finds, in order of name, the definitions with rows in the hours that a window touches.
// Deleted ones count, since their tasks remain.
func (r *seriesRequest) activeGroups(tx *store.Tx, kind wire.Kind, window ledger.Window, limit int) (groups []group, err error) {
	picked := r.query.Filter()
	onlyName := *nameIn(&picked, kind)
	condition := `name = $4`
	if onlyName == "" {
		condition = `name >= $4` // always true, and keeps the parameter in use
	}
	first, last := ledger.HoursOf(window)
	args := store.Args{r.namespace, string(kind), r.afterName, onlyName, first, last, limit}
	if r.scope != nil {
		condition += ` AND id {in $8}`
		args = append(args, r.scope.IDs(kind))
	}
	query := `
		SELECT id, name FROM definitions d
		WHERE namespace = $1 AND kind = $2 AND name > $3 AND ` + condition + ` AND ` + ledger.ActiveIn("d.id", "$5", "$6") + `
		ORDER BY name LIMIT $7`
	err = tx.Query(query, args, func(row store.Row) error {
		g := group{tasks: picked}
		if err := row.Scan(&g.account, &g.name); err != nil {
			return err
		}
		*nameIn(&g.tasks, kind) = g.name
		groups = append(groups, g)
		return nil
	})
	return groups, err
}

func accountsApart(namespace string, kind wire.Kind, groups []group) accounts {
	apart := accounts{ids: []int64{}, apart: true}
	if kind != wire.KindTarget {
		apart.ownerNamespace = namespace
	}
	for _, g := range groups {
		apart.ids = append(apart.ids, g.account)
	}
	return apart
}

// show takes two sheets for each step: one for all its tasks, and one for those that have come due.
func (g group) show(w ledger.Window, steps []ledger.Window, all, past []ledger.Sheet) wire.LedgerGroup {
	points := make([]wire.LedgerPoint, len(steps))
	sum := ledger.Totals{}
	var allOverdue int64
	for i, step := range steps {
		totals := all[i][g.account]
		overdue := past[i][g.account].Open()
		points[i] = g.point(step, totals, overdue)
		sum.Add(totals)
		allOverdue += overdue
	}
	return wire.LedgerGroup{Name: g.name, Total: g.point(w, sum, allOverdue), Points: points}
}

func (g group) point(w ledger.Window, totals ledger.Totals, overdue int64) wire.LedgerPoint {
	p := wire.LedgerPoint{Ledger: totals.Show(w, overdue), Tasks: g.tasks}
	p.Tasks.From = wire.At(p.From.Time)
	p.Tasks.To = wire.At(p.To.Time)
	return p
}
