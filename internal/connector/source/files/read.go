package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"time"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const maxFileBytes = 1 << 20

var errTooLarge = i18n.Errorf("the file is larger than %d MiB; split it, or leave it out of files", maxFileBytes>>20)

// read gives Deleted for whatever a listing leaves out: no file, a pipe or a folder, the store's key, or a file modified before from.
func (r *reader) read(root tree, name string, from time.Time) (_ source.Item, modified time.Time) {
	if len(name) > source.MaxKeyBytes || !utf8.ValidString(name) {
		err := i18n.Errorf("the path %s is not UTF-8, or is longer than %d bytes; rename the file", problem.Quote(name), source.MaxKeyBytes)
		return source.Item{Err: err}, modified
	}
	info, err := root.Stat(name)
	if err != nil {
		return unread(root, name, err), modified
	}
	modified = info.ModTime().UTC()
	if !info.Mode().IsRegular() || modified.Before(from) || os.SameFile(info, r.key) {
		return source.Item{Key: name, Presence: source.Deleted}, modified
	}
	data, err := contents(root, name)
	if err != nil {
		return unread(root, name, err), modified
	}
	item := source.Item{Key: name, Version: modified.Format(time.RFC3339Nano)}
	content, err := decode(data, r.encoding)
	if err != nil {
		item.Err = err
		return item, modified
	}
	item.Fields = map[string]any{"path": name, "name": path.Base(name), "size": len(data), "modified": modified, "content": content}
	return item, modified
}

func contents(root tree, name string) ([]byte, error) {
	file, err := open(root, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, errTooLarge
	}
	return data, err
}

func unread(root tree, name string, err error) source.Item {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return source.Item{Key: name, Presence: source.Deleted}
	case errors.Is(err, fs.ErrPermission):
		return source.Item{Key: name, Presence: source.Hidden}
	}
	if info, linkErr := root.Lstat(name); linkErr == nil && info.Mode()&fs.ModeSymlink != 0 && !errors.Is(err, errTooLarge) {
		err = i18n.Errorf("the link is not followed (%w); make it a relative one to a file within the source's folder", err)
	}
	return source.Item{Key: name, Err: err}
}
