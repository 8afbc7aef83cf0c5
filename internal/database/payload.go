package database

import (
	"fmt"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/expr"
)

// TaskValues binds the fields of a task's payload, and :id and :now where it has none of that name.
// JSON has no times, so a text that is one in RFC 3339 is bound as one.
func TaskValues(taskID string, payload []byte, now time.Time) Values {
	fields := expr.FromJSON(payload)
	return func(name string) (any, error) {
		value, found := Lookup(fields, name)
		switch {
		case !found && name == "id":
			return taskID, nil
		case !found && name == "now":
			return now, nil
		case !found:
			return nil, fmt.Errorf("the payload has no field %s for :%[1]s; give it one, which may be null", name)
		}
		if text, ok := value.(string); ok {
			if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
				return t, nil
			}
		}
		return value, nil
	}
}

// Lookup follows a name such as data.order through nested objects.
func Lookup(value any, name string) (_ any, found bool) {
	for part := range strings.SplitSeq(name, ".") {
		object, _ := value.(map[string]any)
		if value, found = object[part]; !found {
			return nil, false
		}
	}
	return value, true
}
