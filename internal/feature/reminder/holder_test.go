package reminder

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

func (w *world) expectNotTheirs(token string) {
	w.T.Helper()
	view, err := w.reminders.View(w.T.Context(), token)
	if err != errNotTheirs || view.Items != nil { //nolint:errorlint // it is returned as it is
		w.T.Fatalf("the link shows %+v; %v", view, err)
	}
	for _, verb := range []Verb{VerbRead, VerbOpen, VerbDone} {
		if err := w.reminders.Act(w.T.Context(), token, Action{Verb: verb}); err == nil || !strings.Contains(err.Error(), "no longer") {
			w.T.Fatalf("%s: %v", verb, err)
		}
	}
}

func (w *world) deleteLin(how wire.ContactDeletion) {
	w.T.Helper()
	w.clock.Step(time.Second)
	key := catalog.Key{Kind: wire.KindContact, Name: "lin"}
	w.Must(w.Catalog.DeleteAfter(w.T.Context(), w.Caller.Actor, key, 0, func(tx *store.Tx) error {
		_, err := w.reminders.RemoveContact(tx, w.Caller.Actor, "lin", how)
		return err
	}))
	w.clock.Step(time.Second)
}

func TestADeletedContactsLinkIsDead(t *testing.T) {
	for name, how := range map[string]wire.ContactDeletion{"handed over": {HandTo: "boss"}, "cancelled": {CancelReminders: true}} {
		t.Run(name, func(t *testing.T) {
			eachWorld(t, func(t *testing.T, w *world) {
				w.policy(`"via": "chat", "steps": [{"before": "4h"}, {"before": "10m"}]`)
				w.set(forLin("a", "01 05:00"))
				w.runTo("01 01:00")
				first := w.takeSent()[0]
				w.deleteLin(how)
				w.expectNotTheirs(first.token())

				w.Must(w.try(wire.KindContact, "lin", `"zone": "UTC"`))
				w.set(forLin("a", "01 05:00"))
				_, err := w.reminders.Reopen(t.Context(), w.Caller.Actor, "a")
				w.Must(err)
				w.runTo("01 04:55")
				w.expectNotTheirs(first.token())
				sent := w.takeSent()
				w.Must(w.reminders.Act(t.Context(), sent[len(sent)-1].token(), Action{Verb: VerbRead}))

				_, err = w.Tasks.Resend(t.Context(), task.Call{Caller: w.Caller, ID: w.get("a").Steps[0].Task})
				w.Must(err)
				w.settle()
				w.expectNotTheirs(first.token())
			})
		})
	}
}

func TestTheLinkOfADeletedContactWhoWasWrittenInPlaceIsDead(t *testing.T) {
	eachWorld(t, func(_ *testing.T, w *world) {
		w.Must(w.try(wire.KindContact, "lin", `"zone": "UTC", "addresses": {"email": "lin@example.com"}`))
		w.policy(`"via": "chat", "steps": [{"before": "4h"}]`)
		r := forLin("a", "01 03:00")
		contact := &wire.Contact{Zone: "UTC", Addresses: map[string]string{"email": "lin@example.com"}}
		r.To = []wire.Recipient{{Name: "Lin Wei", Contact: contact}}
		w.set(r)
		w.settle()
		w.deleteLin(wire.ContactDeletion{CancelReminders: true})
		w.expectNotTheirs(w.takeSent()[0].token())
	})
}
