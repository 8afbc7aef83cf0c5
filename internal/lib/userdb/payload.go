package userdb

import (
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// ErrNoField marks a statement that binds what a task's payload does not have. No other attempt would do better.
var ErrNoField = i18n.Errorf("the payload has no field")

// TaskValues binds the fields of a task's payload, and :task_id and :now where it has none of that name.
// :id is the task's id only if there is no payload: beside {"orderId": 13} it is a slip, which would match no row.
// JSON has no times, so a text that is one in RFC 3339 is bound as one.
func TaskValues(taskID string, payload []byte, now time.Time) Values {
	fields := expr.FromJSON(payload)
	return func(name string) (any, error) {
		value, found := expr.Lookup(fields, name)
		switch {
		case !found && name == "task_id", len(payload) == 0 && name == "id":
			return taskID, nil
		case !found && name == "now":
			return now, nil
		case !found:
			return nil, noField(fields, name)
		}
		if text, ok := value.(string); ok {
			if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
				return t, nil
			}
		}
		return value, nil
	}
}

func noField(fields any, name string) error {
	near := expr.FieldsNear(fields, name)
	if name == "id" {
		return i18n.Errorf("%w %s for :%[2]s; bind the right field, or :task_id for the task's own id. It has: %s", ErrNoField, name, near)
	}
	return i18n.Errorf("%w %s for :%[2]s; give it that field, which may be null, or bind another. It has: %s", ErrNoField, name, near)
}
