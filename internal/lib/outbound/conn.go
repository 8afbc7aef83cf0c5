package outbound

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// smallBody fits in any socket's buffer, so writing it never waits for the receiver.
const smallBody = 8 << 10

// conn is a connection that carries one request at a time.
type conn struct {
	socket    net.Conn
	allowance io.LimitedReader
	in        *bufio.Reader
	out       *bufio.Writer
	idleSince time.Time
}

func newConn(socket net.Conn) *conn {
	c := &conn{socket: socket, allowance: io.LimitedReader{R: socket}, out: bufio.NewWriterSize(socket, 2<<10)}
	c.in = bufio.NewReaderSize(&c.allowance, 1<<10)
	return c
}

// close ends a read or a write that is under way.
func (c *conn) close() { _ = c.socket.Close() }

// exchange writes a request and reads its reply, and reports whether the connection can take another.
// If not, the caller must close it, which ends a write that is still under way.
func (c *conn) exchange(m message, successLimit int) (reply Reply, reusable bool, err error) {
	if len(m.body) <= smallBody {
		err := c.write(m)
		reply, reusable, readErr := c.read(successLimit)
		return reply, reusable && err == nil, readErr
	}
	// A receiver may answer before it has read the whole request, and then read no more.
	written := make(chan error, 1)
	go func() { written <- c.write(m) }()
	reply, reusable, err = c.read(successLimit)
	select {
	case writeErr := <-written:
		return reply, reusable && writeErr == nil, err
	default:
		return reply, false, err
	}
}

func (c *conn) write(m message) error {
	text := append(append(append(append(c.out.AvailableBuffer(), m.method...), ' '), m.uri...), " HTTP/1.1\r\n"...)
	for name, values := range m.configured {
		text = appendHeader(text, name, values[0])
	}
	for _, f := range m.added {
		text = appendHeader(text, f.name, f.value)
	}
	if len(m.body) > 0 || (m.method != http.MethodGet && m.method != http.MethodDelete) {
		text = appendHeader(text, "Content-Length", strconv.Itoa(len(m.body)))
	}
	text = append(text, "\r\n"...)
	_, _ = c.out.Write(text) // the flush reports any failure
	_, _ = c.out.Write(m.body)
	return c.out.Flush()
}

func appendHeader(text []byte, name, value string) []byte {
	return append(append(append(append(text, name...), ": "...), value...), "\r\n"...)
}

func (c *conn) read(successLimit int) (reply Reply, reusable bool, err error) {
	response, err := c.readHead() //nolint:bodyclose // closing would read on without bound; the connection is closed instead
	if err != nil {
		return Reply{}, false, err
	}
	c.allowance.N = 8 * int64(max(successLimit, MaxReplyBytes)) // room for chunks of a byte each
	reply, limit := readReply(response, successLimit)
	// The next request would take for its own whatever came after the reply.
	reusable = reply.Whole && !response.Close && reply.Status >= http.StatusOK && c.in.Buffered() == 0
	return reply.unpacked(limit), reusable, nil
}

// readHead passes over interim replies, such as 100 Continue.
func (c *conn) readHead() (*http.Response, error) {
	c.allowance.N = MaxReplyBytes
	for {
		response, err := http.ReadResponse(c.in, nil)
		switch {
		case err != nil && c.allowance.N == 0:
			return nil, i18n.Errorf("the reply's headers are too long")
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errConnectionClosed
		case err != nil || response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			return response, err
		}
	}
}
