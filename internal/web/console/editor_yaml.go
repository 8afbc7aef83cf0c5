package console

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/web/admission"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

// yamlInput is the form's one input while a definition is edited as YAML.
const yamlInput = "yaml"

// yamlGrowth is about how many bytes of memory each byte of YAML takes while it is read.
const yamlGrowth = 100

// serversFields are read back with a definition, and are no part of it.
var serversFields = []string{"version", "updated_at", "updated_by", "updated_as", "status"}

func definitionYAML(document json.RawMessage) (string, error) {
	text, err := manifest.YAML(document, serversFields...)
	return string(text), err
}

func (e *editing) readYAML() (json.RawMessage, error) {
	if e.Value(yamlInput) == "" {
		return nil, problem.Field(yamlInput, "must hold one definition")
	}
	if size := int64(len(e.Value(yamlInput))); size > admission.SmallBytes {
		if err := e.share.Take(e.ctx, min(size*yamlGrowth, wire.MaxBatchBytes)); err != nil {
			return nil, err
		}
	}
	set, err := manifest.Read("", strings.NewReader(editor.PlainLines(e.form.Get(yamlInput))))
	if err != nil {
		return nil, e.onLine(err)
	}
	if len(set.Documents()) > 1 {
		return nil, problem.Field(yamlInput, "must hold one definition")
	}
	e.manifest = set
	return set.Documents()[0], nil
}

// inLines gives each fault of a document the line of the YAML that it was read from.
func (e *editing) inLines(err error) error {
	p, isProblem := problem.As(err)
	if !isProblem || e.manifest == nil || len(p.Faults) == 0 {
		return err
	}
	var errs []error
	for _, fault := range p.Faults {
		one := problem.Under("documents[0]", problem.Field(fault.Field, "%s", fault.Text))
		errs = append(errs, e.onLine(e.manifest.Locate(one)))
	}
	located, _ := problem.As(problem.Join(errs...)) // each is about a field
	located.Status = p.Status
	located.More = p.More
	return located
}

// filePlace is the "FILE:LINE: " that a manifest's error begins with, in every language. The editor's file has no name.
var filePlace = regexp.MustCompile(`^:(\d*)[:：]? ?`)

// onLine makes a manifest's error a fault of the YAML input, which names the line.
func (e *editing) onLine(err error) error {
	words := e.errorInWords(err)
	place := filePlace.FindStringSubmatch(words)
	if place == nil {
		return problem.Field(yamlInput, "%s", words)
	}
	line := place[1]
	message := strings.TrimPrefix(words, place[0])
	if line == "" {
		return problem.Field(yamlInput, "%s", message)
	}
	return problem.Field(yamlInput, "line %s: %s", line, message)
}
