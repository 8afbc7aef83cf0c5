package reminder

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Reserved keeps editors from running SQL of their own on a source. It is part of catalog.Reserver.
func (PolicyKind) Reserved(before, after []byte) i18n.Text {
	if guard := queryGuard(after); guard != nil && !bytes.Equal(guard, queryGuard(before)) {
		return i18n.Say("add or change a guard that has a query")
	}
	return i18n.Text{}
}

// queryGuard returns a checked policy's guard if that has a query, or else nil.
func queryGuard(document []byte) jsontext.Value {
	var policy struct {
		Guard jsontext.Value `json:"guard"`
	}
	if err := json.Unmarshal(document, &policy); err != nil {
		return nil
	}
	var guard struct {
		Query string `json:"query"`
	}
	if err := json.Unmarshal(policy.Guard, &guard); err != nil || guard.Query == "" {
		return nil
	}
	return policy.Guard
}
