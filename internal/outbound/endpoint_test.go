package outbound

import (
	"bufio"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/secret"
)

func endpointAt(t *testing.T, address string, headers map[string]secret.Value) *Endpoint {
	t.Helper()
	e, err := NewEndpoint(http.MethodPost, secret.URL(address), headers, new(secret.Scrubber))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// scripted answers each request with the same bytes, and passes on each connection that it accepts.
func scripted(t *testing.T, answer string, hangUp bool) (*Endpoint, <-chan net.Conn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	accepted := make(chan net.Conn, 8)
	serve := func(c net.Conn) {
		defer c.Close()
		for in := bufio.NewReader(c); ; {
			request, err := http.ReadRequest(in)
			if err != nil {
				return
			}
			_, _ = io.Copy(io.Discard, request.Body)
			if _, _ = io.WriteString(c, answer); hangUp {
				return
			}
		}
	}
	go func() {
		for c, err := listener.Accept(); err == nil; c, err = listener.Accept() {
			accepted <- c
			go serve(c)
		}
	}()
	return endpointAt(t, "http://"+listener.Addr().String(), nil), accepted
}

func TestEachFormOfReplyIsReadAndOnlyACleanConnectionIsUsedAgain(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for name, c := range map[string]struct {
		answer      string
		hangUp      bool
		status      int // 0 for no answer
		body        string
		partial     bool
		connections int
	}{
		"a length":        {answer: ok + "Content-Length: 2\r\n\r\n{}", status: 200, body: "{}", connections: 1},
		"chunks":          {answer: ok + "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\nA: b\r\n\r\n", status: 200, body: "{}", connections: 1},
		"no content":      {answer: "HTTP/1.1 204 No Content\r\n\r\n", status: 204, connections: 1},
		"interim replies": {answer: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\n\r\n" + ok + "Content-Length: 0\r\n\r\n", status: 200, connections: 1},
		"until the close": {answer: "HTTP/1.0 200 OK\r\n\r\n{}", hangUp: true, status: 200, body: "{}", connections: 2},
		"asking to close": {answer: ok + "Connection: close\r\nContent-Length: 0\r\n\r\n", status: 200, connections: 2},
		"more than said":  {answer: ok + "Content-Length: 0\r\n\r\nHTTP/1.1 500 Oops\r\n\r\n", status: 200, connections: 2},
		"less than said":  {answer: ok + "Content-Length: 9\r\n\r\n{", hangUp: true, status: 200, body: "{", partial: true, connections: 2},
		"an upgrade":      {answer: "HTTP/1.1 101 Switching\r\n\r\n", status: 101, connections: 2},
		"not HTTP":        {answer: "+OK ready\r\n", connections: 2},
		"half a head":     {answer: ok, hangUp: true, connections: 2},
		"endless headers": {answer: ok + strings.Repeat("A: b\r\n", MaxReplyBytes), connections: 2},
	} {
		e, accepted := scripted(t, c.answer, c.hangUp)
		for range 2 {
			reply, err := e.Send(t.Context(), nil, []byte("{}"))
			if errors.Is(err, ErrNoAnswer) != (c.status == 0) || reply.Status != c.status || string(reply.Body) != c.body || (err == nil && reply.Whole == c.partial) {
				t.Errorf("%s: got %+v, %v", name, reply, err)
			}
		}
		if len(accepted) != c.connections {
			t.Errorf("%s: %d connections, want %d", name, len(accepted), c.connections)
		}
	}
}

func TestAConnectionThatItsServerClosedIsNotUsed(t *testing.T) {
	e, accepted := scripted(t, "HTTP/1.1 204 No Content\r\n\r\n", false)
	for range 2 {
		if _, err := e.Send(t.Context(), nil, nil); err != nil {
			t.Fatal(err)
		}
		_ = (<-accepted).Close()
		for silent(e.pool.idle[0].socket) { // until the close has arrived
			runtime.Gosched()
		}
	}
}

func TestARefusalBeforeTheWholeRequestIsRead(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c, _, _ := http.NewResponseController(w).Hijack()
		defer c.Close()
		_, _ = io.WriteString(c, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
		<-t.Context().Done()
	}))
	defer server.Close()
	if reply, err := endpointAt(t, server.URL, nil).Send(t.Context(), nil, make([]byte, 32<<20)); reply.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestASurplusInsideTLSSpoilsTheConnection(t *testing.T) {
	const body = 3000 // read past the connection's own buffer, so that the surplus stays in that of TLS
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c, _, _ := http.NewResponseController(w).Hijack()
		defer c.Close()
		_, _ = fmt.Fprintf(c, "HTTP/1.1 500 Oops\r\nContent-Length: %d\r\n\r\n%*sHTTP/1.1 200 OK\r\n\r\n", body, body, "")
		<-t.Context().Done()
	}))
	defer server.Close()
	e := trusting(server, endpointAt(t, server.URL, nil))
	if reply, err := e.Send(t.Context(), nil, nil); len(reply.Body) != body || len(e.pool.idle) > 0 {
		t.Errorf("got %d bytes, %v, and kept %d connections", len(reply.Body), err, len(e.pool.idle))
	}
}

func trusting(server *httptest.Server, e *Endpoint) *Endpoint {
	e.pool.tls.RootCAs = x509.NewCertPool()
	e.pool.tls.RootCAs.AddCert(server.Certificate())
	return e
}

// Nothing here connects to anything.
func TestHostsAreWrittenInASCII(t *testing.T) {
	for _, c := range []struct{ url, header, dialled, want string }{
		{"http://Übung.example", "", "xn--bung-zra.example:80", "xn--bung-zra.example"},
		{"https://my_host:8443", "", "my_host:8443", "my_host:8443"},
		{"http://[fd12::1%25eth0]:81", "", "[fd12::1%eth0]:81", "[fd12::1]:81"},
		{"https://127.0.0.1", "例子.example:1", "127.0.0.1:443", "xn--fsqu00a.example:1"},
	} {
		e := endpointAt(t, c.url, map[string]secret.Value{"Host": secret.Value(c.header)})
		if e.pool.address != c.dialled || !strings.Contains(string(e.head), "Host: "+c.want+"\r\n") {
			t.Errorf("%s: dials %s, with %q", c.url, e.pool.address, e.head)
		}
	}
}

func TestTheRequestHasItsAddressAndHeaders(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w, strings.Join([]string{r.Host, r.URL.Path, r.URL.Query().Get("q"), user, password, r.Header.Get("A"), r.RemoteAddr}, "|"))
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "//", "//lin:p%40ss@", 1) + "/订 单?q=a b#part"
	if _, err := endpointAt(t, address, nil).Send(t.Context(), nil, nil); err == nil || errors.Is(err, ErrNoAnswer) {
		t.Errorf("with a certificate that nobody vouches for: %v", err)
	}

	e := trusting(server, endpointAt(t, address, map[string]secret.Value{"host": "shop.example"}))
	first, err := e.Send(t.Context(), Header{}.With("A", "b"), nil)
	if err != nil || !strings.HasPrefix(string(first.Body), "shop.example|/订 单|a b|lin|p@ss|b|") {
		t.Errorf("got %s, %v", first.Body, err)
	}
	if second, err := e.Send(t.Context(), Header{}.With("A", "b"), nil); string(second.Body) != string(first.Body) {
		t.Errorf("the second request gave %s, %v", second.Body, err)
	}
	if _, err := e.Send(t.Context(), Header{}.With("A", "b\r\nC: d"), nil); err == nil || errors.Is(err, ErrNoAnswer) {
		t.Errorf("with a line break in a header: %v", err)
	}
}
