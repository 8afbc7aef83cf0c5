package allowedpath

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLocate(t *testing.T) {
	t.Chdir(Resolved(t.TempDir()))
	for _, folder := range []string{"allowed/real", "allowed-not"} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for link, to := range map[string]string{"allowed/current": "real", "allowed/out": "../allowed-not", "door": "allowed"} {
		if err := os.Symlink(to, link); err != nil {
			t.Skip("this host makes no links:", err)
		}
	}
	const outside = ""
	for _, c := range []struct{ path, asWrittenFirst, resolved string }{
		{"allowed", ".", "."},
		{"allowed/real/new/file", "real/new/file", "real/new/file"},
		{"allowed/current", "current", "real"},
		{"door/real/new", "real/new", "real/new"},
		{"allowed/out/file", "out/file", outside},
		{"allowed-not", outside, outside},
		{"allowed/../allowed-not", outside, outside},
		{".", outside, outside},
	} {
		check := func(want string, spellings ...Spelling) {
			t.Helper()
			place, found := Locate(c.path, []string{"missing", "allowed"}, spellings...)
			if found != (want != outside) || filepath.ToSlash(place.Below) != want || (found && place.Folder != AsWritten("allowed")) {
				t.Errorf("%s is at %+v, want %q", c.path, place, want)
			}
		}
		check(c.asWrittenFirst, AsWritten, Resolved)
		check(c.resolved, Resolved)
	}
}
