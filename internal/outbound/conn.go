package outbound

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// conn is a connection that carries one request at a time.
type conn struct {
	socket    net.Conn // beneath TLS
	allowance io.LimitedReader
	in        *bufio.Reader
	out       *bufio.Writer
	idleSince time.Time
}

func newConn(socket, stream net.Conn) *conn {
	c := &conn{socket: socket, allowance: io.LimitedReader{R: stream}, out: bufio.NewWriterSize(stream, 2<<10)}
	c.in = bufio.NewReaderSize(&c.allowance, 1<<10)
	return c
}

// close ends a read or a write that is under way.
func (c *conn) close() { _ = c.socket.Close() }

// exchange writes a request and reads its reply, and reports whether the connection can take another.
func (c *conn) exchange(head []byte, header Header, body []byte) (reply Reply, reusable bool, err error) {
	text := append(c.out.AvailableBuffer(), head...)
	for _, f := range header {
		text = append(append(append(append(text, f.name...), ": "...), f.value...), "\r\n"...)
	}
	text = append(strconv.AppendInt(append(text, "Content-Length: "...), int64(len(body)), 10), "\r\n\r\n"...)
	_, _ = c.out.Write(text) // the flush reports any failure
	_, _ = c.out.Write(body)
	writeErr := c.out.Flush()

	// A receiver may answer, and hang up, before it has read the whole request.
	response, err := c.readHead()
	if err != nil {
		return Reply{}, false, err
	}
	reply = Reply{Status: response.StatusCode, Header: response.Header, Whole: true}
	if response.Body != http.NoBody {
		c.allowance.N = 8 * MaxReplyBytes // room for chunks of a byte each
		reply.Body, err = io.ReadAll(io.LimitReader(response.Body, MaxReplyBytes+1))
		reply.Whole = err == nil && len(reply.Body) <= MaxReplyBytes
	}
	reusable = writeErr == nil && reply.Whole && !response.Close && c.in.Buffered() == 0 && reply.Status >= http.StatusOK
	return reply, reusable, nil
}

// readHead passes over interim replies, such as 100 Continue.
func (c *conn) readHead() (*http.Response, error) {
	c.allowance.N = MaxReplyBytes
	for {
		response, err := http.ReadResponse(c.in, nil)
		switch {
		case err != nil && c.allowance.N == 0:
			return nil, errors.New("the reply's headers are too long")
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("the connection was closed")
		case err != nil || response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			return response, err
		}
	}
}
