package health

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/wire"
)

// previewsLeft does not count a target whose preview is a condition. That holds back only the tasks that it picks.
func (e *examination) previewsLeft() ([]string, error) {
	var found []string
	for _, kind := range []wire.Kind{wire.KindTarget, wire.KindPolicy, wire.KindScan} {
		err := catalog.Each(e.tx, e.namespace, kind, func(d *catalog.Definition) {
			if string(fieldsOf(d)["preview"]) == "true" {
				found = append(found, e.language.Words(d.Text()))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (e *examination) targetsUnsigned() ([]string, error) {
	var found []string
	err := catalog.Each(e.tx, e.namespace, wire.KindTarget, func(d *catalog.Definition) {
		fields := fieldsOf(d)
		if string(fields["type"]) == `"http"` && fields["secret"] == nil {
			found = append(found, d.Name)
		}
	})
	return found, err
}

// lacking makes a check that finds the definitions of a kind that leave out a field.
func lacking(kind wire.Kind, field string) func(*examination) ([]string, error) {
	return func(e *examination) ([]string, error) {
		var found []string
		err := catalog.Each(e.tx, e.namespace, kind, func(d *catalog.Definition) {
			if fieldsOf(d)[field] == nil {
				found = append(found, d.Name)
			}
		})
		return found, err
	}
}

func fieldsOf(d *catalog.Definition) map[string]jsontext.Value {
	var fields map[string]jsontext.Value
	_ = json.Unmarshal(d.Document, &fields) // it was checked when saved
	return fields
}
