package console

import (
	"encoding/json"
	"html/template"
)

func previewPolicy(*visit, json.RawMessage) (template.HTML, error) { return "", nil }
