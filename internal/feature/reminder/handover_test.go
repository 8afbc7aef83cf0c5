package reminder

import (
	"fmt"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// releasedContactKind deletes a contact whatever reminders they have, as release 1.0.0 did.
type releasedContactKind struct{ ContactKind }

func (releasedContactKind) Applied(*store.Tx, *catalog.Definition, *catalog.Definition) error {
	return nil
}

func (w *world) abandon(contact string) {
	w.T.Helper()
	released := catalog.New(w.DB, map[wire.Kind]catalog.Kind{wire.KindContact: releasedContactKind{}})
	w.Must(released.Delete(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindContact, Name: contact}, 0))
}

func (w *world) deleteContact(name string, wanted wire.ContactDeletion) error {
	release := func(tx *store.Tx) error {
		_, err := w.reminders.RemoveContact(tx, w.Caller.Actor, name, wanted)
		return err
	}
	return w.Catalog.DeleteAfter(w.T.Context(), w.Caller.Actor, catalog.Key{Kind: wire.KindContact, Name: name}, 0, release)
}

func (w *world) setFor(id, to, escalateTo string) wire.Reminder {
	w.T.Helper()
	r := forLin(id, "05 12:00")
	r.To, r.EscalateTo = wire.To(to), wire.To(escalateTo)
	return w.set(r)
}

// expectPeople compares a reminder's state, and then the IDs in its two lists.
func (w *world) expectPeople(id, want string) {
	w.T.Helper()
	r := w.get(id)
	var lists [2][]string
	for i, list := range [][]wire.Recipient{r.To, r.EscalateTo} {
		for _, to := range list {
			lists[i] = append(lists[i], recipient(to).id())
		}
	}
	if got := fmt.Sprint(r.State, " ", lists[0], lists[1]); got != want {
		w.T.Fatalf("%s is %q, want %q", id, got, want)
	}
}

const threeDays = `"via": "chat", "steps": [{"before": "3d"}, {"before": "1d"}, {"overdue": "1h", "escalate": true}]`

func TestAContactWithOpenRemindersIsNotDeleted(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeDays)
		w.setFor("a", "lin", "")
		w.setFor("b", "boss", "lin")
		w.setFor("namesake", "lin <other@example.com>", "")
		w.setFor("finished", "lin", "")
		w.finish("finished", wire.ReminderDone)
		expectProblem(t, w.deleteContact("lin", wire.ContactDeletion{}), 409, "open reminders, 2 in all")
		for words, wanted := range map[string]wire.ContactDeletion{
			"give one of the two":                            {HandTo: "boss", CancelReminders: true},
			`there is no contact "nobody"`:                   {HandTo: "nobody"},
			"who is being deleted":                           {HandTo: "LIN"},
			"must be one person":                             {HandTo: "boss, wu@example.com"},
			`reminder "b".escalate_to[0]: is another person`: {HandTo: "boss <b@example.com>"},
		} {
			expectProblem(t, w.deleteContact("lin", wanted), 422, words)
		}
		w.expectPeople("a", "open [lin] []")
	})
}

func TestAHandoverTellsOnlyTheHeirAndOutlastsTheOldName(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeDays)
		w.Must(w.try(wire.KindContact, "wu", `"zone": "UTC"`))
		w.setFor("a", "lin", "boss")
		w.setFor("b", "lin, wu", "")
		w.runTo("05 00:00")
		w.takeSent()
		w.policy(`"via": "mail", "steps": [{"before": "2h"}]`) // the reminders have not been planned by this

		w.Must(w.deleteContact("lin", wire.ContactDeletion{HandTo: "wu"}))
		w.expectPeople("a", "open [wu] [boss]")
		w.expectPeople("b", "open [wu] []")
		w.runTo("05 01:00")
		w.expectSent("05 00:00 chat wu") // of a, since wu has been told of b

		w.Must(w.deleteContact("wu", wire.ContactDeletion{HandTo: "Ada <ada@example.com>"}))
		handed := w.get("a")
		w.runTo("05 02:00")
		if again := w.setFor("a", "Lin", "boss"); !again.UpdatedAt.Equal(handed.UpdatedAt.Time) {
			t.Fatalf("the old request changed it: %+v", again)
		}
		w.runTo("06 00:00")
		w.expectSent("05 01:00 chat Ada", "05 01:00 chat Ada", "05 13:00 chat Ada", "05 13:00 chat Ada", "05 13:00 chat boss")

		w.set(forLin("a", "09 12:00"))
		w.expectPeople("a", "open [Ada <ada@example.com>] []")
		_, _, err := w.reminders.Set(t.Context(), w.Caller.Actor, "new", forLin("new", "09 12:00"), false)
		expectProblem(t, err, 422, `there is no contact "lin"`)
	})
}

func TestAStepThatWasWaitingGoesToTheHeir(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Define("chat", `"retry": {"backoff": "1h", "max_backoff": "1h"}`)
		w.policy(threeDays)
		w.setFor("a", "lin", "")
		w.failing("chat", wire.OutcomeFailed)
		w.runTo("02 12:10")
		w.expectSent("02 12:00 chat lin")
		w.answerWith(nil)
		w.Must(w.deleteContact("lin", wire.ContactDeletion{HandTo: "boss"}))
		w.runTo("05 00:00")
		w.expectSent("02 12:10 chat boss", "04 12:00 chat boss")
	})
}

func TestCancellingSparesTheOtherRecipients(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(threeDays)
		w.Must(w.try(wire.KindContact, "gone", `"zone": "UTC"`))
		w.setFor("alone", "lin", "")
		w.setFor("shared", "lin, boss", "gone")
		w.setFor("escalated", "lin", "boss")
		w.runTo("03 00:00")
		w.takeSent()
		w.abandon("gone")
		w.Must(w.deleteContact("lin", wire.ContactDeletion{CancelReminders: true}))
		w.expectPeople("alone", "cancelled [lin] []")
		w.expectPeople("shared", "open [boss] [gone]")
		w.expectPeople("escalated", "open [boss] []")
		w.setFor("escalated", "lin", "boss")
		w.runTo("05 00:00")
		w.expectSent("04 12:00 chat boss", "04 12:00 chat boss")
	})
}

func TestANewOwnerIsToldOnceTheLastStepHasGone(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.policy(`"via": "chat", "steps": [{"before": "7d"}]`)
		for _, id := range []string{"handed", "put", "scanned"} {
			w.setFor(id, "lin", "")
		}
		w.runTo("02 00:00")
		w.takeSent()
		w.setFor("put", "put@example.com", "")
		setRequest := &SetRequest{NewReminder: forLin("scanned", "05 12:00"), FromScan: true}
		setRequest.To = wire.To("scan@example.com")
		w.Must(w.DB.Write(w.T.Context(), func(tx *store.Tx) error {
			j, err := w.Tasks.Begin(tx)
			if err != nil {
				return err
			}
			return w.reminders.SetAll(j, w.Caller.Actor, []*SetRequest{setRequest})
		}))
		w.Must(w.deleteContact("lin", wire.ContactDeletion{HandTo: "boss"}))
		w.runTo("06 00:00")
		w.expectSent("02 00:00 chat boss", "02 00:00 chat put@example.com", "02 00:00 chat scan@example.com")
	})
}

func TestAPersonWithAContactsAddressIsHandedOver(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeDays)
		w.Must(w.try(wire.KindContact, "赵磊", `"addresses": {"email": "z_l@example.com", "phone": "+8613800138000"}`))
		written := map[string]string{
			"named": "赵磊", "mail": "赵磊 <Z_L@example.com>", "bare": "z_l@example.com",
			"phone": `{"name": "Lei", "addresses": {"phone": "138 0013 8000"}}`,
		}
		for id, to := range written {
			w.setFor(id, to, "")
		}
		w.setFor("namesake", "赵磊 <other@example.com>", "")
		w.setFor("both", "赵磊 <z_l@example.com>, lin <lin@example.com>", "")
		expectProblem(t, w.deleteContact("赵磊", wire.ContactDeletion{}), 409, "open reminders, 5 in all")
		expectProblem(t, w.deleteContact("赵磊", wire.ContactDeletion{HandTo: "z_l@example.com"}), 422, "who is being deleted")
		w.Must(w.deleteContact("赵磊", wire.ContactDeletion{HandTo: "lin"}))
		w.expectPeople("namesake", "open [赵磊 <other@example.com>] []")
		w.expectPeople("both", "open [lin <lin@example.com>] []")
		for id, to := range written {
			w.expectPeople(id, "open [lin] []")
			w.setFor(id, to, "")
			w.expectPeople(id, "open [lin] []")
		}
		w.setFor("mail", "赵磊 <other@example.com>", "")
		w.expectPeople("mail", "open [赵磊 <other@example.com>] []")

		w.Must(w.deleteContact("lin", wire.ContactDeletion{CancelReminders: true}))
		w.expectPeople("both", "cancelled [lin <lin@example.com>] []")
	})
}

func TestAStepSaysThatItWentToAnEarlierAddress(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.policy(threeDays)
		w.setFor("a", "张伟 <zw2@example.com>", "")
		w.setFor("b", "lin", "")
		w.runTo("03 00:00")
		w.Must(w.try(wire.KindContact, "lin", `"zone": "UTC", "addresses": {"email": "new@example.com"}`))
		for _, change := range []struct{ to, until, want string }{
			{"张伟 <zw1@example.com>", "05 00:00", "zw2@example.com||"},
			{"张伟 <zw2@example.com>", "05 01:00", "|zw1@example.com|"},
		} {
			w.setFor("a", change.to, "")
			w.runTo(change.until)
			steps := w.get("a").Steps
			if got := steps[0].SentTo + "|" + steps[1].SentTo + "|" + steps[2].SentTo; got != change.want {
				t.Errorf("for %s the steps went to %q, want %q", change.to, got, change.want)
			}
		}
		if steps := w.get("b").Steps; steps[0].SentTo != "lin@example.com" || steps[1].SentTo != "" {
			t.Errorf("the contact's steps are %+v", steps)
		}
	})
}

func TestADeletionCountsRemindersAndWhatGoesOutAtOnce(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.steps(`{"before": "2d"}`)
		w.set(forLin("soon", "05 12:00"))
		w.set(forLin("far", "20 12:00"))
		w.runTo("04 12:00")
		w.takeSent()
		expect := func(name string, wanted wire.ContactDeletion, want wire.ReleasedReminders) {
			var got wire.ReleasedReminders
			w.Must(w.DB.Write(t.Context(), func(tx *store.Tx) (err error) {
				got, err = w.reminders.RemoveContact(tx, w.Caller.Actor, name, wanted)
				return err
			}))
			if w.settle(); got != want || len(w.takeSent()) != want.AtOnce {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
		expect("lin", wire.ContactDeletion{HandTo: "boss"}, wire.ReleasedReminders{Changed: 2, AtOnce: 1})
		expect("boss", wire.ContactDeletion{CancelReminders: true}, wire.ReleasedReminders{Cancelled: 2})
	})
}
