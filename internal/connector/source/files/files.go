// Package files reads the text files in a folder as items.
package files

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/allowedpath"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

// Settings are those of a source of the type files.
type Settings struct {
	Path     string `json:"path" doc:"A folder within one that the server was given with --allow-files."`
	Encoding string `json:"encoding,omitzero" doc:"That of the files which have no byte order mark, such as gbk or windows-1252. The default is UTF-8."`
}

// New returns empty settings.
func New() source.Settings { return new(Settings) }

// Open implements source.Settings.
func (s *Settings) Open(host source.Host) (source.Source, error) {
	var f field.Reader
	// A link on the way is kept if it can be, since a deployment may point it elsewhere. openBelow keeps it within the folder.
	place, found := allowedpath.Locate(s.Path, host.Folders, allowedpath.AsWritten, allowedpath.Resolved)
	switch {
	case s.Path == "":
		f.Fail("path", "is required; name a folder within one given with --allow-files")
	case !found:
		f.Fail("path",
			"is not within a folder that the server may read; start the server with --allow-files and this folder, or one above it")
	}
	d := &folder{encoding: s.Encoding, open: func() (tree, error) {
		root, err := openBelow(place)
		if err != nil {
			return nil, i18n.Errorf("the folder %s cannot be read: %w; see that it exists on every node, within --allow-files", s.Path, err)
		}
		return root, nil
	}}
	if store, err := filepath.EvalSymlinks(host.Store); err == nil {
		d.key, _ = os.Stat(store + keyring.FileSuffix) // there may be none
	}
	if textfile.CheckEncoding(s.Encoding) != nil {
		f.Fail("encoding", "is not known; give one such as gbk, big5, shift_jis, windows-1252 or utf-16le")
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return d, nil
}

// folder is opened anew for each reading, since a deployment may replace it.
type folder struct {
	open     func() (tree, error)
	encoding string
	// key is the store's key file, or nil. A scan would copy what it read of that into the store.
	key fs.FileInfo
}

func (*folder) Close() {}

// tree is an os.Root, or in tests one that denies what their user could read.
type tree interface {
	Lstat(name string) (fs.FileInfo, error)
	Stat(name string) (fs.FileInfo, error)
	OpenFile(name string, flag int, perm fs.FileMode) (*os.File, error)
	Close() error
}

// openBelow goes by way of the allowed folder, so that no link on the way leads out of it.
func openBelow(place allowedpath.Place) (*os.Root, error) {
	outer, err := os.OpenRoot(place.Folder)
	if err != nil {
		return nil, err
	}
	defer outer.Close()
	return outer.OpenRoot(place.Below)
}
