package source

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

// SQL is a Source that targets and guards can run statements on.
type SQL interface{ Database() *userdb.DB }

// Databases lends the databases of SQL sources. A *Pool is one.
type Databases interface {
	UseDatabase(ctx context.Context, namespace, name string, use func(*userdb.DB) error) error
}

// UseDatabase calls use with a source's database. The error keeps its causes, but its text has none of the source's secrets.
func (p *Pool) UseDatabase(ctx context.Context, namespace, name string, use func(*userdb.DB) error) error {
	opened, release, err := p.Use(ctx, namespace, name)
	if err != nil {
		return err
	}
	defer release()
	sql, ok := opened.Source.(SQL)
	if !ok {
		return notADatabase(name)
	}
	if err := use(sql.Database()); err != nil {
		return scrubbedError{text: i18n.Of(err).Map(opened.Known.Scrub), cause: err}
	}
	return nil
}

func notADatabase(name string) error {
	return i18n.Errorf("the source %s is not a database; name one of the type postgres, mysql or sqlite", name)
}

// ReferToDatabase returns the reference of a field that names a source to run statements on. writes says that they change data.
func ReferToDatabase(field, name string, writes bool) catalog.Reference {
	suits := func(document []byte) error {
		var source struct {
			DSN      jsontext.Value `json:"dsn"`
			Writable bool           `json:"writable"`
		}
		if err := json.Unmarshal(document, &source, jsontext.AllowInvalidUTF8(true)); err != nil {
			return err
		}
		if source.DSN == nil {
			return notADatabase(name)
		}
		if writes && !source.Writable {
			return userdb.ErrReadOnly
		}
		return nil
	}
	return catalog.Reference{Field: field, Key: catalog.Key{Kind: wire.KindSource, Name: name}, Suits: suits}
}
