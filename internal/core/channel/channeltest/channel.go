package channeltest

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// patience bounds every send. Only a failing test uses it up.
const patience = 30 * time.Second

// codeCrashed is the code of the detail that a sender's panic gives.
const codeCrashed i18n.Code = "delivery.sender_crashed"

// Link is the link in the messages which Reminder makes.
const Link = "https://duly.example.com/r/AbC_123?a=1&b=2"

// Channel describes a type of target to the suite.
type Channel struct {
	New func() target.Settings
	// Settings is a JSON object of the type's own settings. In it, $HOST and $PORT stand for the fake's.
	Settings string
	// Secrets are the keys in Settings, and any that come of them. No outcome may hold one, nor the target as it is shown.
	Secrets []string
	Fake    Fake
	// AddressKind is what the channel looks for among a contact's addresses, and Address is a good one.
	AddressKind, Address string
	// Group says that a message needs no address.
	Group bool
	// Templated says that the vendor takes no free text, and so no link.
	Templated bool
	// NoThrottle says that the vendor cannot ask for a pause, other than by failing.
	NoThrottle bool
}

// Session is a target of one channel, connected as the server would connect it, and its fake.
type Session struct {
	*Script
	Connection *target.Connection
	// Document is the target as it is saved.
	Document []byte

	t       *testing.T
	channel Channel
	policy  *target.Policy
}

// Kind knows this channel alone, as the type "channel".
func (c Channel) Kind() target.Kind {
	return target.Kind{
		Types: map[string]func() target.Settings{"channel": c.New},
		Contacts: func(_ context.Context, _, name string) (*wire.Contact, error) {
			if name != "a-contact" {
				return nil, nil
			}
			return &wire.Contact{Addresses: c.Reminder().Addresses}, nil
		},
	}
}

// Start serves the fake and connects to it, until the test ends.
func (c Channel) Start(t *testing.T) *Session {
	t.Helper()
	script := new(Script)
	return c.connect(t, script, c.Fake.Serve(t, script))
}

func (c Channel) connect(t *testing.T, script *Script, address string) *Session {
	t.Helper()
	host, port, _ := strings.Cut(address, ":")
	settings := strings.NewReplacer("$HOST", host, "$PORT", port).Replace(c.Settings)
	document, _, err := c.Kind().Check(wire.DefaultNamespace, []byte(strings.Replace(settings, "{", `{"type":"channel",`, 1)), nil)
	must(t, err)
	definition := &catalog.Definition{Namespace: wire.DefaultNamespace, Document: document}
	connection, err := c.Kind().Connect(&target.Target{Definition: definition})
	must(t, err)
	t.Cleanup(connection.Close)
	typed := c.New()
	must(t, json.Unmarshal([]byte(settings), typed))
	policy := &target.Policy{Vendor: new(typed.(target.Channel).Vendor())}
	return &Session{Script: script, Connection: connection, Document: document, t: t, channel: c, policy: policy}
}

// Reminder returns a message for a contact who has the channel's address.
func (c Channel) Reminder() wire.Message {
	return wire.Message{
		Reminder: "contract-7", To: "lin", Title: "Contract ends", Body: "Renew it by Friday.", Link: Link,
		About: "Contract ends", Due: "Friday 09:00 UTC", TimeLeft: "3 days", Language: "en",
		Addresses: map[string]string{c.AddressKind: c.Address},
	}
}

// Delivery returns the first attempt at a message, under a new id.
func Delivery(message wire.Message) target.Delivery {
	return target.Delivery{
		ID: uuid.NewString(), Namespace: wire.DefaultNamespace, TaskID: "task-1", Attempt: 1, Payload: channel.Encode(message),
		DueAt: wire.Time{Time: time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)},
	}
}

// Send makes an attempt. The test fails if it has another outcome, shows a secret, or sends a message that the fake finds faults in.
func (s *Session) Send(d target.Delivery, want wire.Outcome) target.Outcome {
	s.t.Helper()
	outcome := s.send(s.t.Context(), d)
	if outcome.Kind != want {
		s.t.Fatalf("got %s (%s), want %s", outcome.Kind, outcome.Detail, want)
	}
	return outcome
}

// SendWhole sends each part that a message needs, and returns what the vendor received.
func (s *Session) SendWhole(message wire.Message) []Received {
	s.t.Helper()
	before := len(s.Received())
	for _, part := range s.policy.Split(channel.Encode(message)) {
		d := Delivery(message)
		d.Payload = part
		s.Send(d, wire.OutcomeAccepted)
	}
	return s.Received()[before:]
}

func (s *Session) send(ctx context.Context, d target.Delivery) target.Outcome {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	before := len(s.Received())
	outcome := s.Connection.Send(ctx, d)
	if outcome.Detail.IsZero() || outcome.Detail.Code() == codeCrashed {
		s.t.Errorf("the outcome %s has the detail %q", outcome.Kind, outcome.Detail)
	}
	s.checkHidden(outcome.Detail.String() + outcome.Detail.Stored() + outcome.Output + string(outcome.Result))
	for _, message := range s.Received()[before:] {
		if len(message.Faults) > 0 {
			s.t.Errorf("the vendor finds fault with the message: %q", message.Faults)
		}
	}
	return outcome
}

// Last returns the newest message that the fake has received.
func (s *Session) Last() Received {
	s.t.Helper()
	received := s.Received()
	if len(received) == 0 {
		s.t.Fatal("the vendor received nothing")
	}
	return received[len(received)-1]
}

func (s *Session) checkHidden(text string) {
	s.t.Helper()
	for _, secret := range s.channel.Secrets {
		if strings.Contains(text, secret) {
			s.t.Errorf("the secret %s shows in %s", secret, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
