package inbox

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// The channels' suite needs a vendor on a socket. These tests make those of its points that hold for a table.

type fixture struct {
	*Box
	t     *testing.T
	clock *storetest.Clock
}

func eachBox(t *testing.T, test func(*testing.T, fixture)) {
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		clock := new(storetest.Clock)
		test(t, fixture{NewBox(storetest.Open(t, kind(t), clock)), t, clock})
	})
}

func reminder() wire.Message {
	return wire.Message{Reminder: "contract-7", To: "lin", Title: "Contract ends", Body: "Renew it by Friday.", Link: channeltest.Link}
}

func (f fixture) send(d target.Delivery, want wire.Outcome) target.Outcome {
	f.t.Helper()
	outcome := (&Settings{f.Box}).Send(f.t.Context(), d)
	if outcome.Kind != want || outcome.Detail.IsZero() {
		f.t.Fatalf("got %s (%s), want %s", outcome.Kind, outcome.Detail, want)
	}
	return outcome
}

// expect returns lin's messages, of which there must be so many.
func (f fixture) expect(count int) []wire.InboxMessage {
	f.t.Helper()
	list, err := f.List(f.t.Context(), wire.DefaultNamespace, "lin", wire.InboxQuery{}, wire.Page{})
	if err != nil || len(list.Items) != count {
		f.t.Fatalf("got %d messages and %v, want %d", len(list.Items), err, count)
	}
	return list.Items
}

func TestAMessageIsKeptAsItWasWritten(t *testing.T) {
	eachBox(t, func(t *testing.T, f fixture) {
		m := reminder()
		m.Title, m.Body = channeltest.Hostile+"\x00", channeltest.Hostile
		d := channeltest.Delivery(m)
		f.send(d, wire.OutcomeAccepted)
		got := f.expect(1)[0]
		if got.ID != d.ID || got.Reminder != m.Reminder || got.Title != m.Title || got.Body != m.Body || got.Link != m.Link {
			t.Errorf("got %+v", got)
		}
	})
}

func TestARepeatIsKeptOnce(t *testing.T) {
	eachBox(t, func(_ *testing.T, f fixture) {
		d := channeltest.Delivery(reminder())
		f.send(d, wire.OutcomeAccepted)
		f.send(d, wire.OutcomeAccepted)
		f.expect(1)
		f.send(channeltest.Delivery(reminder()), wire.OutcomeAccepted)
		f.expect(2)
	})
}

func TestAPlainTaskNeedsNoContact(t *testing.T) {
	eachBox(t, func(t *testing.T, f fixture) {
		d := channeltest.Delivery(wire.Message{To: "lin", Title: "Backup done"})
		d.Contact = func(context.Context, string) (*wire.Contact, error) {
			t.Error("the contact was looked up")
			return nil, nil
		}
		f.send(d, wire.OutcomeAccepted)
		f.expect(1)
	})
}

func TestALongMessageIsKeptWholeInParts(t *testing.T) {
	eachBox(t, func(t *testing.T, f fixture) {
		m := reminder()
		m.Body = strings.Repeat("合同🎉", 8000)
		for _, part := range new(Settings).Vendor().Splitter.Split(channeltest.Delivery(m).Payload) {
			d := channeltest.Delivery(m)
			d.Payload = part
			f.send(d, wire.OutcomeAccepted)
		}
		got := f.expect(2)
		if got[1].Body+got[0].Body != m.Body || len(got[1].Body) > maxTextBytes {
			t.Errorf("the parts have %d and %d of %d bytes", len(got[1].Body), len(got[0].Body), len(m.Body))
		}
		if got[0].Title != "Contract ends (2/2)" || got[0].Link != m.Link {
			t.Errorf("the last has the title %q and the link %q", got[0].Title, got[0].Link)
		}
	})
}

func TestWhatIsNoMessageForAnyoneIsRefused(t *testing.T) {
	eachBox(t, func(t *testing.T, f fixture) {
		for _, payload := range []string{
			"", `[]`, `{"to": "lin"}`, `{"to": "lin", "title": 7}`, `{"to": "lin", "title": "a", "url": "javascript:alert(1)"}`,
			`{"title": "a"}`, `{"title": "a", "to": "` + strings.Repeat("x", wire.MaxIDBytes+1) + `"}`, `{"title": "a", "to": "lin\u0000"}`,
		} {
			d := channeltest.Delivery(reminder())
			d.Payload = []byte(payload)
			if !f.send(d, wire.OutcomeRefused).TaskOnly {
				t.Errorf("the payload %s counts against the target", payload)
			}
		}
		f.expect(0)
	})
}

func TestOnlyOldMessagesArePruned(t *testing.T) {
	eachBox(t, func(t *testing.T, f fixture) {
		f.send(channeltest.Delivery(reminder()), wire.OutcomeAccepted)
		f.clock.Step(2 * time.Hour)
		recent := channeltest.Delivery(reminder())
		f.send(recent, wire.OutcomeAccepted)
		if more, err := f.Prune(t.Context(), time.Hour); more || err != nil {
			t.Fatal(more, err)
		}
		if got := f.expect(1)[0].ID; got != recent.ID {
			t.Errorf("%s is left", got)
		}
	})
}
