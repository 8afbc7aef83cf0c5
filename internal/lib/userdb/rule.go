package userdb

import (
	"fmt"
	"slices"
	"strings"
)

// Clock names the parameters of a query that follow the time. Days are those among them that give one day.
type Clock struct{ Parameters, Days []string }

// Rule is what a query picks its rows by. Its names are in lower case.
type Rule struct {
	// Named has the names in its conditions, and those of the columns that it makes of them.
	Named []string
	// Timed has those among them that a condition compares with the time.
	Timed []string
	// Computed has the expression of each column that is more than a table's, and Moving lists those that follow the time.
	Computed map[string]string
	Moving   []string
	// PicksDay says that it gives only rows in which something equals one of the clock's days.
	PicksDay bool
	// OwnClock says that it may ask its database for the time, so that it cannot be run as of an earlier moment.
	OwnClock bool
}

// RuleOf reads a query in the first dialect that can. One that none can read has an empty rule.
func RuleOf(query string, clock Clock) Rule {
	for _, d := range []Dialect{SQLite, Postgres, MySQL} {
		if s, err := d.ParseSelect(query); err == nil {
			rule := s.rule(clock)
			countsSeconds := slices.ContainsFunc(s.tokens, func(t token) bool { return t.is("UNIX_TIMESTAMP") || t.is("UNIXEPOCH") })
			rule.OwnClock = s.ReadsClock() || countsSeconds
			return rule
		}
	}
	return Rule{}
}

func (s *Statement) rule(clock Clock) Rule {
	query, _ := phraseOf(s.tokens)
	rule := Rule{Computed: map[string]string{}, PicksDay: clock.queryPicksDay(query)}
	var selected []phrase
	for _, c := range query.allClauses() {
		if c.keyword == "SELECT" {
			selected = append(selected, c.split(",")...)
		}
		if !c.isCondition() {
			continue
		}
		rule.Named = append(rule.Named, c.names()...)
		for _, predicate := range predicatesOf(c.phrase) {
			if clock.movesIn(predicate) {
				rule.Timed = append(rule.Timed, predicate.names()...)
			}
		}
	}
	// The innermost come first, so that a name is followed through each of its aliases.
	for _, item := range slices.Backward(selected) {
		rule.addColumn(item, clock)
	}
	return rule
}

func (r *Rule) addColumn(item phrase, clock Clock) {
	name, expression := item.alias()
	if name == "" {
		return
	}
	madeOf := func(names []string) bool {
		return slices.ContainsFunc(expression.names(), func(part string) bool { return slices.Contains(names, part) })
	}
	if expression.isColumn() {
		expression = expression[len(expression)-1:] // its table's name says nothing of it
	} else {
		r.Computed[name] = expression.String()
	}
	if madeOf(r.Named) {
		r.Named = append(r.Named, name)
	}
	if madeOf(r.Timed) {
		r.Timed = append(r.Timed, name)
	}
	if clock.movesIn(expression) || madeOf(r.Moving) {
		r.Moving = append(r.Moving, name)
	}
}

// predicatesOf takes a condition apart at each AND and OR.
func predicatesOf(condition phrase) (predicates []phrase) {
	for _, alternative := range condition.split("OR") {
		for _, part := range alternative.split("AND") {
			if len(part) == 1 && part[0].isGroup && !part[0].inner.isQuery() {
				predicates = append(predicates, predicatesOf(part[0].inner)...)
			} else {
				predicates = append(predicates, part)
			}
		}
	}
	return predicates
}

func binds(p phrase, parameters []string) bool {
	return p.holds(func(p phrase, at int) bool {
		return p[at].kind == parameter && slices.Contains(parameters, p[at].text[1:])
	})
}

// movesIn reports that a phrase follows the time, by a parameter or by the database's own clock.
func (c Clock) movesIn(p phrase) bool {
	return binds(p, c.Parameters) || p.holds(func(p phrase, at int) bool {
		readsEpoch := (p[at].is("unix_timestamp") || p[at].is("unixepoch")) && p.calls(at) && len(p[at+1].inner) == 0
		return readsEpoch || slices.Contains(clocks, strings.ToLower(p[at].text))
	})
}

// queryPicksDay needs each part of a union to pick the day.
func (c Clock) queryPicksDay(query phrase) bool {
	for _, part := range query.split("UNION") {
		if !c.selectPicksDay(part) {
			return false
		}
	}
	return true
}

func (c Clock) selectPicksDay(query phrase) bool {
	picks := func(t term) bool { return t.inner.isQuery() && c.queryPicksDay(t.inner) }
	// What an outer join reads leaves no row out.
	outer, outerNext := false, false
	for _, part := range query.clauses() {
		found := false
		switch part.keyword {
		case "LEFT", "RIGHT", "FULL":
			outerNext = true
		case "FROM", "JOIN":
			outer, outerNext = outerNext, false
			found = !outer && slices.ContainsFunc(part.phrase, picks)
		case "WITH":
			found = !query.has("LEFT", "RIGHT", "FULL", "NOT", "OR", "EXCEPT") && slices.ContainsFunc(part.phrase, picks)
		case "ON":
			found = !outer && c.conditionPicksDay(part.phrase)
		case "WHERE", "HAVING":
			found = c.conditionPicksDay(part.phrase)
		case "EXCEPT":
			return false
		}
		if found {
			return true
		}
	}
	return false
}

func (c Clock) conditionPicksDay(condition phrase) bool {
	if condition.has("CASE") {
		return false
	}
	for _, alternative := range condition.split("OR") {
		if !slices.ContainsFunc(alternative.split("AND"), c.predicatePicksDay) {
			return false
		}
	}
	return true
}

func (c Clock) predicatePicksDay(p phrase) bool {
	if len(p) == 0 || p.has("NOT") {
		return false
	}
	last := p[len(p)-1]
	if last.inner.isQuery() && p.has("EXISTS", "IN") {
		return c.queryPicksDay(last.inner)
	}
	if len(p) == 1 {
		return last.isGroup && c.conditionPicksDay(last.inner)
	}
	left, operator, right := p.comparison()
	if operator != "=" && operator != "==" {
		return false
	}
	return (c.isDay(left) && !c.movesIn(right)) || (c.isDay(right) && !c.movesIn(left))
}

// dayFunctions give another day for each day, as one that takes its month does not.
var dayFunctions = []string{"date", "cast", "date_add", "date_sub", "adddate", "subdate", "to_date", "str_to_date"}

func (c Clock) isDay(p phrase) bool {
	return binds(p, c.Days) && !p.holds(func(p phrase, at int) bool {
		text := strings.ToLower(p[at].text)
		rounds := strings.HasPrefix(text, "'start of") || strings.HasPrefix(text, "'weekday") // as SQLite's date can
		return rounds || text == "select" || (p.calls(at) && !slices.Contains(dayFunctions, text))
	})
}

// ComparedPrefix begins the names of the columns that WithCompared adds.
const ComparedPrefix = "duly_compared_"

var aggregates = []string{
	"count", "sum", "avg", "min", "max", "total", "group_concat", "string_agg", "array_agg", "json_agg", "jsonb_agg", "json_arrayagg",
	"json_objectagg", "json_object_agg", "jsonb_object_agg", "json_group_array", "json_group_object", "bool_and", "bool_or", "every",
	"bit_and", "bit_or", "stddev", "variance", "percentile_cont", "percentile_disc",
}

// WithCompared also selects the columns that the query's WHERE compares with the time, where it leaves them out.
// It returns their names by those of the columns added. A query whose rows would be others for it stays as it is.
func (s *Statement) WithCompared(clock Clock) (*Statement, map[string]string) {
	query, _ := phraseOf(s.tokens)
	from := s.find("FROM")
	if from < 0 || !query.isQuery() || query.has("DISTINCT", "DISTINCTROW", "GROUP", "HAVING", "UNION", "INTERSECT", "EXCEPT") {
		return s, nil
	}
	var selected, condition phrase
	for _, c := range query.clauses() {
		switch c.keyword {
		case "SELECT":
			selected = c.phrase
		case "WHERE":
			condition = c.phrase
		}
	}
	if selected.holds(func(p phrase, at int) bool { return p.calls(at) && slices.Contains(aggregates, p[at].name()) }) {
		return s, nil
	}
	var present []string
	for _, item := range selected.split(",") {
		if item.String() == "*" {
			return s, nil
		}
		name, _ := item.alias()
		present = append(present, name)
	}
	tokens := slices.Clone(s.tokens[:from])
	added := map[string]string{}
	for _, predicate := range predicatesOf(condition) {
		column := clock.comparedIn(predicate)
		if column == nil || slices.Contains(present, column[len(column)-1].name()) {
			continue
		}
		name := column[len(column)-1].name()
		alias := fmt.Sprint(ComparedPrefix, len(added))
		tokens = append(tokens, token{kind: quoted, text: ", " + column.String() + " AS " + alias + " "})
		present = append(present, name)
		added[alias] = name
	}
	return &Statement{tokens: append(tokens, s.tokens[from:]...), verb: s.verb}, added
}

// comparedIn returns the column that a predicate compares with the time, or nil.
func (c Clock) comparedIn(predicate phrase) phrase {
	column, _, moment := predicate.comparison()
	if c.movesIn(column) {
		column, moment = moment, column
	}
	column = column.split("::")[0]
	if len(column) == 2 && column[0].is("date") && column[1].isGroup {
		column = column[1].inner
	}
	if !column.isColumn() || c.movesIn(column) || !c.movesIn(moment) {
		return nil
	}
	return column
}
