package console

import (
	"encoding/json"
	"html/template"
)

func previewSchedule(*visit, json.RawMessage) (template.HTML, error) { return "", nil }
