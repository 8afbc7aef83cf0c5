package sql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// alias names the user's query inside Duly's.
const alias = "duly_rows"

type reader struct {
	db        *userdb.DB
	query     source.Query
	statement *userdb.Statement
	// column is that of changes, or empty.
	column string
	// keySQL and columnSQL are the two as they are written in a query.
	keySQL, columnSQL string
	shardsItself      bool
	// compared names the columns that have been added to the statement, by their aliases.
	compared map[string]string
}

// Reader implements source.Source.
func (o opened) Reader(query source.Query) (source.Reader, error) {
	var faults field.Reader
	if query.Request != nil {
		faults.Fail("request", "is for http sources; give query")
	}
	if len(query.Files) > 0 {
		faults.Fail("files", "is for files sources; give query")
	}
	if query.Key == "" {
		faults.Fail("key", "is required; name a column of the query that is unique and never NULL")
	}
	query.PageSize = cmp.Or(query.PageSize, 500)
	r := &reader{db: o.db, query: query, keySQL: alias + "." + o.db.Dialect.Quote(query.Key)}
	if query.Changes != nil {
		r.column = query.Changes.Column
		r.columnSQL = alias + "." + o.db.Dialect.Quote(r.column)
		if r.column == "" {
			faults.Fail("changes.column",
				"is required; name the query's column with the time, or the rising number, of a row's last change")
		}
	}
	statement, err := o.db.Dialect.ParseSelect(query.SQL)
	if err != nil {
		faults.Check("query", err)
		return nil, faults.Err()
	}
	for _, name := range statement.Names() {
		if root, _, _ := strings.Cut(name, "."); !slices.Contains(query.Variables, root) {
			faults.Fail("query", "binds :%s, which is unknown; add it to vars, or use %s", name, problem.Choices(query.Variables))
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	r.statement = statement.Unordered()
	if query.Clock != nil {
		r.statement, r.compared = r.statement.WithCompared(*query.Clock)
	}
	r.shardsItself = r.binds("shard")
	return r, nil
}

func (r *reader) binds(name string) bool { return slices.Contains(r.statement.Names(), name) }

// Traits implements source.Reader.
func (r *reader) Traits() source.Traits {
	dated := r.binds("business_date") || r.binds("today")
	return source.Traits{
		Finds: true, Exact: true, Incremental: r.column != "",
		Dated: dated, Timed: dated || r.binds("now") || r.statement.ReadsClock(),
		DatedInUTC: r.statement.ReadsDate() && !r.db.KnowsZone(),
	}
}

// from selects from the user's query, and ends where conditions that begin with AND can follow.
func (r *reader) from(ask source.Pass, columns string) *userdb.Query {
	q := r.db.Query("SELECT " + columns + " FROM (").WithDaysIn(r.dayZone(ask))
	return q.Embed(r.statement, valuesOf(ask)).Add(") AS ", alias, " WHERE 1 = 1")
}

func valuesOf(ask source.Pass) userdb.Values {
	return func(name string) (any, error) {
		value, found := expr.Lookup(map[string]any(ask.Vars), name)
		if !found {
			return nil, i18n.Errorf("the query binds :%s, which has no value; give it one in vars", name)
		}
		return value, nil
	}
}

// read runs a query of Duly's. If that fails for want of a column, it says so better than the database would.
func (r *reader) read(ctx context.Context, ask source.Pass, q *userdb.Query) (*userdb.Rows, error) {
	rows, err := r.db.Read(ctx, q, r.query.Timeout)
	// English only: this looks into the database's own message.
	if err == nil || !strings.Contains(err.Error(), alias) {
		return rows, err
	}
	if empty, emptyErr := r.empty(ctx, ask); emptyErr == nil {
		if _, layoutErr := r.layoutOf(empty); layoutErr != nil {
			return nil, layoutErr
		}
	}
	return nil, err
}

// empty gives the query's columns without its rows.
func (r *reader) empty(ctx context.Context, ask source.Pass) (*userdb.Rows, error) {
	return r.db.Read(ctx, r.from(ask, "*").Add(" LIMIT 0"), r.query.Timeout)
}
