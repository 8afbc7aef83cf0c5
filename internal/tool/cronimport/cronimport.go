// Package cronimport turns a crontab, or Kubernetes CronJobs, into definitions, and names what it cannot carry over.
package cronimport

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// Format is a kind of file that holds jobs.
type Format string

// The formats.
const (
	Crontab Format = "crontab"
	CronJob Format = "cronjob"
)

// Daemon is the program that runs a crontab now.
type Daemon string

// The daemons. Only cronie knows CRON_TZ and RANDOM_DELAY.
const (
	Debian Daemon = "debian"
	Cronie Daemon = "cronie"
)

// Options say how to read a file.
type Options struct {
	Format Format // told from the text if empty
	Zone   string // of the jobs that name none
	System bool   // a crontab has a user before each command
	Daemon Daemon // empty if it is not known
	// Encoding is that of a file without a byte-order mark. It is empty for UTF-8.
	Encoding string
}

// Note names something that was not carried over as it stood.
type Note struct {
	Line    int    `json:"line,omitempty"` // 0 if it is about the whole file
	Message string `json:"message"`
	LeftOut bool   `json:"left_out,omitempty"` // the job has no definitions
}

// String gives the note without its line.
func (n Note) String() string {
	if n.LeftOut {
		return "left out: " + n.Message
	}
	return n.Message
}

// Result is what a file came to.
type Result struct {
	Documents []json.RawMessage `json:"documents"`
	Notes     []Note            `json:"notes"`
	// YAML is the documents, with the notes as comments beside them.
	YAML string `json:"-"`
	// Imported and LeftOut count jobs.
	Imported, LeftOut int `json:"-"`
}

// Import reads the jobs in a file. A fault in one of them is a note, and only a fault in the whole file is an error.
func Import(r io.Reader, options Options) (*Result, error) {
	text, err := readText(r, options.Encoding)
	if err != nil {
		return nil, err
	}
	jobs := crontabJobs(text, options)
	if options.Format == CronJob || options.Format == "" && kubernetesText.MatchString(text) {
		if options.Daemon != "" {
			return nil, errors.New("holds Kubernetes objects, and --cron goes only with a crontab; leave it out")
		}
		jobs = cronJobs(text, options)
	}
	return collect(jobs)
}

// IsSystemPath reports whether cron reads the file at this path with a user before each command.
func IsSystemPath(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	folder := filepath.Base(filepath.Dir(path))
	return folder == "cron.d" || folder == "etc" && filepath.Base(path) == "crontab"
}

var kubernetesText = regexp.MustCompile(`\A[\s\[]*\{|(?m)^[\s-]*["']?(apiVersion|kind)["']?\s*:`)

func collect(jobs iter.Seq[*job]) (*Result, error) {
	result := &Result{Documents: []json.RawMessage{}, Notes: []Note{}}
	var header, body strings.Builder
	taken, noted := names{}, map[Note]bool{}
	for j := range jobs {
		documents := j.documents(taken)
		if len(documents) > 0 {
			result.Imported++
		} else if j.leftOut() {
			result.LeftOut++
		}
		result.Documents = append(result.Documents, documents...)
		for _, note := range j.notes {
			if !noted[note] {
				noted[note] = true
				result.Notes = append(result.Notes, note)
				if note.Line == 0 {
					writeComment(&header, note.Message)
				}
			}
		}
		if err := writeJob(&body, j, documents); err != nil {
			return nil, err
		}
		// Each job repeats the variables above it, so a small file can ask for a huge result.
		if body.Len() > wire.MaxBatchBytes {
			return nil, fmt.Errorf("the definitions come to more than %d MiB; import fewer jobs at a time", wire.MaxBatchBytes>>20)
		}
	}
	if result.Imported+result.LeftOut == 0 {
		return nil, errors.New("holds no jobs; give a crontab, or Kubernetes objects of the kind CronJob")
	}
	slices.SortStableFunc(result.Notes, func(a, b Note) int { return a.Line - b.Line })
	result.YAML = strings.TrimPrefix(header.String()+body.String(), "\n")
	return result, nil
}
