package tokenfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

// read returns a file's one line, or "" if it cannot be read.
func read(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(textfile.Secret(data))
}

// write replaces a file in one step, so that neither a reader nor a crash finds half a line.
func write(path, line string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".draft-*") // mode 0600
	if err != nil {
		return err
	}
	_, err = draft.WriteString(line + "\n")
	err = errors.Join(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(draft.Name()))
	}
	syncFolder(dir)
	return nil
}

// syncFolder makes a rename durable where the system allows it; Windows and some network file systems do not.
func syncFolder(dir string) {
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
