package console

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

const defaultKey = "default"

// parameterCard is a parameter's form.
type parameterCard struct {
	wire.Header
	parameter.Spec
	// Rule says what a value may be, and Units how to write one.
	Rule, Units string
	Rows        []valueRow
	New         valueRow
	// Basis is the version that a save may replace.
	Basis int64
	Next  string
}

type valueRow struct {
	ID, Type, Key, Value string
	// Was is what is saved, and Means the same in words.
	Was, Means      string
	Fault, KeyFault string
	Removed         bool
}

func (c *console) routeParameters() {
	c.handle("GET /parameters", func(v *visit) error {
		list, err := v.api.Definitions(v.ctx, wire.KindParameter, v.page())
		if err != nil {
			return err
		}
		cards := wire.List[parameterCard]{Next: list.Next}
		for _, d := range list.Items {
			cards.Items = append(cards.Items, v.parameterCard(d))
		}
		return v.show("parameters", v.Kinds(wire.KindParameter), cards)
	})
	c.handle("GET /parameters/{name}", func(v *visit) error {
		d, err := v.api.Definition(v.ctx, wire.KindParameter, v.name())
		if err != nil {
			return err
		}
		return v.show("parameter", d.Name, v.parameterCard(d))
	})
	c.handle("POST /parameters/{name}", saveValues)
}

func (v *visit) parameterCard(d wire.Definition) parameterCard {
	p := parameterCard{
		Header: d.Header, Spec: fieldsOf[parameter.Spec](d.Document), Basis: d.Version, Next: cmp.Or(v.Value("next"), v.Here()),
	}
	p.Rule = v.valueRule(p.Spec)
	p.New = valueRow{ID: d.Name + "_new", Type: string(p.Type)}
	if p.Type == "duration" {
		p.Units = v.T("Write 90s for seconds, 10m for minutes, 2h for hours, 1d for days.")
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(p.Values)), func(key string) bool { return key == defaultKey })
	for _, key := range append([]string{defaultKey}, keys...) {
		p.addRow(key, plainText(p.Values[key])).Means = v.valueInWords(string(p.Type), plainText(p.Values[key]))
	}
	return p
}

func (p *parameterCard) addRow(key, saved string) *valueRow {
	p.Rows = append(p.Rows, valueRow{
		ID: p.Name + "_" + strconv.Itoa(len(p.Rows)), Type: string(p.Type), Key: key, Value: saved, Was: saved,
	})
	return &p.Rows[len(p.Rows)-1]
}

func (v *visit) valueInWords(valueType, value string) string {
	switch valueType {
	case "duration":
		return v.exactSpan(value)
	case "boolean":
		return v.Word(value)
	}
	return value
}

// exactSpan words a duration, unless the words would round it.
func (v *visit) exactSpan(written string) string {
	if d, err := timeparse.Duration(written); err == nil {
		if words, exact := v.Language.ExactSpan(d); exact {
			return words
		}
	}
	return written
}

func (v *visit) valueRule(p parameter.Spec) string {
	what := map[string]string{
		"duration": v.T("a length of time"), "integer": v.T("a whole number"), "number": v.T("a number"),
	}[string(p.Type)]
	least := v.valueInWords(string(p.Type), plainText(p.Min))
	most := v.valueInWords(string(p.Type), plainText(p.Max))
	switch {
	case what == "":
		return ""
	case least != "" && most != "":
		return v.T("Must be %s from %s to %s.", what, least, most)
	case least != "":
		return v.T("Must be %s, at least %s.", what, least)
	case most != "":
		return v.T("Must be %s, at most %s.", what, most)
	}
	return v.T("Must be %s.", what)
}
