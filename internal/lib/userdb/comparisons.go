package userdb

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// ErrNumbersAsTime marks a comparison that MySQL and SQLite would make without an error, and get wrong.
var ErrNumbersAsTime = i18n.Errorf("bind a number in its place, such as Unix seconds")

// Comparison is a column that a statement's WHERE compares with a parameter.
type Comparison struct {
	// Column has its name as the statement writes it.
	Column
	// parameter is empty unless it is compared as a time or a date with the column as it is. moved says that it is shifted first.
	parameter string
	moved     bool
}

// Moments names a statement's parameters that are dates, and those that are times.
func (s *Statement) Moments(values Values) (dates, times []string) {
	for _, name := range s.Names() {
		value, _ := values(name) // one that is missing is reported when it is bound
		if _, isDate := expr.AsDate(value); isDate {
			dates = append(dates, name)
		}
		if _, isTime := value.(time.Time); isTime {
			times = append(times, name)
		}
	}
	return dates, times
}

// CheckNumbers gives ErrNumbersAsTime if a statement compares a column of numbers with a bound time or date.
func (db *DB) CheckNumbers(ctx context.Context, s *Statement, values Values) error {
	if db.Dialect == Postgres { // which refuses that by itself
		return nil
	}
	dates, times := s.Moments(values)
	if len(dates)+len(times) == 0 {
		return nil
	}
	key := probeKey{statement: s, parameters: fmt.Sprint(dates, times)}
	if db.sound.has(key) {
		return nil
	}
	comparisons, err := db.Comparisons(ctx, s, values, slices.Concat(dates, times))
	if err != nil {
		return err
	}
	for _, c := range comparisons {
		// MySQL may read a date that it has computed as a number such as 20270301.
		isMoment := slices.Contains(times, c.parameter) || (c.parameter != "" && !c.moved)
		if isMoment && (c.kind == number || c.integers) {
			return i18n.Errorf("compares %s, which holds numbers, with :%s, which is a time or a date; %w",
				c.Name, c.parameter, ErrNumbersAsTime)
		}
	}
	db.sound.add(key)
	return nil
}

type probeKey struct {
	statement  *Statement
	parameters string
}

// soundStatements are those that have lately passed CheckNumbers, so that a task costs no further query.
type soundStatements struct {
	mu    sync.Mutex
	keys  map[probeKey]bool
	since time.Time
}

func (s *soundStatements) has(key probeKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keys[key] && time.Since(s.since) <= rememberTypesFor
}

func (s *soundStatements) add(key probeKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.since) > rememberTypesFor {
		s.keys = map[probeKey]bool{}
		s.since = time.Now()
	}
	s.keys[key] = true
}

// Comparisons finds the columns that a statement compares with any of the parameters, and asks the database for their types.
func (db *DB) Comparisons(ctx context.Context, s *Statement, values Values, parameters []string) ([]Comparison, error) {
	with, tables, condition := s.tablesAndCondition()
	var found []Comparison
	var names []string
	for _, predicate := range predicatesOf(condition) {
		column := Clock{Parameters: parameters}.comparedIn(predicate)
		if column == nil || !binds(predicate, parameters) {
			continue
		}
		parameter, moved := momentIn(predicate)
		if !slices.Contains(parameters, parameter) {
			parameter = ""
		}
		found = append(found, Comparison{parameter: parameter, moved: moved})
		names = append(names, column.String())
	}
	if len(found) == 0 {
		return nil, nil
	}
	list := token{kind: quoted, text: "SELECT " + strings.Join(names, ", ") + " FROM "}
	probe := &Statement{tokens: slices.Concat(with, []token{list}, tables), verb: "SELECT"}
	empty, err := db.Read(ctx, db.Query("").Embed(probe, values).Add(" LIMIT 0"), 0)
	if IsMistake(err) { // such as for an alias of the query's own, whose type stays unknown
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Column = empty.Columns[i]
		found[i].Name = names[i]
	}
	return found, nil
}

// tablesAndCondition takes a SELECT, an UPDATE or a DELETE apart. with is what comes before its verb. Any other has no condition.
func (s *Statement) tablesAndCondition() (with, tables []token, condition phrase) {
	verb := s.find("SELECT", "UPDATE", "DELETE")
	where := s.find("WHERE")
	start := s.find("FROM")
	end := where
	if s.verb == "UPDATE" {
		start = verb
		end = s.find("SET")
	}
	if verb < 0 || start < verb || end < start || where < end || s.find("UNION", "INTERSECT", "EXCEPT") >= 0 {
		return nil, nil, nil
	}
	if s.verb != "INSERT" && s.verb != "REPLACE" {
		with = s.tokens[:verb]
	}
	rest, _ := phraseOf(s.tokens[where:])
	return with, s.tokens[start+1 : end], rest.clauses()[0].phrase
}

// timeShifts are the functions that give a time for one.
var timeShifts = []string{"datetime", "date_add", "date_sub", "adddate", "subdate"}

// momentIn names the parameter in a predicate such as due < :now, or due < :now - INTERVAL 1 DAY, which moves it.
func momentIn(predicate phrase) (name string, moved bool) {
	column, _, moment := predicate.comparison()
	if moment.isColumn() {
		column, moment = moment, column
	}
	moved = len(moment) > 1
	switch {
	case !column.isColumn():
		return "", false
	case len(moment) == 2 && moment.calls(0) && slices.Contains(timeShifts, moment[0].name()):
		moment = moment[1].inner.split(",")[0]
	case len(moment) > 2 && moment[2].is("INTERVAL"):
		moment = moment[:1]
	}
	if len(moment) != 1 || moment[0].kind != parameter {
		return "", false
	}
	return moment[0].text[1:], moved
}

// HoldsInstants reports whether its times have a zone of their own.
func (c *Column) HoldsInstants() bool { return c.kind == instant }

// NeedsZone reports that none of the column's times can be read, since its source has no zone. SQLite's may each have an offset.
func (c *Column) NeedsZone() bool { return c.kind == wall && c.zone == nil && c.dialect != SQLite }
