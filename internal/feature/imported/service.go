// Package imported remembers what each imported sheet last said of its rows.
// With that, a sheet that is imported again changes only the fields that were changed in the sheet.
package imported

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Service checks and stores the rows of imports.
type Service struct {
	DB        *store.DB
	Tasks     *task.Service
	Reminders *reminder.Service
}

// realm is one kind of record in one namespace, within which ids and the names of imports are unique.
type realm struct {
	namespace string
	kind      wire.ImportKind
	// scope is the part of it that the caller reaches, or nil for all.
	scope *scope.Scope
}

func realmOf(caller task.Caller, kind wire.ImportKind) realm {
	return realm{namespace: caller.Namespace, kind: kind, scope: caller.Scope}
}

func (s *Service) recordsOf(kind wire.ImportKind) (records, error) {
	switch kind {
	case wire.ImportOfReminders:
		return reminders{s}, nil
	case wire.ImportOfTasks:
		return tasks{s}, nil
	}
	return nil, problem.Field("kind", "must be reminders or tasks")
}

func checkName(field, name string) error {
	if name == "" || !plain.IsLine(name, wire.MaxImportNameBytes) {
		return problem.Field(field, "must be 1 to %d bytes of text without control characters", wire.MaxImportNameBytes)
	}
	return nil
}

func checkCount(field string, count int) error {
	if count > wire.MaxImportRows {
		return problem.FieldStatus(http.StatusRequestEntityTooLarge, field,
			"has more than %d entries; split the request", wire.MaxImportRows)
	}
	return nil
}

// List returns the imports of one kind, by name.
func (s *Service) List(
	ctx context.Context, namespace string, within *scope.Scope, query wire.ImportQuery, page wire.Page,
) (wire.List[wire.Import], error) {
	if _, err := s.recordsOf(query.Kind); err != nil {
		return wire.List[wire.Import]{}, err
	}
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.Import]{}, err
	}
	in := realm{namespace: namespace, kind: query.Kind, scope: within}
	var found []wire.Import
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = loadImports(tx, in, after, size+1)
		return err
	})
	if err != nil {
		return wire.List[wire.Import]{}, err
	}
	return store.NewList(found, size, func(i int) string { return found[i].Name }), nil
}

// loadImports returns up to limit of the imports that the caller sees, from after a name.
func loadImports(tx *store.Tx, in realm, after string, limit int) ([]wire.Import, error) {
	const query = `SELECT name, imported_at, reading, goes_to FROM imports WHERE namespace = $1 AND kind = $2 AND name > $3 ORDER BY name`
	var found []wire.Import
	err := tx.Query(query, store.Args{in.namespace, string(in.kind), after}, func(row store.Row) error {
		if len(found) == limit {
			return store.ErrStop
		}
		var name, reading, goesTo string
		var at int64
		if err := row.Scan(&name, &at, &reading, &goesTo); err != nil {
			return err
		}
		if !in.shows(goesTo) {
			return nil
		}
		one := wire.Import{Kind: in.kind, Name: name, ImportedAt: wire.UnixMilli(at)}
		if err := json.Unmarshal([]byte(reading), &one.Reading); err != nil {
			return err
		}
		found = append(found, one)
		return nil
	})
	return found, err
}

// Get returns an import with the count of its rows.
func (s *Service) Get(
	ctx context.Context, namespace string, within *scope.Scope, query wire.ImportQuery, name string,
) (wire.Import, error) {
	if _, err := s.recordsOf(query.Kind); err != nil {
		return wire.Import{}, err
	}
	in := realm{namespace: namespace, kind: query.Kind, scope: within}
	var at, rows int64
	var reading, goesTo string
	err := s.DB.Read(ctx, func(tx *store.Tx) error {
		found, err := tx.Get(`
			SELECT i.imported_at, i.reading, i.goes_to, (SELECT count(*) FROM imported_rows WHERE import_id = i.id)
			FROM imports i WHERE i.namespace = $1 AND i.kind = $2 AND i.name = $3`,
			store.Args{namespace, string(query.Kind), name}, &at, &reading, &goesTo, &rows)
		if err != nil {
			return err
		}
		if !found || !in.shows(goesTo) {
			return problem.NotFound("there is no import %s of %s; GET /v1/imports lists them", problem.Quote(name), query.Kind)
		}
		return nil
	})
	if err != nil {
		return wire.Import{}, err
	}
	one := wire.Import{Kind: query.Kind, Name: name, ImportedAt: wire.UnixMilli(at), Rows: int(rows)}
	if err := json.Unmarshal([]byte(reading), &one.Reading); err != nil {
		return wire.Import{}, err
	}
	return one, nil
}

// maxReadingBytes keeps a list of imports small.
const maxReadingBytes = 8 << 10

// encodeReading escapes as release 1.0.0 did, so that the limit refuses the same readings.
func encodeReading(reading wire.ImportReading) (string, error) {
	encoded, err := json.Marshal(reading,
		json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
	if err != nil {
		return "", err
	}
	if len(encoded) > maxReadingBytes {
		return "", problem.Field("reading", "is larger than %d bytes; give the columns shorter headers", maxReadingBytes)
	}
	return string(encoded), nil
}

// Start makes or renames an import, and notes that its sheet is still in use.
func (s *Service) Start(ctx context.Context, namespace string, within *scope.Scope, start wire.ImportStart) (wire.Import, error) {
	_, kindErr := s.recordsOf(start.Kind)
	nameErr := checkName("name", start.Name)
	if err := problem.Join(kindErr, nameErr); err != nil {
		return wire.Import{}, err
	}
	reading, err := encodeReading(start.Reading)
	if err != nil {
		return wire.Import{}, err
	}
	in := realm{namespace: namespace, kind: start.Kind, scope: within}
	var started wire.Import
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		mayTake, err := in.mayName(tx, start.Name)
		if err != nil {
			return err
		}
		if !mayTake {
			return problem.FieldStatus(http.StatusConflict, "name",
				"%s is taken by an import outside this token's scope; give this one another, with --name", problem.Quote(start.Name))
		}
		if start.Formerly != "" {
			if err := rename(tx, in, start.Formerly, start.Name); err != nil {
				return err
			}
		}
		now := tx.Now()
		tx.Exec(`
			INSERT INTO imports (namespace, kind, name, imported_at, kept_until, swept_to, reading) VALUES ($1, $2, $3, $4, $5, 0, $6)
			{on conflict (namespace, kind, name) update} imported_at = {new imported_at}, kept_until = {new kept_until},
				swept_to = 0, reading = {new reading}`,
			namespace, string(start.Kind), start.Name, now, now+endedRowsKept.Milliseconds(), reading)
		started = wire.Import{Kind: start.Kind, Name: start.Name, ImportedAt: wire.UnixMilli(now), Reading: start.Reading}
		return nil
	})
	return started, err
}

// rename does nothing if the import is outside the caller's scope, or the new name is taken.
func rename(tx *store.Tx, in realm, from, to string) error {
	allowed, err := in.mayName(tx, from)
	if err != nil || !allowed {
		return err
	}
	tx.Exec(`
		UPDATE imports SET name = $3 WHERE namespace = $1 AND kind = $2 AND name = $4
			AND NOT EXISTS (SELECT 1 FROM imports WHERE namespace = $1 AND kind = $2 AND name = $3)`,
		in.namespace, string(in.kind), to, from)
	return nil
}

// importRef is an import that exists.
type importRef struct {
	number int64
	name   string
}

func findImport(tx *store.Tx, in realm, name string) (importRef, error) {
	number, err := task.ImportNumber(tx, in.namespace, in.scope, in.kind, name)
	return importRef{number: number, name: name}, err
}
