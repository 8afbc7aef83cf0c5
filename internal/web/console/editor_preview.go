package console

import (
	"encoding/json"
	"html/template"
	"net/http"

	"github.com/duly-scheduler/duly/wire"
)

var previewers = map[wire.Kind]func(*visit, json.RawMessage) (template.HTML, error){
	wire.KindSchedule: previewSchedule, wire.KindPolicy: previewPolicy, wire.KindScan: previewScan,
}

// editorPreview stands beside the form.
type editorPreview struct {
	// Live is false for one that reads the user's source, and so waits to be asked.
	Live    bool
	Content template.HTML
	Fault   string
}

// preview is nil for a kind that has none.
func (e *editing) preview(asked bool) *editorPreview {
	if previewers[e.kind] == nil {
		return nil
	}
	p := &editorPreview{Live: e.kind != wire.KindScan}
	isBlank := e.isNew() && e.r.Method == http.MethodGet
	if !asked && (isBlank || !p.Live) {
		return p
	}
	content, err := e.drawPreview()
	if err != nil {
		p.Fault = e.errorInWords(err)
		return p
	}
	p.Content = content
	return p
}

func (e *editing) drawPreview() (template.HTML, error) {
	document, err := e.document()
	if err != nil {
		return "", err
	}
	fields := fieldsOf[map[string]json.RawMessage](document)
	if fields == nil {
		return "", nil
	}
	for _, name := range append([]string{"kind"}, serversFields...) {
		delete(fields, name)
	}
	if !e.isNew() {
		fields["name"], _ = wire.Marshal(e.name()) // any text can be written
	}
	document, err = wire.Marshal(fields)
	if err != nil {
		return "", err
	}
	return previewers[e.kind](e.visit, document)
}
