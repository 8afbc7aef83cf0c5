// Package compat holds today's code to what each release promised. docs/compatibility.md says how.
package compat

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var freezeInto = flag.String("freeze", "", "keep the baselines and samples of today's code in this `folder`; scripts/freeze gives it")

// release is the folder of one release's baselines and samples.
type release string

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	folders, err := filepath.Glob("testdata/v*")
	if err != nil || len(folders) == 0 {
		t.Fatal("there is no release in testdata; scripts/freeze makes one")
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, release(folder)) })
	}
}

// upcoming is the release that today's code would make.
func upcoming(t *testing.T) release {
	if *freezeInto != "" {
		return release(*freezeInto)
	}
	return release(t.TempDir())
}

// read unzips a file whose name ends in .gz, and write zips one.
func (r release) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(string(r), name))
	must(t, err)
	if strings.HasSuffix(name, ".gz") {
		zipped, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(zipped)
		must(t, err)
	}
	return data
}

func (r release) write(t *testing.T, name string, data []byte) {
	t.Helper()
	if strings.HasSuffix(name, ".gz") {
		var zipped bytes.Buffer
		w, _ := gzip.NewWriterLevel(&zipped, gzip.BestCompression) // the level is valid
		_, _ = w.Write(data)                                       // Close reports any error
		must(t, w.Close())
		data = zipped.Bytes()
	}
	must(t, os.WriteFile(filepath.Join(string(r), name), data, 0o644))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkOnlyAdded fails for each line that a release has in a list, and today's code does not.
func checkOnlyAdded(t *testing.T, list string, today []string, remedy string) {
	slices.Sort(today)
	if *freezeInto != "" {
		release(*freezeInto).write(t, list, []byte(strings.Join(slices.Compact(today), "\n")+"\n"))
		return
	}
	eachRelease(t, func(t *testing.T, r release) {
		for line := range strings.SplitSeq(strings.TrimSpace(string(r.read(t, list))), "\n") {
			if !slices.Contains(today, line) {
				t.Errorf("%q was released, and is gone or changed; %s", line, remedy)
			}
		}
	})
}
