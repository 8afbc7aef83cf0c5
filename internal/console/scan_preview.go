package console

import (
	"encoding/json"
	"html/template"
)

func previewScan(*visit, json.RawMessage) (template.HTML, error) { return "", nil }
