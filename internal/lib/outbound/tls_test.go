package outbound

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// newCertificate makes one that signs itself.
func newCertificate(t *testing.T) (cert string, key secret.Value) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := x509.MarshalPKCS8PrivateKey(private)
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	return string(certificatePEM), secret.Value(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}))
}

func TestARefusedClientCertificateMeansThatNothingWasSent(t *testing.T) {
	cert, key := newCertificate(t)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(cert))
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		for _, protocol := range []string{"HTTP/1.1", "HTTP/2.0"} {
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }))
			server.EnableHTTP2, server.Config.ErrorLog = protocol == "HTTP/2.0", log.New(io.Discard, "", 0)
			server.TLS = &tls.Config{MaxVersion: version, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted}
			server.StartTLS()
			t.Cleanup(server.Close)
			known, stranger := trusting(server), trusting(server)
			known.TLS.Cert, known.TLS.Key = cert, key
			stranger.TLS.Cert, stranger.TLS.Key = newCertificate(t)
			if reply, err := endpointAt(t, server.URL, nil, known).Send(t.Context(), nil, nil); string(reply.Body) != protocol {
				t.Errorf("%s, %s: got %s, %v", tls.VersionName(version), protocol, reply.Body, err)
			}
			for _, network := range []Network{trusting(server), stranger} {
				for _, size := range []int{0, 2, 1 << 20} {
					_, err := endpointAt(t, server.URL, nil, network).Send(t.Context(), nil, make([]byte, size))
					if err == nil || errors.Is(err, ErrNoAnswer) || !strings.Contains(err.Error(), "tls.cert") {
						t.Errorf("%s, %s, %d bytes: got %v", tls.VersionName(version), protocol, size, err)
					}
				}
			}
		}
	}
}

func TestTLSSettingsWorkOrAreRefused(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	network := trusting(server)
	network.TLS.ServerName = "other.test"
	if _, err := endpointAt(t, server.URL, nil, network).Send(t.Context(), nil, nil); err == nil || errors.Is(err, ErrNoAnswer) ||
		!strings.Contains(err.Error(), "tls.server_name") {
		t.Errorf("with another name: %v", err)
	}
	if _, err := NewEndpoint(http.MethodPost, "http://127.0.0.1", nil, network, new(secret.Scrubber)); err == nil ||
		!strings.HasPrefix(err.Error(), "tls: ") {
		t.Errorf("without https: %v", err)
	}
}

// scriptedHTTP2 accepts the first request. It leaves the others to answer, and counts them. It answers no ping.
func scriptedHTTP2(t *testing.T, answer func(f *http2.Framer, stream uint32) error) (*Endpoint, *atomic.Int32) {
	var accepted bytes.Buffer
	_ = hpack.NewEncoder(&accepted).WriteField(hpack.HeaderField{Name: ":status", Value: "204"})
	var begun atomic.Bool
	var others atomic.Int32
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{NextProtos: []string{"h2"}}
	type protocols = map[string]func(*http.Server, *tls.Conn, http.Handler)
	server.Config.TLSNextProto = protocols{"h2": func(_ *http.Server, c *tls.Conn, _ http.Handler) {
		_, _ = io.ReadFull(c, make([]byte, len(http2.ClientPreface)))
		framer := http2.NewFramer(c, c)
		_ = framer.WriteSettings()
		for frame, err := framer.ReadFrame(); err == nil; frame, err = framer.ReadFrame() {
			switch stream := frame.Header().StreamID; {
			case frame.Header().Type != http2.FrameHeaders:
			case !begun.Swap(true):
				_ = framer.WriteHeaders(http2.HeadersFrameParam{
					StreamID: stream, BlockFragment: accepted.Bytes(), EndHeaders: true, EndStream: true,
				})
			default:
				others.Add(1)
				if answer(framer, stream) != nil {
					return
				}
			}
		}
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	return endpointAt(t, server.URL, nil, trusting(server)), &others
}

func TestHTTP2SendsNothingAgain(t *testing.T) {
	for name, c := range map[string]struct {
		answer   func(*http2.Framer, uint32) error
		declines bool
	}{
		"a GOAWAY before it": {func(f *http2.Framer, stream uint32) error { return f.WriteGoAway(stream-2, http2.ErrCodeNo, nil) }, true},
		"a refused stream": {func(f *http2.Framer, stream uint32) error {
			return f.WriteRSTStream(stream, http2.ErrCodeRefusedStream)
		}, true},
		"a protocol error": {func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, http2.ErrCodeProtocol) }, false},
		"a GOAWAY after it": {func(f *http2.Framer, stream uint32) error {
			return errors.Join(f.WriteGoAway(stream, http2.ErrCodeNo, nil), io.EOF)
		}, false},
		"a hang-up": {func(*http2.Framer, uint32) error { return io.EOF }, false},
	} {
		for _, body := range []string{"", "{}"} {
			e, arrived := scriptedHTTP2(t, c.answer)
			if _, err := e.Send(t.Context(), nil, nil); err != nil {
				t.Fatal(err)
			}
			want := ErrNoAnswer
			if c.declines && body != "" { // for one without a body, net/http keeps the cause to itself
				want = ErrDeclined
			}
			if _, err := e.Send(t.Context(), nil, []byte(body)); !errors.Is(err, want) || arrived.Load() != 1 {
				t.Errorf("%s, with %q: it arrived %d times, and gave %v", name, body, arrived.Load(), err)
			}
		}
	}
}

func TestADeadHTTP2ConnectionIsFound(t *testing.T) {
	e, _ := scriptedHTTP2(t, func(*http2.Framer, uint32) error { return nil })
	pings := e.carrier.(*standard).transport.inner.HTTP2
	pings.SendPingTimeout, pings.PingTimeout = pings.SendPingTimeout/30, pings.PingTimeout/30
	if _, err := e.Send(t.Context(), nil, nil); err != nil {
		t.Fatal(err)
	}
	// The request has no deadline, so only a ping can end it.
	if _, err := e.Send(t.Context(), nil, []byte("{}")); !errors.Is(err, ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
}
