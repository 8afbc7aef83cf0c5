// Package field reads the fields of a document or a request, and gathers all their faults.
package field

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

// Reader gives the zero value for a field that is left out.
type Reader struct {
	faults problem.List
	// Compiled lists the expressions, templates and documents that it has read.
	Compiled []Compiled
}

// Compiled is a field that has expressions, and a way to learn what they name.
type Compiled struct {
	Field  string
	Fields func() []expr.Field
}

// Err returns the faults so far as one problem, or nil.
func (r *Reader) Err() error { return r.faults.Err() }

// Check notes a field's fault, unless err is nil.
func (r *Reader) Check(field string, err error) {
	if err != nil {
		r.Fail(field, "%s", err)
	}
}

// Fail notes a field's fault.
func (r *Reader) Fail(field string, phrase i18n.Phrase, args ...any) {
	r.Add(problem.Field(field, phrase, args...))
}

// Add notes a problem that names its own fields, unless it is nil.
func (r *Reader) Add(err error) { r.faults.Add(err) }

// OneOf is the fault, if any, of a value that may be left out.
func OneOf[S ~string](value S, choices ...S) error {
	if value != "" && !slices.Contains(choices, value) {
		return i18n.Errorf("must be %s", problem.Choices(choices))
	}
	return nil
}

// Count reads a number from 1 to most.
func (r *Reader) Count(field string, value *int, most int) int {
	if value == nil {
		return 0
	}
	if *value < 1 || *value > most {
		r.Fail(field, "must be from 1 to %d", most)
	}
	return max(0, min(*value, most))
}

// Duration reads one that is no shorter than least.
func (r *Reader) Duration(field string, text wire.Duration, least time.Duration) time.Duration {
	if text == "" {
		return 0
	}
	d, err := timeparse.Duration(text)
	if err == nil && d < least {
		err = i18n.Errorf("must be at least %s", wire.DurationOf(least))
	}
	r.Check(field, err)
	return d
}

// Zone reads an IANA zone.
func (r *Reader) Zone(field, name string) *time.Location {
	if name == "" {
		return nil
	}
	zone, err := timeparse.Zone(name)
	r.Check(field, err)
	return zone
}

// Expression reads one that may use the variables.
func (r *Reader) Expression(field, source string, variables []string) *expr.Expression {
	if source == "" {
		return nil
	}
	expression, err := expr.Compile(source, variables)
	r.Check(field, err)
	r.Compiled = append(r.Compiled, Compiled{field, expression.Fields})
	return expression
}

// Template reads one that may use the variables.
func (r *Reader) Template(field, source string, variables []string) *expr.Template {
	if source == "" {
		return nil
	}
	template, err := expr.CompileTemplate(source, variables)
	r.Check(field, err)
	r.Compiled = append(r.Compiled, Compiled{field, template.Fields})
	return template
}

// Document reads JSON whose strings are templates that may use the variables.
func (r *Reader) Document(field string, source []byte, variables []string) *expr.Document {
	if source == nil {
		return nil
	}
	if bytes.Contains(source, []byte("${secret.")) {
		r.Fail(field, "cannot use a secret, since anyone who may read tasks would see it; put it in a header of the target")
	}
	document, err := expr.CompileDocument(source, variables)
	r.Check(field, err)
	r.Compiled = append(r.Compiled, Compiled{field, document.Fields})
	return document
}

// Window reads the fields from, to and zone, which replaces the given one, as Unix milliseconds.
// An end that is left out is the least or the greatest that there is.
func Window(fromText, toText wire.Instant, zoneName string, zone *time.Location) (from, to int64, err error) {
	var r Reader
	if zoneName != "" {
		zone = r.Zone("zone", zoneName)
		if zone == nil {
			return 0, 0, r.Err()
		}
	}
	read := func(field string, text wire.Instant, fallback int64) int64 {
		if text == "" {
			return fallback
		}
		instant, err := timeparse.Instant(text, zone)
		r.Check(field, err)
		return instant.UnixMilli()
	}
	from = read("from", fromText, math.MinInt64)
	to = read("to", toText, math.MaxInt64)
	if r.Err() == nil && to < from {
		r.Fail("to", "is before from; swap them")
	}
	return from, to, r.Err()
}
