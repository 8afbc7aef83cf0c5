package api

import (
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestCodesAreWithheldWithTheirWords(t *testing.T) {
	task := wire.Task{
		Reason:     "hush",
		ReasonCode: "hush",
		Attempts:   []wire.Attempt{{Detail: "hush", DetailCode: "hush", Output: "hush"}},
		Changes:    []wire.TaskChange{{Detail: "hush", DetailCode: "hush"}},
	}
	blankTask(&task)
	reminder := wire.Reminder{
		Title:        "hush",
		Steps:        []wire.ReminderStep{{Reason: "hush", ReasonCode: "hush"}},
		EarlierSteps: []wire.ReminderStep{{Reason: "hush", ReasonCode: "hush"}},
	}
	blankReminder(&reminder)
	for _, reply := range []any{task, reminder} {
		if encoded, err := wire.Marshal(reply); err != nil || strings.Contains(string(encoded), "hush") {
			t.Errorf("got %s, %v", encoded, err)
		}
	}
}
