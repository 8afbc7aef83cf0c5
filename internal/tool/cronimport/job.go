package cronimport

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/cron"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// generousTimeout stands in for no limit, which a target cannot have.
	generousTimeout = "24h"
	// secretOpening starts a reference. Definitions have no escape for it.
	secretOpening = "${secret"
	// secretMark stands for secretOpening in our own references until users' text has been checked. No command can hold it.
	secretMark = "\x00"
)

// job is one entry of a file, on its way to being a target and a schedule.
type job struct {
	line     int
	name     string // empty for an entry that only carries notes
	comments []string
	target   target
	schedule schedule
	notes    []Note
}

type target struct {
	Kind        string            `json:"kind"`
	Name        string            `json:"name"`
	Type        string            `json:"type"`
	Argv        []string          `json:"argv"`
	Env         map[string]string `json:"env,omitempty"`
	Dir         string            `json:"dir,omitempty"`
	Timeout     wire.Duration     `json:"timeout"`
	Concurrency int               `json:"concurrency,omitempty"`
}

type schedule struct {
	Kind    string        `json:"kind"`
	Name    string        `json:"name"`
	Cron    string        `json:"cron,omitempty"`
	Every   wire.Duration `json:"every,omitempty"`
	Zone    string        `json:"zone,omitempty"`
	Target  string        `json:"target"`
	Misfire misfire       `json:"misfire"`
	Overlap string        `json:"overlap"`
	Shards  int           `json:"shards,omitempty"`
	Jitter  wire.Duration `json:"jitter,omitempty"`
	Retry   retry         `json:"retry"`
	Paused  bool          `json:"paused,omitempty"`
}

type misfire struct {
	Threshold wire.Duration `json:"threshold,omitempty"`
	Policy    string        `json:"policy"`
}

type retry struct {
	Attempts   int           `json:"attempts"`
	Backoff    wire.Duration `json:"backoff,omitempty"`
	MaxBackoff wire.Duration `json:"max_backoff,omitempty"`
}

func (j *job) notef(line int, format string, args ...any) {
	j.notes = append(j.notes, Note{Line: line, Message: fmt.Sprintf(format, args...)})
}

// leaveOut returns j, so that a reader can give up in one statement.
func (j *job) leaveOut(line int, format string, args ...any) *job {
	j.notes = append(j.notes, Note{Line: line, Message: fmt.Sprintf(format, args...), LeftOut: true})
	return j
}

func (j *job) leftOut() bool {
	return slices.ContainsFunc(j.notes, func(n Note) bool { return n.LeftOut })
}

func (j *job) setCron(line int, expression string) {
	if _, err := cron.Parse(expression, cron.Unix); err != nil {
		j.leaveOut(line, "the schedule cannot be read: %v", err)
	}
	if backward := cron.OddRanges(expression).Backward; backward != nil {
		j.notef(line, "%v", backward)
	}
	j.schedule.Cron = expression
}

func (j *job) setZone(line int, zone string) {
	if zone == "" {
		j.leaveOut(line, "the job names no time zone; give the one that it runs in now, as in --zone Europe/Berlin or --zone UTC")
	} else if _, err := timeparse.Zone(zone); err != nil {
		j.leaveOut(line, "%v", err)
	}
	j.schedule.Zone = zone
}

// documents returns the job's target and schedule under a name that is not taken, or nothing if it is left out.
func (j *job) documents(taken names) []json.RawMessage {
	if j.name == "" || j.leftOut() || !j.checkText() {
		// What a job would have lost is of no interest once it is lost as a whole.
		if j.leftOut() {
			j.notes = slices.DeleteFunc(j.notes, func(n Note) bool { return !n.LeftOut })
		}
		return nil
	}
	name := taken.claim(j.name)
	if name != j.name {
		j.notef(j.line, "an earlier job has the name %s, so this one is %s", j.name, name)
	}
	j.target.Kind = "Target"
	j.target.Name = name
	j.target.Type = "command"
	j.schedule.Kind = "Schedule"
	j.schedule.Name = name
	j.schedule.Target = name
	j.target.escape()
	// Neither can fail: they hold only numbers and valid text.
	t, _ := wire.Marshal(j.target)
	s, _ := wire.Marshal(j.schedule)
	return []json.RawMessage{t, s}
}

// checkText leaves the job out if a definition would change the meaning of its text.
func (j *job) checkText() bool {
	t := j.target
	text := strings.Join(slices.Concat(t.Argv, slices.Collect(maps.Keys(t.Env)), slices.Collect(maps.Values(t.Env)), []string{t.Dir}), "\n")
	if strings.Contains(text, secretOpening) {
		j.leaveOut(j.line,
			"its command or variables hold %s, which Duly would take for one of its own secrets; move that text into a script",
			secretOpening)
	}
	return !j.leftOut()
}

// escape writes the job's text as a definition must have it, to mean the same.
func (t *target) escape() {
	written := func(text string) string { return strings.ReplaceAll(expr.Quote(text), secretMark, secretOpening) }
	for i, arg := range t.Argv {
		t.Argv[i] = written(arg)
	}
	for name, value := range t.Env {
		t.Env[name] = written(value)
	}
	t.Dir = written(t.Dir)
}
