package channeltest

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/wire"
)

// Hostile is text that tries to become a mention, markup or a header.
const Hostile = "Pay\r\nBcc: eve@example.com\r\n.\r\n@all <!channel> <@all> <@U0EVE> <at user_id=\"all\">x</at> " +
	"<a href=\"https://eve.example\">here</a> <script>x</script> [here](https://eve.example) *now* &lt; \\\"}"

// Run runs the suite.
func Run(t *testing.T, c Channel) {
	for name, test := range map[string]func(*testing.T, *Session){
		"accepted":          accepted,
		"plain task":        plainTask,
		"errors":            vendorErrors,
		"bare replies":      bareReplies,
		"nothing listening": nothingListening,
		"timeout":           timeout,
		"long message":      longMessage,
		"many rows":         manyRows,
		"hostile text":      hostileText,
		"bad address":       badAddress,
		"no message":        noMessage,
		"shown":             shown,
		"idempotency key":   idempotencyKey,
		"default rate":      defaultRate,
	} {
		t.Run(name, func(t *testing.T) { test(t, c.Start(t)) })
	}
}

func (s *Session) reminder() target.Delivery { return Delivery(s.channel.Reminder()) }

func accepted(t *testing.T, s *Session) {
	m := s.channel.Reminder()
	s.Send(Delivery(m), wire.OutcomeAccepted)
	got := s.Last()
	if len(s.Received()) != 1 || got.To == "" || !strings.HasSuffix(s.channel.Address, got.To) {
		t.Errorf("received %+v, want one message to %s", s.Received(), s.channel.Address)
	}
	complete := strings.Contains(got.Text, m.Title) && strings.Contains(got.Text, m.Body) && strings.Contains(got.Text, Link)
	if !s.channel.Templated && !complete {
		t.Errorf("a part is missing from %q", got.Text)
	}
	if s.channel.Group && !strings.Contains(got.Text, "For lin") {
		t.Errorf("the group is not told whom it is for: %q", got.Text)
	}
	if s.channel.Group {
		s.Send(Delivery(wire.Message{Scan: "follow-ups", To: "王强", Language: "zh", Title: "跟进", Body: "- 甲"}), wire.OutcomeAccepted)
		if text := s.Last().Text; !strings.Contains(text, "致 王强：跟进") {
			t.Errorf("the group is not told whose digest it is: %q", text)
		}
	}
}

func plainTask(t *testing.T, s *Session) {
	for _, to := range []string{s.channel.Address, "a-contact"} {
		d := Delivery(wire.Message{Title: "Backup done", Body: "All is well.", To: to})
		s.Send(d, wire.OutcomeAccepted)
		if got := s.Last().To; got == "" || !strings.HasSuffix(s.channel.Address, got) {
			t.Errorf("a message for %s went to %q", to, got)
		}
	}
}

func vendorErrors(t *testing.T, s *Session) {
	answers := map[Answer]wire.Outcome{
		Fail: wire.OutcomeFailed, Throttle: wire.OutcomeThrottled, Refuse: wire.OutcomeRefused, LoseReply: wire.OutcomeUnknown,
	}
	if s.channel.NoThrottle {
		delete(answers, Throttle)
	}
	for answer, want := range answers {
		s.Set(answer)
		if outcome := s.Send(s.reminder(), want); answer == Refuse && !outcome.TaskOnly {
			t.Errorf("the refusal of one message counts against the target: %s", outcome.Detail)
		}
	}
	if got := len(s.Received()); got != len(answers) {
		t.Errorf("%d attempts made %d sends", len(answers), got)
	}
	s.Set(Accept)
	s.Send(s.reminder(), wire.OutcomeAccepted)
}

func bareReplies(t *testing.T, s *Session) {
	if _, ok := s.channel.Fake.(HTTP); !ok {
		return
	}
	for answer, want := range map[Answer][]wire.Outcome{
		emptyObject: {wire.OutcomeUnknown}, webPage: {wire.OutcomeUnknown}, cutOff: {wire.OutcomeUnknown},
		badGateway: {wire.OutcomeUnknown}, echo: {wire.OutcomeFailed, wire.OutcomeRefused},
	} {
		s.Set(answer)
		if got := s.send(t.Context(), s.reminder()); !slices.Contains(want, got.Kind) {
			t.Errorf("got %s (%s), want one of %s", got.Kind, got.Detail, want)
		}
	}
	s.Set(tooManyRequests)
	if wait := s.Send(s.reminder(), wire.OutcomeThrottled).RetryAfter; wait != 7*time.Second {
		t.Errorf("waits %s, and was asked for 7s", wait)
	}
}

func nothingListening(t *testing.T, s *Session) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s = s.channel.connect(t, s.Script, listener.Addr().String())
	must(t, listener.Close())
	if s.Send(s.reminder(), wire.OutcomeFailed).TaskOnly {
		t.Error("an outage does not count against the target")
	}
}

// timeout ends the attempt once the vendor has the message, which then never answers.
func timeout(t *testing.T, s *Session) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.set(LoseReply, func() {
		cancel()
		select {
		case <-t.Context().Done():
		case <-time.After(patience):
			t.Error("the send outlasts its context")
		}
	})
	if got := s.send(ctx, s.reminder()); got.Kind != wire.OutcomeUnknown {
		t.Errorf("got %s (%s), want unknown", got.Kind, got.Detail)
	}
}

func longMessage(t *testing.T, s *Session) {
	for _, unit := range []string{"合同即将到期👩‍👩‍👧🎉№", "<&\"\\\n>№"} {
		m := s.channel.Reminder()
		m.Title, m.Body = strings.Repeat(unit, 40), strings.Repeat(unit, 1500)
		m.About = m.Title
		parts := s.SendWhole(m)
		units := 0
		for i, part := range parts {
			units += strings.Count(part.Text, "№")
			if !utf8.ValidString(part.Text) || strings.ContainsRune(part.Text, utf8.RuneError) {
				t.Errorf("a character was cut in two in %d bytes", len(part.Text))
			}
			if !s.channel.Templated && !strings.Contains(part.Text, Link) {
				t.Errorf("the link is missing from %d bytes", len(part.Text))
			}
			if mark := fmt.Sprintf("(%d/%d)", i+1, len(parts)); len(parts) > 1 && !strings.Contains(part.Text, mark) {
				t.Errorf("a part does not say that it is %s", mark)
			}
		}
		if !s.channel.Templated && units < 1540 {
			t.Errorf("%d parts hold %d of 1540 units", len(parts), units)
		}
	}
}

// manyRows is a digest's body. Each row arrives once, and whole.
func manyRows(t *testing.T, s *Session) {
	if s.channel.Templated {
		return
	}
	m := s.channel.Reminder()
	var rows []string
	for i := range 400 {
		rows = append(rows, fmt.Sprintf("- 客户 %03d 的合同即将到期，请尽快联系续签。", i))
	}
	m.Body = strings.Join(rows, "\n")
	parts := s.SendWhole(m)
	for _, row := range rows {
		holding := 0
		for _, part := range parts {
			if strings.Contains(part.Text, row) {
				holding++
			}
		}
		if holding != 1 {
			t.Fatalf("%d of %d parts hold %q", holding, len(parts), row)
		}
	}
}

// hostileText relies on the fake, which alone knows what its vendor would act on, to report faults.
func hostileText(t *testing.T, s *Session) {
	m := s.channel.Reminder()
	m.To, m.Title, m.About, m.Body = Hostile, Hostile, Hostile, Hostile
	m.Link = Link + `"><@all><!channel>`
	s.Send(Delivery(m), wire.OutcomeAccepted)
	got := s.Last()
	if !strings.HasSuffix(s.channel.Address, got.To) {
		t.Errorf("it went to %q", got.To)
	}
	if !s.channel.Templated && (!strings.Contains(got.Text, "Bcc: eve@example.com") || !strings.Contains(got.Text, "*now* &lt;")) {
		t.Errorf("the text was lost: %q", got.Text)
	}
}

func badAddress(t *testing.T, s *Session) {
	good := s.channel.Address
	bad := []string{"", "all", "ALL", "@all", "<!channel>", good + "|" + good, good + "," + good, good + "\r\nBcc: eve@example.com"}
	for _, address := range bad {
		m := s.channel.Reminder()
		m.Addresses = map[string]string{s.channel.AddressKind: address, "other": good}
		if s.channel.Group {
			s.Send(Delivery(m), wire.OutcomeAccepted)
			if s.Last().To != "" {
				t.Errorf("the address %q mentions %q", address, s.Last().To)
			}
			continue
		}
		outcome := s.Send(Delivery(m), wire.OutcomeRefused)
		if !outcome.TaskOnly || len(s.Received()) > 0 {
			t.Errorf("the address %q was sent to, or counts against the target", address)
		}
	}
}

func noMessage(t *testing.T, s *Session) {
	payloads := []string{
		"", `[]`, `"text"`, `{"order": 7}`, `{"title": 7}`, `{"title": " "}`, `{"title": "a", "url": "javascript:alert(1)"}`,
	}
	for _, payload := range payloads {
		d := s.reminder()
		d.Payload = []byte(payload)
		outcome := s.Send(d, wire.OutcomeRefused)
		if !outcome.TaskOnly || len(s.Received()) > 0 {
			t.Errorf("the payload %s was sent, or counts against the target", payload)
		}
	}
}

func shown(t *testing.T, s *Session) {
	masked, err := s.channel.Kind().Show(s.Document)
	must(t, err)
	s.checkHidden(string(masked))
	saved, _, err := s.channel.Kind().Check(wire.DefaultNamespace, masked, s.Document)
	if err != nil || !bytes.Equal(saved, s.Document) {
		t.Errorf("saving what is shown gives %s, %v", saved, err)
	}
}

func idempotencyKey(t *testing.T, s *Session) {
	if !s.channel.New().Idempotent() {
		return
	}
	d := s.reminder()
	s.Set(LoseReply)
	s.Send(d, wire.OutcomeUnknown)
	s.Set(Accept)
	d.Attempt = 2
	d.SentAt = time.Now()
	s.Send(d, wire.OutcomeAccepted)
	s.Send(s.reminder(), wire.OutcomeAccepted)
	if got := s.Received(); got[0].Key == "" || got[1].Key != got[0].Key || got[2].Key == got[0].Key {
		t.Errorf("two attempts and another task with the same text have the keys %q, %q and %q", got[0].Key, got[1].Key, got[2].Key)
	}
}

func defaultRate(t *testing.T, s *Session) {
	settings, ok := s.channel.New().(target.Channel)
	if !ok || settings.Vendor().Rate.Count == 0 || settings.Vendor().Rate.Per == 0 {
		t.Error("the settings are no target.Channel with a default rate")
	}
}
