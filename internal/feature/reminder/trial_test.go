package reminder

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestATrialShowsWhatIsThenSent(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		const members = `"via": "chat", "quiet_hours": "22:00-08:00", "steps": [{"before": "2d", "at": "09:00"},
			{"before": "6h", "title": "{{ data.shop }}: {{ time_left }}"}, {"overdue": "1d", "every": "1d", "times": 2, "via": "mail"}]`
		w.policy(members)
		w.Must(w.try(wire.KindContact, "boss", `"zone": "UTC", "language": "zh"`))
		given := forLin("r", "05 12:00")
		given.To, given.Data = wire.To("lin", "boss"), json.RawMessage(`{"shop": "Corner"}`)
		trial := wire.PolicyTrial{
			Document: json.RawMessage(`{"kind": "Policy", "name": "p", ` + members + `}`),
			DueAt:    given.DueAt, Title: given.Title, Data: given.Data,
		}
		tried, err := w.reminders.Try(t.Context(), "default", trial)
		w.Must(err)
		if len(tried.Steps) != 4 || len(tried.Messages) != 6 || tried.Messages[2].Title != "Corner: 4 hours" {
			t.Fatalf("the trial gave %+v", tried)
		}

		w.set(given)
		w.runTo("10 00:00")
		compared := 0
		for _, s := range w.sent {
			for i, m := range tried.Messages {
				if step := tried.Steps[i/2]; step.At.Equal(s.at) && step.Via == s.via && m.Language == s.Language {
					if compared++; m.Title != s.Title || strings.ReplaceAll(m.Body, m.Link, s.Link) != s.Body {
						t.Errorf("the trial showed %+v, and %q with %q was sent", m, s.Title, s.Body)
					}
				}
			}
		}
		if compared != len(tried.Messages) {
			t.Errorf("%d of the trial's messages were sent as planned, want all: %+v", compared, tried.Steps)
		}

		trial.Data, trial.DueAt = nil, ""
		tried, err = w.reminders.Try(t.Context(), "default", trial)
		if w.Must(err); !tried.DueAt.Equal(march("14 18:00")) || !strings.Contains(tried.Messages[2].Note, "the template failed") {
			t.Errorf("without data or a due time, the trial gave %+v", tried)
		}
		for document, field := range map[string]string{
			``: "document", `{"kind": "Scan", "steps": []}`: "document", `{"steps": [{"before": "soon"}]}`: "document.steps[0].before",
			`{"calendar": "lunar", "steps": [{"before": "1d"}]}`: "document.calendar",
		} {
			_, err := w.reminders.Try(t.Context(), "default", wire.PolicyTrial{Document: json.RawMessage(document)})
			if err == nil || !strings.HasPrefix(err.Error(), field+":") {
				t.Errorf("%s gave %v, want a fault in %s", document, err, field)
			}
		}
	})
}
