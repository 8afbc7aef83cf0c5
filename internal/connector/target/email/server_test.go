package email_test

import (
	"cmp"
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"github.com/duly-scheduler/duly/internal/connector/target/email"
)

const username, password = "duly", "correct-horse-battery"

// office is a real SMTP server on loopback.
type office struct {
	mechanism string
	// takes judges a login by XOAUTH2.
	takes func(mailbox, token string) bool
	// at is called at EHLO, at AUTH, at MAIL, at RCPT and, once the message is kept, at the final dot. Its error is the reply.
	at func(step string, c *smtp.Conn) error

	mu      sync.Mutex
	letters []letter
	logins  int
}

type letter struct {
	from, to, text string
	secure         bool
	conn           *smtp.Conn
}

// open starts the server, and returns the settings that reach it.
func (o *office) open(t *testing.T, mode email.Mode) *email.Settings {
	t.Helper()
	donor := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	donor.Close()
	config := &tls.Config{Certificates: donor.TLS.Certificates}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	settings := &email.Settings{
		Host: "127.0.0.1", Port: listener.Addr().(*net.TCPAddr).Port, TLS: mode, From: "提醒 <duly@example.com>", Username: username,
		Password: password,
		CA:       string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})),
	}
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		v := &visit{office: o, letter: letter{conn: c}}
		return v, v.step("EHLO")
	}))
	server.ErrorLog, server.MaxLineLength = log.New(io.Discard, "", 0), 1000
	switch mode {
	case email.Implicit:
		listener = tls.NewListener(listener, config)
	case email.StartTLS:
		server.TLSConfig = config
	case email.None:
		server.AllowInsecureAuth, settings.CA = true, ""
	}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _, _ = server.Close(), listener.Close() })
	return settings
}

func (o *office) received() (letters []letter, logins int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.letters), o.logins
}

type visit struct {
	office *office
	letter letter
}

func (v *visit) step(name string) error {
	if v.office.at == nil {
		return nil
	}
	return v.office.at(name, v.letter.conn)
}

func (*visit) Reset()        {}
func (*visit) Logout() error { return nil }

func (v *visit) AuthMechanisms() []string { return []string{cmp.Or(v.office.mechanism, sasl.Plain)} }

func (v *visit) Auth(mechanism string) (sasl.Server, error) {
	if err := v.step("AUTH"); err != nil {
		return nil, err
	}
	if mechanism == "XOAUTH2" {
		return &bearer{takes: v.office.takes}, nil
	}
	if mechanism == sasl.Login {
		return &login{check: v.check}, nil
	}
	return sasl.NewPlainServer(func(_, name, word string) error { return v.check(name, word) }), nil
}

func (v *visit) check(name, word string) error {
	v.office.mu.Lock()
	defer v.office.mu.Unlock()
	if v.office.logins++; name != username || word != password {
		return smtp.ErrAuthFailed
	}
	return nil
}

func (v *visit) Mail(from string, _ *smtp.MailOptions) error {
	v.letter.from = from
	return v.step("MAIL")
}

func (v *visit) Rcpt(to string, _ *smtp.RcptOptions) error {
	v.letter.to = to
	return v.step("RCPT")
}

func (v *visit) Data(r io.Reader) error {
	text, err := io.ReadAll(r)
	if err != nil {
		return err
	}
	v.letter.text = string(text)
	_, v.letter.secure = v.letter.conn.TLSConnectionState()
	v.office.mu.Lock()
	v.office.letters = append(v.office.letters, v.letter)
	v.office.mu.Unlock()
	return v.step("dot")
}

// login is the server's side of LOGIN, which package sasl lacks.
type login struct {
	check   func(name, word string) error
	answers []string
}

func (l *login) Next(response []byte) (challenge []byte, done bool, err error) {
	if l.answers = append(l.answers, string(response)); len(l.answers) < 3 {
		return []byte([]string{"Username:", "Password:"}[len(l.answers)-1]), false, nil
	}
	return nil, true, l.check(l.answers[1], l.answers[2])
}
