package cli

import (
	"cmp"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/feature/scan"
	"github.com/duly-scheduler/duly/internal/feature/scan/llm"
	"github.com/duly-scheduler/duly/wire"
)

// sourceFields are what a table shows of any type of source. The types' own settings are their connectors' business.
type sourceFields struct {
	Type     string `json:"type"`
	Zone     string `json:"zone"`
	Writable bool   `json:"writable"`
	URL      string `json:"url"`
	Path     string `json:"path"`
	DSN      string `json:"dsn"` // as the server has masked it
}

func sourceRow(d wire.Definition) []string {
	s := fieldsOf[sourceFields](d)
	return []string{
		d.Name, number(d.Version), s.Type, cmp.Or(wordIf(s.Writable, "writable"), "read-only"), s.Zone, cmp.Or(s.URL, s.Path, s.DSN),
	}
}

type scanFields struct {
	scan.Spec
	Status wire.ScanStatus `json:"status"`
}

func (s scanFields) action() string {
	switch a := s.Action; {
	case a.Reminder != nil:
		return "reminder" + prefixed(" by ", a.Reminder.Policy)
	case a.Digest != nil:
		return "digest" + prefixed(" via ", a.Digest.Via)
	default:
		return prefixed("task to ", a.Target)
	}
}

func scanRow(d wire.Definition, z zone) []string {
	s := fieldsOf[scanFields](d)
	last := "never"
	state := ""
	complete := "never"
	if run := s.Status.LastRun; run != nil {
		last = "not started"
		state = joinGiven(", ", string(run.State), wordIf(!run.State.Open(), string(run.Coverage)), countIfAny(run.Failed, "failed"))
		if !run.StartedAt.IsZero() {
			last = z.short(run.StartedAt)
		}
	}
	if !s.Status.LastCompleteAt.IsZero() {
		complete = z.short(s.Status.LastCompleteAt)
	}
	return []string{d.Name, number(d.Version), s.Source, joinGiven(" ", s.action(), wordIf(s.Preview, "(preview)")), last, state, complete}
}

func modelRow(d wire.Definition) []string {
	m := fieldsOf[llm.Spec](d)
	return []string{d.Name, number(d.Version), m.Model, cmp.Or(m.Format, "json_object"), string(m.URL)}
}

// otherValues shows the values beside the default, or counts them if they would not fit a cell.
func otherValues(p parameter.Spec) string {
	const most = 6
	values := map[string]string{}
	for key, value := range p.Values {
		values[key] = bare(value)
	}
	delete(values, "default")
	if len(values) > most {
		return counted(len(values), "key")
	}
	return pairs(values)
}

func parameterRow(d wire.Definition) []string {
	p := fieldsOf[parameter.Spec](d)
	return []string{d.Name, number(d.Version), string(p.Type), bare(p.Min), bare(p.Max), bare(p.Values["default"]), otherValues(p)}
}

// bare shows a JSON value, and text without its quotes.
func bare(value []byte) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
