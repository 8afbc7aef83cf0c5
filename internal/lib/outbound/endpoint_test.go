package outbound

import (
	"bufio"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/secret"
)

func endpointAt(t *testing.T, address string, headers map[string]secret.Value, network Network) *Endpoint {
	t.Helper()
	e, err := NewEndpoint(http.MethodPost, secret.URL(address), headers, network, new(secret.Scrubber))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// opener makes an endpoint for plain HTTP without a proxy.
type opener func(address string) *Endpoint

func onEachCarrier(t *testing.T, test func(*testing.T, opener)) {
	for name, carry := range map[string]func(*transport, *url.URL) carrier{
		"net/http": func(t *transport, to *url.URL) carrier { return newStandard(t, to) },
		"private":  func(_ *transport, to *url.URL) carrier { return newPool(to) },
	} {
		t.Run(name, func(t *testing.T) {
			test(t, func(address string) *Endpoint {
				e := endpointAt(t, address, nil, Network{})
				direct, _ := Network{Proxy: NoProxy}.transport(new(secret.Scrubber))
				e.carrier = carry(direct, e.url)
				return e
			})
		})
	}
}

// scripted answers each request with the same bytes, and passes on each connection that it accepts.
func scripted(t *testing.T, answer string, hangUp bool) (string, <-chan net.Conn) {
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
	return "http://" + listener.Addr().String(), accepted
}

func TestEachFormOfReplyIsReadAndOnlyACleanConnectionIsUsedAgain(t *testing.T) {
	onEachCarrier(t, testFormsOfReply)
}

func testFormsOfReply(t *testing.T, open opener) {
	const ok = "HTTP/1.1 200 OK\r\n"
	for name, c := range map[string]struct {
		answer      string
		hangUp      bool
		status      int // 0 for no answer
		body        string
		partial     bool
		connections int
	}{
		"a length": {answer: ok + "Content-Length: 2\r\n\r\n{}", status: 200, body: "{}", connections: 1},
		"chunks": {
			answer: ok + "Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n1\r\n}\r\n0\r\nA: b\r\n\r\n", status: 200, body: "{}", connections: 1,
		},
		"no content": {answer: "HTTP/1.1 204 No Content\r\n\r\n", status: 204, connections: 1},
		"interim replies": {
			answer: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\n\r\n" + ok + "Content-Length: 0\r\n\r\n", status: 200,
			connections: 1,
		},
		"until the close": {answer: "HTTP/1.0 200 OK\r\n\r\n{}", hangUp: true, status: 200, body: "{}", connections: 2},
		"asking to close": {answer: ok + "Connection: close\r\nContent-Length: 0\r\n\r\n", status: 200, connections: 2},
		"more than said":  {answer: ok + "Content-Length: 0\r\n\r\nHTTP/1.1 500 Oops\r\n\r\n", status: 200, connections: 2},
		"less than said":  {answer: ok + "Content-Length: 9\r\n\r\n{", hangUp: true, status: 200, body: "{", partial: true, connections: 2},
		"an upgrade":      {answer: "HTTP/1.1 101 Switching\r\n\r\n", status: 101, connections: 2},
		"not HTTP":        {answer: "+OK ready\r\n", connections: 2},
		"half a head":     {answer: ok, hangUp: true, connections: 2},
		"endless headers": {answer: ok + strings.Repeat("A: b\r\n", MaxReplyBytes), connections: 2},
	} {
		address, accepted := scripted(t, c.answer, c.hangUp)
		e := open(address)
		for i := range 2 {
			if i == 1 && c.connections == 2 {
				for first := <-accepted; first.SetDeadline(time.Time{}) == nil; { // until it has been closed
					runtime.Gosched()
				}
			}
			reply, err := e.Send(t.Context(), nil, []byte("{}"))
			if errors.Is(err, ErrNoAnswer) != (c.status == 0) || reply.Status != c.status || string(reply.Body) != c.body ||
				(err == nil && reply.Whole == c.partial) {
				t.Errorf("%s: got %+v, %v", name, reply, err)
			}
		}
		if len(accepted) != 1 {
			t.Errorf("%s: the last request had %d connections", name, len(accepted))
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
	onEachCarrier(t, func(t *testing.T, open opener) {
		if reply, err := open(server.URL).Send(t.Context(), nil, make([]byte, 32<<20)); reply.Status != http.StatusRequestEntityTooLarge {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

// net/http would send most of these again on a new connection.
func TestARequestOnAConnectionThatDropsIsNotSentAgain(t *testing.T) {
	var dropped atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	defer server.Close()
	onEachCarrier(t, func(t *testing.T, open opener) {
		for _, method := range []string{http.MethodGet, http.MethodDelete, http.MethodPost} {
			for _, body := range []string{"", "{}"} {
				e := open(server.URL)
				if _, err := e.Do(t.Context(), Request{}); err != nil {
					t.Fatal(err)
				}
				_, err := e.Do(t.Context(),
					Request{Method: method, Path: "/drop", Header: Header{}.With("Idempotency-Key", "1"), Body: []byte(body)})
				if times := dropped.Swap(0); times != 1 || !errors.Is(err, ErrNoAnswer) ||
					!strings.HasSuffix(err.Error(), "the connection was closed") {
					t.Errorf("%s %q arrived %d times, and gave %v", method, body, times, err)
				}
			}
		}
	})
}

func TestOnlyARequestThatWasWrittenMayHaveArrived(t *testing.T) {
	onEachCarrier(t, func(t *testing.T, open opener) {
		ctx, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			giveUp()
			<-r.Context().Done()
		}))
		e := open(server.URL)
		for _, want := range []string{"no answer: timed out", "could not connect: timed out"} {
			if _, err := e.Send(ctx, nil, nil); err == nil || err.Error() != want {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		server.Close()
		if _, err := e.Send(t.Context(), nil, nil); err == nil || errors.Is(err, ErrNoAnswer) {
			t.Errorf("with nobody listening: %v", err)
		}
	})
}

func TestARequestSaysNoMoreThanItHas(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " ", r.Header)
	}))
	defer server.Close()
	onEachCarrier(t, func(t *testing.T, open opener) {
		for _, c := range []struct{ method, uri, body, want string }{
			{"GET", "", "", "/ map[User-Agent:[Duly]]"},
			{"GET", "//a%2Fb/../[c];d?e=%2b f&", "", "//a%2Fb/../[c];d?e=%2b%20f& map[User-Agent:[Duly]]"},
			{"POST", "/?", "", "/? map[Content-Length:[0] User-Agent:[Duly]]"},
			{"DELETE", "", "{}", "/ map[Content-Length:[2] Content-Type:[application/json] User-Agent:[Duly]]"},
		} {
			e := open(server.URL)
			e.method = c.method
			if reply, err := e.SendTo(t.Context(), c.uri, nil, []byte(c.body)); string(reply.Body) != c.want {
				t.Errorf("%+v: got %s, %v", c, reply.Body, err)
			}
		}
	})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	server := httptest.NewServer(http.RedirectHandler("/elsewhere", http.StatusTemporaryRedirect))
	defer server.Close()
	onEachCarrier(t, func(t *testing.T, open opener) {
		if reply, err := open(server.URL).Send(t.Context(), nil, nil); reply.Status != http.StatusTemporaryRedirect {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
	client, _ := Network{}.Client(new(secret.Scrubber))
	defer client.CloseIdleConnections()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	response, err := client.Do(request)
	if err != nil || response.StatusCode != http.StatusTemporaryRedirect {
		t.Fatalf("the client got %+v, %v", response, err)
	}
	_ = response.Body.Close()
}

func trusting(server *httptest.Server) Network {
	return Network{TLS: &TLS{CA: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}}
}

// Nothing here connects to anything.
func TestHostsAreWrittenInASCII(t *testing.T) {
	for _, c := range []struct{ url, header, dialled, want string }{
		{"http://Übung.example", "", "xn--bung-zra.example", "xn--bung-zra.example"},
		{"https://my_host:8443", "", "my_host:8443", "my_host:8443"},
		{"http://[fd12::1%25eth0]:81", "", "[fd12::1%eth0]:81", "[fd12::1]:81"},
		{"https://127.0.0.1", "例子.example:1", "127.0.0.1", "xn--fsqu00a.example:1"},
	} {
		e := endpointAt(t, c.url, map[string]secret.Value{"Host": secret.Value(c.header)}, Network{})
		if e.url.Host != c.dialled || e.Host() != c.want {
			t.Errorf("%s: dials %s, with %q", c.url, e.url.Host, e.Host())
		}
	}
}

func TestTheRequestHasItsAddressAndHeaders(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		_, _ = io.WriteString(w,
			strings.Join([]string{r.Host, r.URL.Path, r.URL.Query().Get("q"), user, password, r.Header.Get("A"), r.RemoteAddr}, "|"))
	}))
	defer server.Close()
	address := strings.Replace(server.URL, "//", "//lin:p%40ss@", 1) + "/订 单?q=a b#part"
	if _, err := endpointAt(t, address, nil, Network{}).Send(t.Context(), nil, nil); err == nil || errors.Is(err, ErrNoAnswer) ||
		!strings.Contains(err.Error(), "tls.ca") {
		t.Errorf("with a certificate that nobody vouches for: %v", err)
	}

	e := endpointAt(t, address, map[string]secret.Value{"host": "shop.example"}, trusting(server))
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
