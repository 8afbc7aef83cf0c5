package sql

import (
	"os"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/allowedpath"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// FileSettings are those of a source of the type sqlite.
type FileSettings struct {
	DSN      string `json:"dsn" doc:"The path of an existing file, in a folder given with --allow-files."`
	Writable bool   `json:"writable,omitzero" doc:"Lets sql targets write. Scans and guards never do."`
}

// SQLite returns empty settings.
func SQLite() source.Settings { return new(FileSettings) }

// Open implements source.Settings.
func (s *FileSettings) Open(host source.Host) (source.Source, error) {
	if s.DSN == "" || s.DSN == ":memory:" || strings.HasPrefix(s.DSN, "file:") || strings.Contains(s.DSN, "?") {
		return nil, problem.Field("dsn", "must be the path of a file, without file: or options")
	}
	// Links can change, so each connection looks again.
	find := func() (string, error) { return databaseFile(s.DSN, host) }
	if _, err := find(); err != nil {
		return nil, problem.Field("dsn", "%s", err)
	}
	return opened{userdb.OpenSQLite(find, userdb.Options{Zone: host.Zone, Writable: s.Writable, StoreID: host.StoreID})}, nil
}

// databaseFile returns the path without links, if the server may open that file. SQLite would follow a link to anywhere.
func databaseFile(dsn string, host source.Host) (string, error) {
	place, found := allowedpath.Locate(dsn, host.Folders, allowedpath.Resolved)
	if !found {
		return "", i18n.Errorf("the file is outside the folders that this server may read; name its folder with --allow-files")
	}
	path := place.Path()
	// Opening one of the store's files just to look would release the store's locks on it.
	for _, suffix := range []string{"", "-wal", "-shm", "-journal", ".lock", ".key"} {
		if own := allowedpath.Resolved(host.Store) + suffix; path == own || sameFile(path, own) {
			return "", userdb.ErrOwnStore
		}
	}
	return path, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
