package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/secret"
)

func setEnvironment(t *testing.T, variables ...string) {
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"} {
		t.Setenv(name, "")
		t.Setenv(strings.ToLower(name), "")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

// Nothing here connects to anything.
func TestWhichProxyIsChosen(t *testing.T) {
	setEnvironment(t, "http_proxy=plain:3128", "HTTPS_PROXY=https://lin:hunter22@secure", "NO_PROXY=.corp,10.0.0.0/8, shop:81")
	for _, c := range []struct{ setting, to, want string }{
		{"", "http://example.com", "http://plain:3128"},
		{"", "https://example.com", "https://secure:443"},
		{"", "http://shop", "http://plain:3128"},
		{"", "http://shop:81", ""},
		{"", "https://a.corp", ""},
		{"", "http://10.1.2.3", ""},
		{"", "http://localhost:81", ""},
		{"", "http://127.0.0.1:81", ""},
		{"none", "https://example.com", ""},
		{"socks5://own", "https://a.corp", "socks5://own:1080"},
		{"http://own:1/", "http://127.0.0.1", "http://own:1"},
	} {
		proxies, err := Network{Proxy: secret.URL(c.setting)}.proxies(new(secret.Scrubber))
		to, _ := url.Parse(c.to)
		var got string
		if p := proxies.to(to); p != nil {
			got = p.name
		}
		if err != nil || got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestABadProxyIsRefusedAndNotQuoted(t *testing.T) {
	for _, address := range []string{
		"ftp://lin:hunter2@proxy", "http://lin:hunter2/x@proxy", "http://lin:1#hunter2@proxy", "http://proxy/hunter2.pac",
		"http://lin:hunter2@proxy:0", "http://",
		"http://lin:hunter2@169.254.169.254", "http://0xa9fea9fe:3128",
	} {
		setEnvironment(t)
		_, settingErr := Network{Proxy: secret.URL(address)}.proxies(new(secret.Scrubber))
		setEnvironment(t, "https_proxy="+address)
		for start, err := range map[string]error{"proxy: ": settingErr, "the variable https_proxy: ": ReportEnvironment(slog.Default())} {
			if err == nil || !strings.HasPrefix(err.Error(), start) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s: got %v", address, err)
			}
		}
	}
	// Without a scheme, the password would not be masked.
	if _, err := (Network{Proxy: "lin:hunter2@proxy:3128"}).proxies(new(secret.Scrubber)); err == nil {
		t.Error("a setting without a scheme passed")
	}
}

// The rule is tested as a function: nothing here connects to anything, or asks a real resolver.
func TestAddressRuleBehindAProxy(t *testing.T) {
	asked := 0
	resolve := func(_ context.Context, _, host string) ([]netip.Addr, error) {
		asked++
		switch host {
		case "alias.example":
			return []netip.Addr{netip.MustParseAddr("10.0.0.1"), netip.MustParseAddr("::ffff:169.254.169.254")}, nil
		case "shop.example":
			return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
		}
		return nil, errors.New("no such host")
	}
	for host, want := range map[string]bool{
		"169.254.169.254": true, "169.254.169.254.": true, "2852039166": true, "0xA9FEA9FE": true, "0251.0376.0251.0376": true,
		"169.254.43518": true,
		"169.0xfea9fe":  true, "::ffff:a9fe:a9fe": true, "fe80::1%eth0": true, "100.100.100.200": true,
		"Metadata.Google.Internal.": true, "metadata": true, "instance-data.eu-west-1.compute.internal": true,
		"metadata.tencentyun.com": true,
		"alias.example":           true, "shop.example": false, "only-the-proxy-knows.example": false, "metadata.example": false,
		"127.1": false, "10.0.0.1": false, "169.254.169.254.example": false, "169.254.169.256": false,
	} {
		d := destinations{resolve: resolve}
		asked = 0
		for range 2 {
			if err := d.check(t.Context(), host); errors.Is(err, ErrForbidden) != want || asked > 1 {
				t.Errorf("%s: got %v, after %d questions", host, err, asked)
			}
		}
	}
}

// through returns an endpoint whose proxy is the handler, which passes nothing on. The receiver's name resolves here to the addresses.
func through(t *testing.T, address string, headers map[string]secret.Value, proxy http.HandlerFunc, addresses ...netip.Addr) *Endpoint {
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	e := endpointAt(t, address, headers, Network{Proxy: secret.URL(server.URL)})
	e.carrier.(*standard).transport.destinations.resolve = func(context.Context, string, string) ([]netip.Addr, error) {
		return addresses, nil
	}
	return e
}

func TestWhatAProxyIsAsked(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RequestURI, " ", r.Header.Get("Cache-Control"))
	}
	forwarded := through(t, "http://shop.test/a?b", nil, echo)
	if reply, err := forwarded.Send(t.Context(), nil, nil); string(reply.Body) != "http://shop.test/a?b no-cache" {
		t.Errorf("got %s, %v", reply.Body, err)
	}
	never := func(http.ResponseWriter, *http.Request) { t.Error("the proxy was asked") }
	_, err := through(t, "http://shop.test", map[string]secret.Value{"Host": "other.test"}, never).Send(t.Context(), nil, nil)
	if err == nil || errors.Is(err, ErrNoAnswer) || !strings.Contains(err.Error(), "Host header") {
		t.Errorf("with another host in the header: %v", err)
	}
	_, err = through(t, "http://shop.test", nil, never, netip.MustParseAddr("169.254.0.1")).Send(t.Context(), nil, nil)
	if !errors.Is(err, ErrForbidden) {
		t.Errorf("with a forbidden destination: %v", err)
	}
}

func TestAProxysOwnAnswerIsNotTheReceivers(t *testing.T) {
	const notSent, mayHaveArrived, reply = "could not connect through the proxy", "no answer through the proxy", "reply"
	for _, c := range []struct {
		scheme              string
		status              int
		header, value, want string
	}{
		{"https", 403, "A", "", notSent},
		{"https", 502, "A", "", notSent},
		{"http", 407, "A", "", notSent},
		{"http", 400, "X-Squid-Error", "ERR_INVALID_URL 0", notSent},
		{"http", 503, "X-Squid-Error", "ERR_CONNECT_FAIL 111", notSent},
		{"http", 502, "Proxy-Status", "edge; error=dns_error", notSent},
		{"http", 502, "X-Squid-Error", "ERR_ZERO_SIZE_OBJECT 0", mayHaveArrived},
		{"http", 503, "Proxy-Status", "edge; error=connection_terminated", mayHaveArrived},
		{"http", 503, "Server", "tinyproxy/1.11.1", mayHaveArrived},
		{"http", 502, "A", "", reply},
		{"http", 404, "Proxy-Status", "edge; received-status=404", reply},
	} {
		got, err := through(t, c.scheme+"://shop.test", nil, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set(c.header, c.value)
			w.WriteHeader(c.status)
		}).Send(t.Context(), nil, []byte("{}"))
		if c.want == reply {
			if !strings.HasPrefix(got.String(), fmt.Sprintf("HTTP %d through the proxy", c.status)) {
				t.Errorf("%+v: got %s, %v", c, got, err)
			}
		} else if err == nil || !strings.HasPrefix(err.Error(), c.want) || errors.Is(err, ErrNoAnswer) != (c.want == mayHaveArrived) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}

func TestASecureProxyIsNotTakenForTheReceiver(t *testing.T) {
	receiver := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusNoContent)
	}))
	defer receiver.Close()
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || len(r.TLS.PeerCertificates) > 0 || r.TLS.ServerName != "" {
			t.Errorf("the proxy got %s for %q, with %d certificates", r.Method, r.TLS.ServerName, len(r.TLS.PeerCertificates))
			return
		}
		far, err := Dial(r.Context(), receiver.Listener.Addr().String(), nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer far.Close()
		near, _, _ := http.NewResponseController(w).Hijack()
		defer near.Close()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	proxy.EnableHTTP2, proxy.TLS = true, &tls.Config{ClientAuth: tls.RequestClientCert}
	proxy.StartTLS()
	defer proxy.Close()
	network := trusting(proxy)
	network.Proxy, network.TLS.ServerName = secret.URL(proxy.URL), "example.com"
	network.TLS.Cert, network.TLS.Key = newCertificate(t)
	if reply, err := endpointAt(t, receiver.URL, nil, network).Send(t.Context(), nil, nil); reply.Status != http.StatusNoContent {
		t.Errorf("got %+v, %v", reply, err)
	}
}
