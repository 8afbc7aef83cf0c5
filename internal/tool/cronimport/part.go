package cronimport

import (
	stdjson "encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// bookkeeping is the fields that say nothing about what a job does.
var bookkeeping = strings.Fields("apiVersion kind status uid resourceVersion generation creationTimestamp managedFields selfLink")

// emptyValues are what kubectl prints for fields that nobody set.
var emptyValues = []string{"null", "{}", "[]", `""`, `{"creationTimestamp":null}`}

// part is a JSON object, with the names of the fields that T has no place for.
type part[T any] struct {
	known   T
	dropped []string
}

// MarshalJSON lets a T that has parts be encoded, for the names of its fields.
func (part[T]) MarshalJSON() ([]byte, error) { return []byte("{}"), nil }

// UnmarshalJSON learns T's fields by encoding one. As in Kubernetes, a name in the wrong case is unknown.
func (p *part[T]) UnmarshalJSON(data []byte) error {
	var given, known map[string]stdjson.RawMessage
	blank, err := json.Marshal(p.known)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(blank, &known); err != nil {
		return err
	}
	if err := json.Unmarshal(data, &given); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if known[name] != nil {
			continue
		}
		if !slices.Contains(emptyValues, string(given[name])) && !slices.Contains(bookkeeping, name) {
			p.dropped = append(p.dropped, name)
		}
		delete(given, name)
	}
	kept, err := json.Marshal(given, json.Deterministic(true))
	if err != nil {
		return err
	}
	return json.Unmarshal(kept, &p.known)
}

// take returns the known fields, and notes the others.
func (p part[T]) take(j *job, at place) T {
	for _, name := range p.dropped {
		j.notef(at.at(".%s", name).line(), "%s is dropped%s", name, consequences[name])
	}
	return p.known
}

var consequences = map[string]string{
	"image":          ": the command runs on the server's host, and must be installed there",
	"initContainers": ": nothing runs before the command",
	"envFrom":        ": add its variables to the target's env",
	"nodeSelector":   ": the schedule's nodes can pick among Duly's own",
	"restartPolicy":  ": the schedule's retry decides what follows a failure",
	"volumes":        ": the command sees the files of the server's host",
}
