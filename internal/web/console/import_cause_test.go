package console

import (
	"fmt"
	"testing"

	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

func TestARowsCausesAreSplitByFieldInEitherLanguage(t *testing.T) {
	for cause, want := range map[string]string{
		"due_at: it is empty. to[0]: it is unknown": "due_at=it is empty;to[0]=it is unknown;",
		"due_at：为空。to[0]：未知：lin":                    "due_at=为空;to[0]=未知：lin;",
		"该行的列数过多":                                   "=该行的列数过多;",
	} {
		got := ""
		for _, part := range explain(&sheet.BadRow{Cause: cause}).Causes {
			got += fmt.Sprintf("%s=%s;", part.Field, part.Message)
		}
		if got != want {
			t.Errorf("%q is split as %q", cause, got)
		}
	}
}
