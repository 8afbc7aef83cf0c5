package console

import (
	"strings"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

// noun is a kind of thing, as it stands within a sentence.
func (v *visit) noun(kind string) string {
	if kind == "SignInLink" {
		return v.T("a sign-in link")
	}
	return strings.ToLower(v.Word(kind))
}

// auditDetail shows the API's words for an entry's detail, with their times in the visitor's zone.
func (v *visit) auditDetail(e wire.AuditEntry) string {
	isPause := e.Action == "pause" || e.Action == "resume"
	givesRole := e.Action == "create" && (e.Kind == "User" || e.Kind == "Token")
	switch {
	case e.Detail == "" || e.Detail == "{}":
		return ""
	case isPause && e.DetailCode != "": // only a person's own words are a reason
		return ""
	case isPause:
		return v.T("Why: %s", e.Detail)
	case givesRole:
		return v.T("Role: %s", e.Detail)
	case e.Kind == string(wire.KindParameter): // a value is shown as it was written, even if it looks like a time
		return e.Detail
	}
	return v.Localized(e.Detail)
}

// logged gives a time from the log in the visitor's zone.
func (v *visit) logged(text string) string {
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return v.When(wire.Time{Time: t})
	}
	return text
}

func (v *visit) filterInWords(f wire.Filter) string {
	var said []string
	for _, state := range f.State {
		said = append(said, v.Word(state))
	}
	for _, part := range []option{
		{Label: v.T("Target"), Value: f.Target},
		{Label: v.Word(wire.KindSchedule), Value: f.Schedule},
		{Label: v.Word(wire.KindPolicy), Value: f.Policy},
		{Label: v.Word(wire.KindScan), Value: f.Scan},
		{Label: v.T("Import"), Value: f.Import},
		{Label: v.T("Labels"), Value: strings.Join(f.Label, ", ")},
		{Label: v.T("Due from"), Value: v.logged(string(f.From))},
		{Label: v.T("Due before"), Value: v.logged(string(f.To))},
		{Label: v.T("Time zone"), Value: f.Zone},
	} {
		if part.Value != "" {
			said = append(said, part.Label+" "+part.Value)
		}
	}
	return strings.Join(said, v.T("; "))
}
