package e2e

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"net/mail"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/emersion/go-smtp"

	"github.com/duly-scheduler/duly/wire"
)

// mailServer is an SMTP server that keeps the mail of each address.
type mailServer struct {
	t    *testing.T
	port int
	mu   sync.Mutex
	mail map[string][]string
}

func newMailServer(t *testing.T) *mailServer {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	m := &mailServer{t: t, port: listener.Addr().(*net.TCPAddr).Port, mail: map[string][]string{}}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &mailSession{server: m}, nil }))
	go func() { _ = server.Serve(listener) }() // until Close
	t.Cleanup(func() { _ = server.Close() })
	return m
}

type mailSession struct {
	server *mailServer
	to     string
}

func (*mailSession) Reset()                               {}
func (*mailSession) Logout() error                        { return nil }
func (*mailSession) Mail(string, *smtp.MailOptions) error { return nil }

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.to = to
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	s.server.mail[s.to] = append(s.server.mail[s.to], string(data))
	return err
}

// only returns the subject and the plain text of the one mail that an address has got.
func (m *mailServer) only(address string) (subject, text string) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.mail[address]) != 1 {
		m.t.Fatalf("%s has %d mails", address, len(m.mail[address]))
	}
	return m.read(m.mail[address][0])
}

func (m *mailServer) read(raw string) (subject, text string) {
	m.t.Helper()
	message, err := mail.ReadMessage(strings.NewReader(raw))
	must(m.t, err)
	subject, err = new(mime.WordDecoder).DecodeHeader(message.Header.Get("Subject"))
	must(m.t, err)
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	must(m.t, err)
	part, err := multipart.NewReader(message.Body, parameters["boundary"]).NextPart()
	must(m.t, err)
	plain, err := io.ReadAll(part)
	must(m.t, err)
	return subject, string(plain)
}

func TestEmailCarriesRemindersAndPlainTasks(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		server, n := newMailServer(t), s.start()
		n.call(http.StatusCreated, "PUT /v1/targets/mail",
			fmt.Sprintf(`{"type": "email", "host": "127.0.0.1", "port": %d, "tls": "none", "from": "duly@example.com"}`, server.port))
		n.call(http.StatusCreated, "PUT /v1/contacts/lin",
			`{"zone": "Asia/Shanghai", "language": "zh", "addresses": {"email": "lin@example.com"}}`)
		n.call(http.StatusCreated, "PUT /v1/contacts/ops", `{"addresses": {"email": "ops@example.com"}}`)
		n.policy("renewal", `"via": "mail", "fallback": {"unread_for": "1d", "via": "inbox"}`, atOnce)

		n.await(n.remind("lease", "renewal", `"lin"`).Steps[0].Task, wire.Delivered)
		subject, text := server.only("lin@example.com")
		contains(t, subject, "lease", "到期")
		contains(t, text, "还有", "Asia/Shanghai")
		n.follow(regexp.MustCompile(`http://\S+`).FindString(text)).press("verb=done")
		equal(t, "the linked reminder", n.reminder("lease").State, wire.ReminderDone)
		equal(t, "the inbox of one who was reached by email", n.inbox("lin", ""), nil)

		// Without an address, the fallback does not wait its day.
		contains(t, n.await(n.remind("visa", "renewal", `{"name": "wu"}`).Steps[0].Task, wire.Dead).Reason, "no email address")
		fallback := n.reminder("visa").Steps[1]
		n.await(fallback.Task, wire.Delivered)
		equal(t, "the second step is a fallback", fallback.Fallback, true)
		equal(t, "the inbox of one who has no address", each(n.inbox("wu", ""), func(m wire.InboxMessage) string { return m.Reminder }),
			[]string{"visa"})

		n.add("note", "mail", "0s", `"payload": {"to": "ops", "title": "Backup failed", "body": "The disk is full."}`)
		n.await("note", wire.Delivered)
		subject, text = server.only("ops@example.com")
		equal(t, "the subject", subject, "Backup failed")
		contains(t, text, "The disk is full.")
	})
}
