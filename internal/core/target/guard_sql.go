package target

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

// guardQuery is a guard that is a query: a row means yes.
type guardQuery struct {
	databases         source.Databases
	namespace, source string
	statement         *userdb.Portable
}

// References names the guard's source, if there is a guard and it has one.
func (g *GuardSpec) References() []catalog.Reference {
	if g == nil || g.Source == "" {
		return nil
	}
	return []catalog.Reference{source.ReferToDatabase("guard.source", g.Source, false)}
}

func (k Kind) openGuardQuery(namespace string, spec *GuardSpec) (*guardQuery, error) {
	switch {
	case spec.URL != "" || len(spec.Headers) > 0:
		return nil, problem.Field("url", "and headers cannot be given with source and query; choose one kind of guard")
	case spec.Proxy != "":
		return nil, problem.Field("proxy", "is only for a guard with a url; remove it")
	case spec.TLS != nil:
		return nil, problem.Field("tls", "is only for a guard with a url; give it to the source instead")
	case spec.Source == "":
		return nil, problem.Field("source", "is required with query; name an SQL source")
	}
	statement, err := userdb.NewPortable(func(d userdb.Dialect) (*userdb.Statement, error) { return d.ParseSelect(spec.Query) })
	if err != nil {
		return nil, problem.Field("query", "%s", err)
	}
	return &guardQuery{databases: k.Databases, namespace: namespace, source: spec.Source, statement: statement}, nil
}

// BindsOnly refuses a query that binds anything but these fields and their parts.
func (g *Guard) BindsOnly(fields ...string) error {
	if g.query == nil {
		return nil
	}
	for _, name := range g.query.statement.Names() {
		root, _, _ := strings.Cut(name, ".")
		if !slices.Contains(fields, root) {
			return problem.Field("guard.query", "binds :%s, which is unknown; use %s", name, problem.Choices(fields))
		}
	}
	return nil
}

func (g *guardQuery) ask(ctx context.Context, task wire.Task) (answer guardAnswer, err error) {
	err = g.databases.UseDatabase(ctx, g.namespace, g.source, func(db *userdb.DB) error {
		statement, err := g.statement.In(db.Dialect)
		if err != nil {
			return i18n.Errorf("its query %w", err)
		}
		values := userdb.TaskValues(task.ID, task.Payload, time.Now())
		// English only: it is SQL.
		query := db.Query("SELECT CASE WHEN EXISTS (").Embed(statement, values).Add(") THEN 'yes' ELSE 'no' END")
		if err := query.Err(); err != nil {
			return err
		}
		if err := db.CheckNumbers(ctx, statement, values); err != nil {
			return i18n.Errorf("its query: %w", err)
		}
		rows, err := db.Read(ctx, query, 0)
		if err != nil {
			return query.WithHint(err)
		}
		answer = guardAnswer{proceed: rows.Row(0)[0] == "yes", reason: i18n.Say("its query selected no row")}
		return nil
	})
	return answer, err
}
