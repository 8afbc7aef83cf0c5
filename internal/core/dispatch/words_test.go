package dispatch

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestAReasonHasItsCodeAndIsWordedForItsReader(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		var log bytes.Buffer
		w.d.Log = slog.New(slog.NewTextHandler(&log, nil))
		w.Define("t", `"retry": {"attempts": 1}`)
		w.always(wire.OutcomeFailed)
		w.AddMany("t", "a", 1)
		w.after(0)
		for language, want := range map[i18n.Language]string{
			i18n.English: "out of attempts after 1: as told",
			i18n.Chinese: "尝试 1 次后仍未成功：as told",
		} {
			got, err := w.Tasks.Get(i18n.WithReader(t.Context(), language), wire.DefaultNamespace, "a0")
			w.Must(err)
			if got.Reason != want || got.ReasonCode != "task.out_of_attempts" {
				t.Errorf("got %q with the code %q, want %q", got.Reason, got.ReasonCode, want)
			}
		}
		if !strings.Contains(log.String(), `reason="out of attempts after 1: as told"`) {
			t.Errorf("the log does not give the reason in English: %s", &log)
		}
	})
}

func TestARepeatedFailureIsKnownInAnyLanguage(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.acceptOne()
		ctx := i18n.WithReader(t.Context(), i18n.Chinese)
		for range 2 {
			_, err := w.d.Complete(ctx, w.Call("a0"), wire.Completion{OK: new(false)})
			w.Must(err)
			w.after(time.Minute)
		}
		w.Expect("a0", wire.Running)
	})
}
