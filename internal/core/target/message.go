package target

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// Header is one fact that a broker's message carries beside the payload.
type Header struct{ Name, Value string }

// Headers are the same for every broker.
func (d Delivery) Headers() []Header {
	headers := []Header{
		{"duly-delivery-id", d.ID},
		{"duly-task-id", d.TaskID},
		{"duly-due-at", d.DueAt.String()},
		{"duly-attempt", strconv.Itoa(d.Attempt)},
	}
	if run := d.Run; run != nil {
		headers = append(headers,
			Header{"duly-schedule", run.Schedule},
			Header{"duly-planned-at", run.PlannedAt.String()},
			Header{"duly-business-date", run.BusinessDate},
			Header{"duly-shard", fmt.Sprintf("%d/%d", run.Shard, run.Shards)})
	}
	if d.Traceparent != "" {
		headers = append(headers, Header{"traceparent", d.Traceparent})
	}
	return headers
}

// Template is a setting whose text depends on the task.
type Template struct {
	field, source string
	compiled      *expr.Template // nil for plain text, which spares reading the payload
}

// NewTemplate checks the setting named field.
func NewTemplate(field, source string) (Template, error) {
	t := Template{field: field, source: source}
	if !strings.Contains(source, "{{") {
		return t, nil
	}
	compiled, err := expr.CompileTemplate(source, Variables())
	if err != nil {
		return t, problem.Field(field, "%s", err)
	}
	t.compiled = compiled
	return t, nil
}

// Render gives the text for one delivery.
func (t Template) Render(d Delivery) (string, error) {
	if t.compiled == nil {
		return t.source, nil
	}
	text, err := t.compiled.Text(d.Vars(time.Now()))
	if err != nil {
		return "", i18n.Errorf("%s cannot be made for this task: %w", t.field, err)
	}
	return text, nil
}
