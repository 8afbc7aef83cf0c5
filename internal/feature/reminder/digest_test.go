package reminder

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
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
		all := len(batch.Reminders)
		if len(messages) != people+2 || len(ids) != all || len(slices.Compact(ids)) != all || w.Ledger().Delivered != int64(all) {
			t.Fatal(len(messages), len(ids), w.Ledger())
		}
	})
}

func TestOneItemsFailingGuardHoldsNoOtherBack(t *testing.T) {
	for _, poison := range []string{"a", "b"} {
		t.Run(poison, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.Define("chat", `"retry": {"attempts": 2}`)
				w.policy(digests + w.guard(func(id string) string { return strings.Repeat("true", strings.Compare(id, poison)&1) }))
				w.setEach("05 12:00", "05 12:00", "05 12:00")
				w.runTo("05 09:00")
				w.expectSteps(poison, "05 08:00 chat dead")
				w.expectDigests(strings.Replace("08:05 chat a+b+c", poison+"+", "", 1))
			})
		})
	}
}

func TestADigestThatMayHaveArrivedIsNeverSentBlindly(t *testing.T) {
	for name, end := range map[string]func(w *world, leader string){
		"it expires": func(w *world, _ string) { w.jumpTo("06 00:00") },
		"its task is cancelled": func(w *world, leader string) {
			_, err := w.Tasks.Cancel(w.T.Context(), w.Call(leader))
			w.Must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(_ *testing.T, w *world) {
				w.policy(digests)
				w.setEach("05 12:00", "05 12:00")
				w.failing("chat", wire.OutcomeUnknown)
				w.runTo("05 08:05")
				end(w, w.get("a").Steps[0].Task)
				w.replay()
				w.expectSteps("b", "05 08:00 chat unconfirmed")
				w.expectDigests("08:05 chat a+b")
			})
		})
	}
}

func TestResolvingADigestResolvesItsMembers(t *testing.T) {
	for verdict, again := range map[wire.Verdict][]string{wire.AsDelivered: nil, wire.AsRetry: {"09:00 chat a", "09:00 chat b+c"}} {
		t.Run(string(verdict), func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.Define("chat", `"idempotent": false`)
				w.policy(digests)
				w.setEach("05 12:00", "05 12:00", "05 12:00")
				w.failing("chat", wire.OutcomeUnknown)
				w.runTo("05 09:00")
				w.expectDigests("08:05 chat a+b+c")
				w.answerWith(nil)
				_, err := w.Tasks.Resolve(t.Context(), w.Call(w.get("a").Steps[0].Task), verdict)
				w.Must(err)
				w.settle()
				w.expectDigests(again...)
				w.expectFunnel("3 3 0 0 0 0")
			})
		})
	}
}

func TestAClaimNeverWaitsForAChange(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		if !w.DB.Shared() {
			t.Skip("SQLite has one writer")
		}
		w.policy(digests)
		w.setEach("05 12:00", "05 12:00", "05 12:01", "05 12:02")
		ids := []string{w.get("a").Steps[0].Task, w.get("c").Steps[0].Task}
		arrived := make(chan struct{}, 4)
		w.answerWith(func(sent) wire.Outcome {
			arrived <- struct{}{}
			return wire.OutcomeAccepted
		})
		w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) error {
			tx.Exec(`SELECT 1 FROM tasks WHERE namespace = 'default' AND id {in $1} {for update}`, ids)
			w.Must(tx.Flush())
			w.clock.Step(march("05 08:05").Sub(w.now()))
			w.Must(w.nodes[0].Refresh(t.Context()))
			select {
			case <-arrived:
			case <-time.After(time.Minute):
				t.Error("nothing was sent while the tasks were locked")
			}
			return nil
		}))
		w.runTo("05 09:00")
		if sent := w.takeSent(); !slices.Equal(sent[0].reminders(), []string{"b", "d"}) || w.Ledger().Delivered != 4 {
			t.Fatal(sent, w.Ledger())
		}
	})
}

func TestReadingOneItemLeavesTheDigestUnread(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(`"digest": {"window": "5m"}, "fallback": {"via": "mail", "unread_for": "30m"}, "steps": [{"before": "4h"}]`)
		w.setEach("05 12:00", "05 12:00")
		w.runTo("05 08:10")
		_, err := w.reminders.Read(t.Context(), w.Caller.Actor, "a", wire.ReminderReading{Contact: "lin"})
		w.Must(err)
		w.Must(w.reminders.ReadInbox(t.Context(), w.Caller.Actor, "lin", wire.InboxReading{}))
		w.runTo("06 00:00")
		w.expectFunnel("2 2 2 0 0 0")
	})
}
