package console

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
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

func (v *visit) findingQuery() (wire.FindingQuery, error) {
	run, err := strconv.ParseInt(strings.TrimPrefix(v.Value("run"), "#"), 10, 64)
	if v.Value("run") != "" && (err != nil || run < 1) {
		return wire.FindingQuery{}, problem.Field("run", "must be a run's number, such as 12")
	}
	return wire.FindingQuery{Run: run, Key: v.form.Get("key"), Decision: wire.Decision(v.Value("decision"))}, nil
}

func listFindings(v *visit) error {
	scan, err := v.scan()
	if err != nil {
		return err
	}
	list := findingList{Scan: scan, Decisions: wire.Decisions()}
	err = list.find(v)
	if err != nil && !v.refusedFields(err) {
		return err
	}
	return v.show("findings", v.T("Findings"), list)
}

// find lists the findings that the form's filter picks.
func (list *findingList) find(v *visit) error {
	query, err := v.findingQuery()
	if err != nil {
		return err
	}
	found, err := v.api.Findings(v.ctx, list.Scan.Name, query, wire.Page{Limit: runsShown, Cursor: v.query("cursor")})
	if err != nil {
		return err
	}
	list.Items = v.viewFindings(found.Items)
	list.Next = found.Next
	list.Key = query.Key
	return nil
}

type explanationPage struct {
	Scan   scanView
	Answer *wire.Explanation
	Values []option
	Last   []findingView
}

func explainItem(v *visit) (err error) {
	var p explanationPage
	p.Scan, err = v.scan()
	if err != nil {
		return err
	}
	if key := v.form.Get("key"); key != "" {
		if answer, err := v.api.ExplainOn(v.ctx, p.Scan.Name, key, v.Value("business_date")); err == nil {
			p.Answer = &answer
			p.Values = v.membersOf(answer.Values)
		} else if !v.refused(err) {
			return err
		}
	}
	if p.Answer != nil && p.Answer.Finding != nil {
		p.Last = v.viewFindings([]wire.Finding{*p.Answer.Finding})
	}
	return v.show("explanation", v.T("Why not this item?"), p)
}
