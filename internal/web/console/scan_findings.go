package console

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

// findingView is a finding as the template "finding" draws it.
type findingView struct {
	wire.Finding
	// Facts are what the source said, and Opinions what a model did.
	Facts, Opinions []option
	Changes         []fieldChange
	// Openable says that its link is a web address.
	Openable bool
}

func (p preferences) viewFindings(findings []wire.Finding) (views []findingView) {
	for _, f := range findings {
		if f.Change == "added" && f.Values != nil {
			f.Diff = "" // it would only repeat the values
		}
		link, err := url.Parse(f.Link)
		views = append(views, findingView{
			Finding: f, Facts: p.membersOf(f.Values), Opinions: p.membersOf(f.Judgement),
			Changes:  readChanges(p.Localized(f.Diff)),
			Openable: err == nil && link.Host != "" && (link.Scheme == "http" || link.Scheme == "https"),
		})
	}
	return views
}

// membersOf lists an object's members by name. A text loses its quotes, and a number none of its digits.
func (p preferences) membersOf(object json.RawMessage) (members []option) {
	values := fieldsOf[map[string]json.RawMessage](object)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		text := editor.Indent(values[name])
		if strings.HasPrefix(text, `"`) {
			text = plainText(values[name])
		}
		members = append(members, option{Value: p.Localized(text), Label: name})
	}
	return members
}

type findingList struct {
	Scan      scanView
	Decisions []wire.Decision
	Items     []findingView
	Next      string
	// Key is the filter's, with any spaces round it.
	Key string
}

func (v *visit) findingQuery() (query wire.FindingQuery, refusal *wire.Problem) {
	run, err := strconv.ParseInt(strings.TrimPrefix(v.Value("run"), "#"), 10, 64)
	if v.Value("run") != "" && (err != nil || run < 1) {
		return query, &wire.Problem{Errors: []wire.FieldError{{Field: "run", Message: v.T("must be a run's number, such as 12")}}}
	}
	return wire.FindingQuery{Run: run, Key: v.form.Get("key"), Decision: wire.Decision(v.Value("decision"))}, nil
}

func listFindings(v *visit) (err error) {
	list := findingList{Decisions: wire.Decisions()}
	if list.Scan, err = v.scan(); err != nil {
		return err
	}
	if query, refusal := v.findingQuery(); refusal != nil {
		v.refusal = refusal
	} else if found, err := v.api.Findings(v.ctx, list.Scan.Name, query, wire.Page{Limit: runsShown, Cursor: v.query("cursor")}); err == nil {
		list.Items, list.Next, list.Key = v.viewFindings(found.Items), found.Next, query.Key
	} else if v.faultsOf(err) == nil || !v.refused(err) {
		return err
	}
	return v.show("findings", v.T("Findings"), list)
}

type explanationPage struct {
	Scan   scanView
	Answer *wire.Explanation
	Values []option
	Last   []findingView
}

func explainItem(v *visit) (err error) {
	var p explanationPage
	if p.Scan, err = v.scan(); err != nil {
		return err
	}
	if key := v.form.Get("key"); key != "" {
		if answer, err := v.api.ExplainOn(v.ctx, p.Scan.Name, key, v.Value("business_date")); err == nil {
			p.Answer, p.Values = &answer, v.membersOf(answer.Values)
		} else if !v.refused(err) {
			return err
		}
	}
	if p.Answer != nil && p.Answer.Finding != nil {
		p.Last = v.viewFindings([]wire.Finding{*p.Answer.Finding})
	}
	return v.show("explanation", v.T("Why not this item?"), p)
}
