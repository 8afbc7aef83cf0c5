package email

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"time"

	"github.com/wneessen/go-mail/smtp"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

// maxReplyBytes bounds all that a server says in one session, which the client would read without limit.
const maxReplyBytes = 1 << 20

// server is how to reach one SMTP server, and to log in to it.
type server struct {
	host, address      string
	mode               Mode
	tls                *tls.Config
	hello              string
	username, password string
	// tokenRemedy is what to do if the server takes no access token.
	tokenRemedy i18n.Text
}

// session is a connection that is ready for one message at a time.
type session struct {
	socket net.Conn // beneath TLS
	client *smtp.Client
	sent   int
}

type boundedConn struct {
	net.Conn
	allowance io.Reader
}

func (c boundedConn) Read(p []byte) (int, error) { return c.allowance.Read(p) }

func (s server) connect(ctx context.Context, token string) (*session, error) {
	socket, err := outbound.Dialer().DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, i18n.Errorf("could not connect: %w", err)
	}
	c := &session{socket: boundedConn{socket, io.LimitReader(socket, maxReplyBytes)}}
	defer c.watch(ctx)()
	c.client, err = s.greet(c.socket)
	if err == nil {
		err = s.logIn(c.client, token)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (s server) greet(stream net.Conn) (*smtp.Client, error) {
	if s.mode == Implicit {
		stream = tls.Client(stream, s.tls)
	}
	client, err := smtp.NewClient(stream, s.host)
	if err != nil {
		return nil, i18n.Errorf("no greeting (check that host, port, tls and ca suit the server): %w", err)
	}
	// A message that is sent with SMTPUTF8 bounces at any later server which lacks it.
	client.SkipSMTPUTF8(true)
	if err := client.Hello(s.hello); err != nil {
		return nil, err
	}
	if s.mode != StartTLS {
		return client, nil
	}
	if offered, _ := client.Extension("STARTTLS"); !offered {
		return nil, i18n.Errorf("the server does not offer STARTTLS, so nothing was sent; check port and tls")
	}
	if err := client.StartTLS(s.tls); err != nil {
		return nil, i18n.Errorf("STARTTLS failed (check host and ca): %w", err)
	}
	return client, nil
}

// watch breaks off the dialogue when ctx ends, until stop is called.
func (c *session) watch(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, c.close)
}

// begin names the sender, which starts a transaction.
func (c *session) begin(ctx context.Context, from string) error {
	defer c.watch(ctx)()
	if err := c.client.Mail(from); err != nil {
		return i18n.Errorf("the sender was not taken (check from and username): %w", err)
	}
	return nil
}

// finish sends the letter, and gives the server's last reply, or else the stage at which it failed.
func (c *session) finish(ctx context.Context, to string, letter []byte) (reply string, reached stage, err error) {
	defer c.watch(ctx)()
	if err := c.client.Rcpt(to); err != nil {
		return "", addressing, i18n.Errorf("the recipient was not taken: %w", err)
	}
	data, err := c.client.Data()
	if err == nil {
		_, err = data.Write(letter)
	}
	if err == nil {
		err = c.client.Text.W.Flush()
	}
	if err != nil {
		return "", writing, i18n.Errorf("the message was not sent: %w", err)
	}
	if err := data.Close(); err != nil { // writes the final dot
		return "", handingOver, i18n.Errorf("at the end of the message: %w", err)
	}
	c.sent++
	return data.(*smtp.DataCloser).ServerResponse(), handingOver, nil
}

// quit waits for no answer, since none could change what became of a message.
func (c *session) quit() {
	_ = c.socket.SetWriteDeadline(time.Now().Add(100 * time.Millisecond))
	_ = c.client.Text.PrintfLine("QUIT")
	c.close()
}

func (c *session) close() { _ = c.socket.Close() }
