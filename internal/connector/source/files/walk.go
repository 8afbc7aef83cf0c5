package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// walk visits the files that match and whose paths come after a given one, in order of path.
type walk struct {
	root     tree
	patterns patterns
	after    string
	// visit ends the walk by returning an error.
	visit func(file string) error
}

func (w *walk) folder(ctx context.Context, dir string) error {
	paths, err := w.list(dir)
	if dir != "." && (errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist)) {
		return nil // Find tells what has become of the files that were known in it
	} else if err != nil {
		return i18n.Errorf("a folder cannot be listed: %w", err)
	}
	for _, name := range paths {
		inner, isFolder := strings.CutSuffix(name, "/")
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case isFolder && (name > w.after || strings.HasPrefix(w.after, name)) && w.patterns.reach(inner):
			err = w.folder(ctx, inner)
		case !isFolder && name > w.after && w.patterns.match(name):
			err = w.visit(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// list ends a folder's path with a slash, so that it sorts where its files do.
func (w *walk) list(dir string) ([]string, error) {
	file, err := open(w.root, dir)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	entries, err := file.ReadDir(-1)
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = path.Join(dir, entry.Name())
		if entry.IsDir() {
			paths[i] += "/"
		}
	}
	slices.Sort(paths)
	return paths, err
}

// open does not wait for a writer if a pipe has just taken the name.
func open(root tree, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
