package parameter

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
)

const (
	maxValues   = 1000
	maxKeyBytes = 256
)

// Spec is a parameter's document. Its values stay as they were written: 24h is not read back as 1d.
type Spec struct {
	Type        valueType                 `json:"type"`
	Values      map[string]jsontext.Value `json:"values"`
	Min         jsontext.Value            `json:"min,omitempty"`
	Max         jsontext.Value            `json:"max,omitempty"`
	Description string                    `json:"description,omitempty"`
}

// read checks a document, and returns it with its values by key.
func read(document []byte) (Spec, map[string]any, error) {
	var s Spec
	if err := strictjson.Decode(document, &s); err != nil {
		return s, nil, err
	}
	if usualName, isAlias := aliases[s.Type]; isAlias {
		s.Type = usualName
	}
	if !slices.Contains(types, s.Type) {
		return s, nil, problem.Field("type", "must be %s", problem.Choices(types))
	}
	if len(s.Values) > maxValues {
		return s, nil, problem.Field("values",
			"has %d entries, over the limit of %d; leave out those that equal the default", len(s.Values), maxValues)
	}
	var r field.Reader
	least := s.bound(&r, "min", s.Min)
	most := s.bound(&r, "max", s.Max)
	if less(most, least) {
		return s, nil, problem.Field("max", "is below min; swap them")
	}
	values := s.readValues(&r, least, most)
	return s, values, r.Err()
}

// readValues notes their faults in r. A bound that is nil does not limit them.
func (s Spec) readValues(r *field.Reader, least, most any) map[string]any {
	if s.Values[defaultKey] == nil {
		r.Fail("values."+defaultKey, "is required; it stands for every key that has no value of its own")
	}
	values := make(map[string]any, len(s.Values))
	for _, key := range slices.Sorted(maps.Keys(s.Values)) {
		if key == "" || !plain.IsLine(key, maxKeyBytes) {
			r.Fail("values", "the key %s must be 1 to %d bytes, without control characters", problem.Quote(key), maxKeyBytes)
			continue
		}
		given := s.Values[key]
		value, err := s.Type.parse(given)
		switch {
		case err != nil:
			r.Check("values."+key, err)
		case less(value, least):
			r.Fail("values."+key, "is %s, below the min of %s; give at least that, or have an admin lower the bound",
				s.Type.show(given), s.Type.show(s.Min))
		case less(most, value):
			r.Fail("values."+key, "is %s, above the max of %s; give at most that, or have an admin raise the bound",
				s.Type.show(given), s.Type.show(s.Max))
		}
		values[key] = value
	}
	return values
}

// bound reads min or max. It returns nil if that is left out or wrong.
func (s Spec) bound(r *field.Reader, name string, given jsontext.Value) any {
	if given == nil || given.Kind() == 'n' {
		return nil
	}
	if s.Type == text || s.Type == boolean {
		r.Fail(name, "is only for a duration, an integer or a number; leave it out")
		return nil
	}
	value, err := s.Type.parse(given)
	r.Check(name, err)
	return value
}
