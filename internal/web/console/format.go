package console

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// wallLayout is how times are shown, and how forms take them.
const wallLayout = time.DateTime

// Wall is a time as the visitor's clocks show it, for a form's field. Wherever it is shown, its zone must be too.
func (p preferences) Wall(t wire.Time) string { return t.In(p.Zone).Format(wallLayout) }

// Offset names the visitor's zone as it is at a time, such as UTC+8.
func (p preferences) Offset(t wire.Time) string {
	_, seconds := t.In(p.Zone).Zone()
	if seconds == 0 {
		return "UTC"
	}
	offset := t.In(p.Zone).Format("-07:00")
	return "UTC" + offset[:1] + strings.TrimSuffix(strings.TrimPrefix(offset[1:], "0"), ":00")
}

// When is a time with its zone, as plain text.
func (p preferences) When(t wire.Time) string { return p.Wall(t) + " " + p.Offset(t) }

// Instant is now.
func (v *visit) Instant() wire.Time { return wire.Time{Time: v.Now} }

// Ago says how far a time is from now, in its largest unit.
func (v *visit) Ago(t wire.Time) string {
	d := v.Now.Sub(t.Time)
	for _, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		switch {
		case d >= unit:
			return v.T("%s ago", v.Language.Span(d.Round(unit)))
		case -d >= unit:
			return v.T("in %s", v.Language.Span(d.Round(unit)))
		}
	}
	return v.T("just now")
}

// Millis words a length of time.
func (p preferences) Millis(ms int64) string {
	switch {
	case ms < 1000:
		return p.T("%d ms", ms)
	case ms < 60_000:
		return p.T("%.1f s", float64(ms)/1000)
	}
	return p.Language.Span(time.Duration(ms) * time.Millisecond)
}

// Chinese tells a template the language.
func (p preferences) Chinese() bool { return p.Language == i18n.Chinese }

// number groups an integer's digits in threes.
func number(n any) string {
	digits := fmt.Sprint(n)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// tone is the colour of a state or an outcome: good, bad, warn, busy or calm.
func tone(value any) string {
	switch fmt.Sprint(value) {
	case "delivered", "accepted", "ready", "up", "done", "complete", "created":
		return "good"
	case "dead", "expired", "refused", "failed", "failing", "down", "stuck", "firing", "none":
		return "bad"
	case "unconfirmed", "unknown", "throttled", "paused", "partial", "overdue":
		return "warn"
	case "running", "scheduled", "open":
		return "busy"
	default:
		return "calm"
	}
}

// asFarAsItGoes lets a page read a document that is still being typed. Decoding goes on past a field of the wrong type.
var asFarAsItGoes = json.JoinOptions(
	jsonv1.ReportErrorsWithLegacySemantics(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// fieldsOf reads from a document the fields that a page shows.
func fieldsOf[T any](document []byte) (fields T) {
	_ = json.Unmarshal(document, &fields, asFarAsItGoes) // a field of another shape is only left out
	return fields
}

// plainText is a JSON value as a person would type it.
func plainText(value []byte) (text string) {
	if json.Unmarshal(value, &text, jsontext.AllowInvalidUTF8(true)) != nil {
		return string(value)
	}
	return text
}

// statusIn reads the status that the API adds to a definition.
func statusIn[T any](d wire.Definition) T {
	return fieldsOf[struct {
		Status T `json:"status"`
	}](d.Document).Status
}

// documentHead has the fields that say what a document is.
type documentHead struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	Type string `json:"type"`
}
