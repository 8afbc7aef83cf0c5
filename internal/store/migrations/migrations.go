// Package migrations brings a store's schema up to date. Each engine has a folder of SQL files with the same numbers.
// A store's format is the number of the last one that it has run.
package migrations

import (
	"cmp"
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"

	"github.com/pressly/goose/v3"
)

//go:embed */*.sql
var files embed.FS

// Table lists the migrations that a store has run.
const Table = "duly_migrations"

// goMigrations are those that SQL cannot express. Each has a file in every folder that holds its number.
var goMigrations = []struct {
	format int64
	file   string
	run    func(context.Context, *sql.Tx) error
}{
	{8, "0008_settings.sql", migrateSettings},
	{11, "0011_inboxes.sql", migrateInboxes},
	{15, "0015_repeats.sql", migrateRepeats},
	{23, "0023_links.sql", migrateReaders},
	{24, "0024_sundays.sql", migrateSundays},
	{27, "0027_codes.sql", migrateCodes},
}

// Apply brings a schema up to a format, or with 0 to the latest. It reports whether the store had an older one.
// The caller keeps other nodes out meanwhile.
func Apply(ctx context.Context, pool *sql.DB, dialect goose.Dialect, folder string, format int64) (upgraded bool, err error) {
	own, err := fs.Sub(files, folder)
	if err != nil {
		return false, err
	}
	options := []goose.ProviderOption{goose.WithTableName(Table), goose.WithDisableGlobalRegistry(true)}
	for _, m := range goMigrations {
		options = append(options,
			goose.WithExcludeNames([]string{m.file}),
			goose.WithGoMigrations(goose.NewGoMigration(m.format, &goose.GoFunc{RunTx: m.run}, nil)))
	}
	provider, err := goose.NewProvider(dialect, pool, own, options...)
	if err != nil {
		return false, err
	}
	current, latest, err := provider.GetVersions(ctx)
	if err != nil {
		return false, fmt.Errorf("read the store's format: %w", err)
	}
	if current > latest {
		return false, fmt.Errorf("the store has format %d, from a newer version of Duly, and this one reads up to format %d; "+
			"run the newer version, or restore a backup made before the upgrade", current, latest)
	}
	wanted := cmp.Or(format, latest)
	if _, err := provider.UpTo(ctx, wanted); err != nil {
		return false, fmt.Errorf("set up the store (it needs a database or schema of its own, and the right to create tables): %w", err)
	}
	return current > 0 && current < wanted, nil
}

// LatestFormat is the format that this version migrates stores to.
func LatestFormat() int64 {
	names, _ := fs.Glob(files, "sqlite/*.sql")
	format, _ := goose.NumericComponent(path.Base(names[len(names)-1])) // every store that opens has proved both
	return format
}

var createTable = regexp.MustCompile(`CREATE TABLE (\w+)`)

// OwnTables tells Duly's tables from any that someone has put beside them.
func OwnTables() map[string]bool {
	own := map[string]bool{}
	names, _ := fs.Glob(files, "sqlite/*.sql")
	for _, name := range names {
		text, _ := files.ReadFile(name) // it is embedded
		for _, match := range createTable.FindAllSubmatch(text, -1) {
			own[string(match[1])] = true
		}
	}
	return own
}
