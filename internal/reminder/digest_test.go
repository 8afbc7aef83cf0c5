package reminder

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

const digests = `"via": "chat", "digest": {"window": "5m"}, "steps": [{"before": "4h"}]`

// expectDigests compares the reminders in each message sent since the last call, as "08:05 chat a+b".
func (w *world) expectDigests(want ...string) []sent {
	w.T.Helper()
	messages := w.takeSent()
	got := make([]string, len(messages))
	for i, s := range messages {
		got[i] = s.at.Format("15:04 ") + s.via + " " + strings.Join(s.reminders(), "+")
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		w.T.Fatalf("sent %q, want %q", got, want)
	}
	return messages
}

func (s sent) reminders() (ids []string) {
	for _, item := range s.Items {
		ids = append(ids, item.Reminder)
	}
	if ids == nil {
		return []string{s.Reminder}
	}
	return ids
}

func (w *world) setEach(dues ...string) {
	for i, due := range dues {
		w.set(forLin(string(rune('a'+i)), due))
	}
}

func TestADigestTakesOnePersonsRemindersWithinItsWindow(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(digests + `, "fallback": {"via": "mail", "unread_for": "30m"}`)
		w.setEach("05 12:00", "05 12:00", "05 12:04", "05 12:06")
		namesake := forLin("z", "05 12:00")
		namesake.To[0].Contact = &wire.Contact{}
		w.set(namesake)
		w.runTo("05 08:10")
		for _, s := range w.expectDigests("08:05 chat a+b+c", "08:05 chat z") {
			if len(s.Items) > 0 && strings.Count(s.Title+s.Body, "Renew b") != 1 {
				t.Fatal(s.Body)
			}
		}
		w.runTo("05 08:20")
		last := w.expectDigests("08:11 chat d")[0]
		w.Must(w.reminders.Act(t.Context(), last.token(), Action{Verb: VerbRead}))
		w.finish("a", wire.ReminderDone)
		w.runTo("05 09:00")
		for _, s := range w.expectDigests("08:35 mail b+c", "08:35 mail z") {
			view, err := w.reminders.View(t.Context(), s.token())
			if w.Must(err); len(view.Items) != len(s.reminders()) {
				t.Fatal(view)
			}
			w.Must(w.reminders.Act(t.Context(), s.token(), Action{Verb: VerbRead}))
		}
		w.expectSteps("c", "05 08:04 chat delivered", "05 08:35 mail delivered")
		w.expectFunnel("5 5 4 0 1 3")
	})
}

func TestADigestOutlivesTheReminderThatCarriesIt(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("chat", `"retry": {"backoff": "10m", "max_backoff": "10m"}`)
		w.policy(digests + w.guard(func(id string) string { return fmt.Sprint(id != "a" && id != "d") }))
		w.setEach("05 12:00", "05 12:00", "05 12:01", "05 12:02", "05 12:03", "05 12:04")
		w.failing("chat", wire.OutcomeFailed)
		w.runTo("05 08:06")
		w.expectDigests("08:05 chat b+c+e+f")
		w.answerWith(nil)
		w.finish("e", wire.ReminderDone)
		w.finish("b", wire.ReminderDone)
		w.runTo("06 00:00")
		w.expectDigests("08:06 chat c+f")
		w.expectSteps("d", "05 08:02 chat skipped")
		w.expectFunnel("2 2 0 0 0 0")
	})
}

func TestADigestFailsAndIsReplayedAsOne(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(digests)
		w.setEach("05 12:00", "05 12:01", "05 12:02")
		w.failing("chat", wire.OutcomeRefused)
		w.runTo("05 09:00")
		w.expectSteps("b", "05 08:01 chat dead")
		w.answerWith(nil)
		if replayed := w.replay(); replayed != 3 {
			t.Fatal(replayed)
		}
		w.expectDigests("08:05 chat a+b+c", "09:00 chat a+b+c")
		w.expectFunnel("3 3 0 0 0 0")
	})
}

func TestEachItemIsInOneDigestAcrossNodes(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		if w.DB.Shared() {
			w.addNode()
		}
		w.policy(digests)
		const people, each = 20, 15
		var batch wire.ReminderBatch
		for i := range people*each + maxDigestItems + 1 {
			r := forLin(fmt.Sprint(i), fmt.Sprintf("05 12:0%d", i%3))
			if i < people*each {
				r.To = []wire.Recipient{{Name: fmt.Sprint("p", i%people), Contact: new(wire.Contact)}}
			}
			batch.Reminders = append(batch.Reminders, r)
		}
		_, err := w.reminders.SetBatch(t.Context(), w.Caller.Actor, batch)
		w.Must(err)
		w.runTo("06 00:00")
		messages := w.takeSent()
		var ids []string
		for _, s := range messages {
			ids = append(ids, s.reminders()...)
		}
		slices.Sort(ids)
		if all := len(batch.Reminders); len(messages) != people+2 || len(ids) != all || len(slices.Compact(ids)) != all || w.Ledger().Delivered != int64(all) {
			t.Fatal(len(messages), len(ids), w.Ledger())
		}
	})
}
