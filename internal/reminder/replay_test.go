package reminder

import (
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAReplaySendsAStepByOneChannel(t *testing.T) {
	// Each channel works, is stuck, or refuses, until the replay.
	for name, c := range map[string]struct {
		chat, mail, only string
		sent             []string
	}{
		"the first, if both were late":            {"stuck", "stuck", "", []string{"05 13:00 chat lin"}},
		"the late fallback of a dead one":         {"refuses", "stuck", "", []string{"05 13:00 mail lin"}},
		"the late first one of a dead fallback":   {"stuck", "refuses", "", []string{"05 13:00 chat lin"}},
		"the fallback of an unread one":           {"works", "stuck", "", []string{"05 13:00 mail lin"}},
		"the one that the filter picks":           {"stuck", "stuck", "mail", []string{"05 13:00 mail lin"}},
		"neither, if the fallback took its place": {"stuck", "works", "", nil},
		"neither, if the fallback made up for it": {"refuses", "works", "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.policy(withFallback)
				for via, fault := range map[string]string{"chat": c.chat, "mail": c.mail} {
					switch fault {
					case "stuck":
						w.Define(via, `"paused": true`)
					case "refuses":
						w.failing(via, wire.OutcomeRefused)
					}
				}
				w.set(forLin("a", "05 12:00"))
				w.runTo("05 13:00")
				w.takeSent()
				w.answerWith(nil)
				w.Define("chat", `"paused": false`)
				w.Define("mail", `"paused": false`)

				for _, dryRun := range []bool{true, false} {
					result, err := w.Tasks.Replay(t.Context(), w.Caller, wire.Bulk{Filter: wire.Filter{Policy: "p", Target: c.only}, DryRun: dryRun})
					if w.Must(err); result.Matched != len(c.sent) {
						t.Errorf("with dry_run %t, it matches %d", dryRun, result.Matched)
					}
				}
				w.settle()
				w.expectSent(c.sent...)
				if again := w.replay(); again != 0 {
					t.Errorf("a second replay matches %d", again)
				}
			})
		})
	}
}
