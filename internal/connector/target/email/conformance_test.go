package email_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
)

// scripted is an office that answers the final dot as the suite says.
type scripted struct{}

func (scripted) Serve(t *testing.T, script *channeltest.Script) string {
	o := new(office)
	o.at = func(step string, conn *smtp.Conn) error {
		if step != "dot" {
			return nil
		}
		letters, _ := o.received()
		switch script.Take(read(letters[len(letters)-1])) {
		case channeltest.Fail:
			return &smtp.SMTPError{Code: 451, Message: "try later"}
		case channeltest.Refuse:
			return &smtp.SMTPError{Code: 554, Message: "not from someone whose password is " + password}
		case channeltest.LoseReply:
			return conn.Conn().Close()
		default:
			return nil
		}
	}
	return fmt.Sprint("127.0.0.1:", o.open(t, email.None).Port)
}

func read(l letter) channeltest.Received {
	p := parse(l)
	got := channeltest.Received{To: l.to, Text: p.subject + "\n" + p.text}
	got.Check(p.Get("Bcc") == "" && !strings.ContainsAny(p.subject, "\r\n"), "the text made a header")
	got.Check(!strings.Contains(p.html, "<script") && !strings.Contains(p.html, "<@") && strings.Count(p.html, "<a ") <= 1,
		"the text made markup")
	return got
}

func TestConformance(t *testing.T) {
	channeltest.Run(t, channeltest.Channel{
		New: email.New(nil), Fake: scripted{}, Secrets: []string{password}, AddressKind: "email", Address: "ann@example.org",
		NoThrottle: true,
		Settings: `{"host": "$HOST", "port": $PORT, "tls": "none", "from": "duly@example.com", "username": "` + username +
			`", "password": "` + password + `"}`,
	})
}
