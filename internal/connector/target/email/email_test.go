package email_test

import (
	"context"
	"io"
	"mime"
	"mime/multipart"
	"net/mail"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

var note = wire.Message{To: "ann@example.org", Title: "Contract", Body: "It ends in 3 days.", URL: "https://example.com/c?a=1&b=2"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, settings *email.Settings) target.Sender {
	t.Helper()
	sender := must(settings.Open(new(secret.Scrubber)))
	t.Cleanup(sender.Close)
	return sender
}

func send(ctx context.Context, t *testing.T, sender target.Sender, m wire.Message, want wire.Outcome) target.Outcome {
	t.Helper()
	outcome := sender.Send(ctx, target.Delivery{ID: "dlv_1", Payload: must(wire.Marshal(m))})
	if outcome.Kind != want {
		t.Fatalf("got %+v, want %s", outcome, want)
	}
	return outcome
}

// parsed is a letter as a mail reader shows it.
type parsed struct {
	mail.Header
	subject, text, html string
}

func parse(l letter) parsed {
	message := must(mail.ReadMessage(strings.NewReader(l.text)))
	_, params, _ := mime.ParseMediaType(message.Header.Get("Content-Type"))
	parts := multipart.NewReader(message.Body, params["boundary"])
	next := func(mediaType string) string {
		part := must(parts.NextPart())
		if got := part.Header.Get("Content-Type"); got != mediaType+"; charset=UTF-8" {
			panic("a part is " + got)
		}
		return strings.ReplaceAll(string(must(io.ReadAll(part))), "\r\n", "\n")
	}
	return parsed{
		message.Header, must(new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))), next("text/plain"), next("text/html"),
	}
}

func TestEachModeAndMechanismDelivers(t *testing.T) {
	for _, mode := range []email.Mode{email.Implicit, email.StartTLS, email.None} {
		for _, mechanism := range []string{"PLAIN", "LOGIN"} {
			t.Run(string(mode)+"/"+mechanism, func(t *testing.T) {
				o := &office{mechanism: mechanism}
				send(t.Context(), t, open(t, o.open(t, mode)), note, wire.OutcomeAccepted)
				letters, logins := o.received()
				if l := letters[0]; len(letters) != 1 || logins != 1 || l.from != "duly@example.com" || l.to != note.To ||
					l.secure != (mode != email.None) {
					t.Errorf("%d logins, and %+v", logins, letters)
				}
			})
		}
	}
}

func TestTheLetter(t *testing.T) {
	o := new(office)
	settings := o.open(t, email.StartTLS)
	settings.ReplyTo = "help@example.com"
	m := wire.Message{
		Reminder: "r1", To: "li", Language: "zh", Addresses: map[string]string{"email": "李 <li@例子.example>"},
		Link:  "https://example.com/r/a?b=1&c=2",
		Title: "合同\r\nBcc: eve@example.org =?utf-8?q?x?=", Body: "<b>还剩</b> 3 天\n.\n" + strings.Repeat("长", 2000),
	}
	send(t.Context(), t, open(t, settings), m, wire.OutcomeAccepted)
	letters, _ := o.received()
	got := parse(letters[0])
	for name, pair := range map[string][2]string{
		"recipient": {letters[0].to, "li@xn--fsqu00a.example"},
		"From":      {must(got.AddressList("From"))[0].Name, "提醒"},
		"To":        {must(got.AddressList("To"))[0].Name, "李"},
		"Reply-To":  {got.Get("Reply-To"), "<help@example.com>"},
		"id":        {got.Get("Message-ID"), "<dlv_1@example.com>"},
		"automatic": {got.Get("Auto-Submitted"), "auto-generated"},
		"Bcc":       {got.Get("Bcc"), ""},
		"Subject":   {got.subject, "合同 Bcc: eve@example.org = ?utf-8?q?x?="},
		"text":      {got.text, m.Body + "\n\n" + m.Link + "\n"},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s is %q, want %q", name, pair[0], pair[1])
		}
	}
	for _, want := range []string{
		`lang="zh"`, "&lt;b&gt;还剩&lt;/b&gt; 3 天<br>.<br>", `href="https://example.com/r/a?b=1&amp;c=2"`, ">查看详情</a>",
	} {
		if !strings.Contains(got.html, want) {
			t.Errorf("the HTML lacks %s", want)
		}
	}
	must(got.Date())
}

func TestOnlyOneAddressIsTaken(t *testing.T) {
	sender := open(t, new(office).open(t, email.None))
	for _, to := range []string{"", "ann", "a@example.org, b@example.org", "a@example.org>\r\nRCPT TO:<b@example.org", "李@example.org"} {
		if outcome := send(t.Context(), t, sender, wire.Message{To: to, Title: "x"}, wire.OutcomeRefused); !outcome.TaskOnly {
			t.Errorf("%q: %+v", to, outcome)
		}
	}
}

func TestRepliesAndLossesAreSorted(t *testing.T) {
	const drop, stall = -1, -2
	for _, c := range []struct {
		step     string
		code     int
		want     wire.Outcome
		taskOnly bool
	}{
		{"MAIL", 451, wire.OutcomeFailed, false}, {"MAIL", 553, wire.OutcomeRefused, false},
		{"RCPT", 450, wire.OutcomeFailed, true}, {"RCPT", 421, wire.OutcomeFailed, false},
		{"RCPT", 550, wire.OutcomeRefused, true}, {"RCPT", 530, wire.OutcomeRefused, false},
		{"dot", 451, wire.OutcomeFailed, true}, {"dot", 421, wire.OutcomeFailed, false}, {"dot", 554, wire.OutcomeRefused, true},
		{"MAIL", drop, wire.OutcomeFailed, false}, {"RCPT", drop, wire.OutcomeFailed, false}, {"dot", drop, wire.OutcomeUnknown, false},
		{"MAIL", stall, wire.OutcomeFailed, false}, {"RCPT", stall, wire.OutcomeFailed, false}, {"dot", stall, wire.OutcomeUnknown, false},
	} {
		for _, mode := range []email.Mode{email.Implicit, email.StartTLS, email.None} {
			ctx, cancel := context.WithCancel(t.Context())
			o := &office{at: func(step string, conn *smtp.Conn) error {
				switch {
				case step != c.step:
					return nil
				case c.code == drop:
					return conn.Conn().Close()
				case c.code == stall:
					cancel()
					<-t.Context().Done()
				}
				return &smtp.SMTPError{Code: c.code, Message: "no"}
			}}
			outcome := send(ctx, t, open(t, o.open(t, mode)), note, c.want)
			cancel()
			if letters, _ := o.received(); outcome.TaskOnly != c.taskOnly || (len(letters) == 1) != (c.step == "dot") {
				t.Errorf("%+v, %s: %d letters, and %+v", c, mode, len(letters), outcome)
			}
		}
	}
}

func TestASessionThatCannotBeTrustedSendsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		mode   email.Mode
		spoil  func(*email.Settings)
		want   wire.Outcome
		detail string
		logins int
	}{
		"no STARTTLS": {
			email.None, func(s *email.Settings) { s.TLS = email.StartTLS }, wire.OutcomeFailed, "does not offer STARTTLS", 0,
		},
		"no TLS": {
			email.None, func(s *email.Settings) { s.TLS = email.Implicit }, wire.OutcomeFailed, "check that host, port, tls", 0,
		},
		"stranger, implicit": {email.Implicit, func(s *email.Settings) { s.CA = "" }, wire.OutcomeFailed, "certificate", 0},
		"stranger, STARTTLS": {email.StartTLS, func(s *email.Settings) { s.CA = "" }, wire.OutcomeFailed, "certificate", 0},
		"no login before TLS": {
			email.StartTLS, func(s *email.Settings) { s.TLS, s.CA = email.None, "" }, wire.OutcomeFailed, "neither PLAIN nor LOGIN", 0,
		},
		"wrong password": {
			email.StartTLS, func(s *email.Settings) { s.Password = "wrong" }, wire.OutcomeRefused, "check username and password", 1,
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := new(office)
			settings := o.open(t, c.mode)
			c.spoil(settings)
			outcome := send(t.Context(), t, open(t, settings), note, c.want)
			if letters, logins := o.received(); len(letters) > 0 || logins != c.logins || outcome.TaskOnly ||
				!strings.Contains(outcome.Detail.String(), c.detail) {
				t.Errorf("%d letters, %d logins, and %+v", len(letters), logins, outcome)
			}
		})
	}
}

func TestSessionsAreReusedAndReplaced(t *testing.T) {
	o := new(office)
	sender := open(t, o.open(t, email.StartTLS))
	for range 11 {
		send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	}
	letters, logins := o.received()
	if logins != 2 {
		t.Errorf("11 messages took %d logins, want 2", logins)
	}
	_ = letters[10].conn.Conn().Close()
	send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	if letters, logins = o.received(); len(letters) != 12 || logins != 3 {
		t.Errorf("after the server hung up: %d letters, %d logins", len(letters), logins)
	}
}

func TestAServerThatHangsUpAfterAcceptingHasTheMessage(t *testing.T) {
	o := &office{at: func(step string, conn *smtp.Conn) error {
		if step != "dot" {
			return nil
		}
		must(io.WriteString(conn.Conn(), "250 queued as 7\r\n"))
		return conn.Conn().Close()
	}}
	outcome := send(t.Context(), t, open(t, o.open(t, email.None)), note, wire.OutcomeAccepted)
	if outcome.Detail.String() != "250 queued as 7" {
		t.Error(outcome.Detail)
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*email.Settings){
		"name alone":            func(s *email.Settings) { s.Host = "smtp.example.com:587" },
		"65535":                 func(s *email.Settings) { s.Port = 70000 },
		"implicit, starttls or": func(s *email.Settings) { s.TLS = "ssl" },
		"in clear":              func(s *email.Settings) { s.TLS = email.None },
		"no certificate":        func(s *email.Settings) { s.CA = "ca.pem" },
		"duly@example.com":      func(s *email.Settings) { s.From = "" },
		"help@example.com":      func(s *email.Settings) { s.ReplyTo = "help" },
		"with username":         func(s *email.Settings) { s.Password = "" },
		"with password":         func(s *email.Settings) { s.Username = "" },
	} {
		settings := &email.Settings{Host: "smtp.example.com", From: "a@example.com", Username: username, Password: password}
		spoil(settings)
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
