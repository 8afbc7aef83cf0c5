package console

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

// saveValues takes only values from the form, so the bounds stay as they are.
func saveValues(v *visit) error {
	d, err := v.api.Definition(v.ctx, wire.KindParameter, v.name())
	if err != nil {
		return err
	}
	p := v.parameterCard(d)
	basis := v.version()
	changes := p.take(v)
	if p.New.KeyFault != "" {
		err = problem.Field("new_key", "%s", p.New.KeyFault)
	} else if document, fault := wire.Marshal(p.Spec); fault != nil {
		return fault
	} else {
		_, err = v.api.SaveDefinition(v.ctx, wire.KindParameter, d.Name, document, client.IfMatch(basis))
	}
	if statusOf(err) == http.StatusForbidden || !v.refused(err) {
		notice := v.T("Nothing was changed.")
		if changes != nil {
			notice = v.T("Saved, and in force now: %s", strings.Join(changes, v.T("; ")))
		}
		return v.done(err, v.whence(wire.KindParameter), notice)
	}
	if v.refusal.Status != http.StatusPreconditionFailed { // otherwise the page now shows the other change, and a second save is meant
		p.Basis = basis
	}
	p.placeFaults(v)
	return v.show("parameter", d.Name, p)
}

// take lays what the visitor changed over what is saved now, and words each change.
func (p *parameterCard) take(v *visit) (changes []string) {
	set := func(row *valueRow, typed string) {
		row.Value = typed
		p.Values[row.Key] = jsontext.Value(p.encode(typed))
		changes = append(changes, v.T("%s is %s", row.Key, v.valueInWords(string(p.Type), strings.TrimSpace(typed))))
	}
	keys := v.form["key"]
	values := v.form["value"]
	were := v.form["was"]
	for i, key := range keys[:min(len(keys), len(values), len(were))] {
		typed := editor.PlainLines(values[i])
		at := slices.IndexFunc(p.Rows, func(row valueRow) bool { return row.Key == key })
		switch {
		case slices.Contains(v.form["remove"], key):
			if at >= 0 {
				p.Rows[at].Removed = true
				p.Rows[at].Value = typed
				delete(p.Values, key)
				changes = append(changes, v.T("%s is removed", key))
			}
		case values[i] == were[i]:
		case at >= 0:
			set(&p.Rows[at], typed)
		default: // someone else has removed it
			set(p.addRow(key, ""), typed)
		}
	}
	p.New.Key = v.Value("new_key")
	p.New.Value = editor.PlainLines(v.form.Get("new_value"))
	switch {
	case p.Values[p.New.Key] != nil:
		p.New.KeyFault = v.T("That key is there already. Change its value above.")
	case p.New.Key != "":
		set(&p.New, p.New.Value)
	case strings.TrimSpace(p.New.Value) != "":
		p.New.KeyFault = v.T("Give the key that this value is for.")
	}
	return changes
}

// encode makes JSON of what was typed. What does not suit the type goes as text, for the API to refuse.
func (p *parameterCard) encode(typed string) json.RawMessage {
	if p.Type != "text" {
		typed = strings.TrimSpace(typed)
		isNumberOrBoolean := jsontext.Value(typed).IsValid() && !strings.ContainsAny(typed, `"[{n`)
		if p.Type != "duration" && isNumberOrBoolean {
			return json.RawMessage(typed)
		}
	}
	quoted, _ := wire.Marshal(typed) // any text can be
	return quoted
}

// placeFaults moves each fault from the refusal to its field, in the visitor's language where there is a rule to quote.
func (p *parameterCard) placeFaults(v *visit) {
	rows := map[string]*valueRow{"values." + p.New.Key: &p.New}
	for i, row := range p.Rows {
		rows["values."+row.Key] = &p.Rows[i]
	}
	placed := false
	v.refusal.Errors = slices.DeleteFunc(v.refusal.Errors, func(e wire.FieldError) bool {
		if row := rows[e.Field]; row != nil && !row.Removed {
			row.Fault = cmp.Or(strings.TrimSpace(p.Rule+" "+p.Units), e.Message)
		} else if p.New.KeyFault == "" && e.Field == "values" {
			p.New.KeyFault = e.Message
		} else if e.Field != "new_key" {
			return false
		}
		placed = true
		return true
	})
	if placed {
		v.refusal.Detail = v.T("Nothing was saved. Mend what is marked below, and save again.")
	}
}
