package console

import (
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

// Value is a field of the form, without the spaces round it.
func (v *visit) Value(name string) string { return strings.TrimSpace(v.form.Get(name)) }

// text is a field of many lines. A browser sends each line's end as CRLF.
func (v *visit) text(name string) string { return editor.PlainLines(v.Value(name)) }

// version is the one that the form was opened on. What is no number is 0, which matches none.
func (v *visit) version() int64 {
	version, _ := strconv.ParseInt(v.Value("version"), 10, 64)
	return version
}

// delayOrTime reads a field that takes either.
func (v *visit) delayOrTime(name string) (delay wire.Duration, at wire.Instant, zone string) {
	if _, notDelay := timeparse.Duration(v.Value(name)); notDelay == nil {
		return wire.Duration(v.Value(name)), "", ""
	}
	return "", wire.Instant(v.Value(name)), v.Zone.String()
}

// suggest fills in a field that the form lacks.
func (v *visit) suggest(name, value string) {
	if !v.form.Has(name) {
		v.form.Set(name, value)
	}
}
