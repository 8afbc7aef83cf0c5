package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const proxyPassword = "proxy-password"

// forwardProxy is a real Tinyproxy, which demands a password.
type forwardProxy struct {
	*process
	address string
}

func startProxy(t *testing.T) forwardProxy {
	program, address := storetest.Need(t, "DULY_TEST_TINYPROXY"), lastingAddress(t)
	host, port, _ := net.SplitHostPort(address)
	config := filepath.Join(t.TempDir(), "tinyproxy.conf")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "Listen %s\nPort %s\nTimeout 60\nLogLevel Info\nBasicAuth duly %s\n",
		host, port, proxyPassword), 0o600))
	p := forwardProxy{supervise(t, exec.Command(program, "-d", "-c", config)), address}
	p.prints("Accepting connections")
	return p
}

func (p forwardProxy) url(password string) string { return "http://duly:" + password + "@" + p.address }

// outside respells a URL on loopback, so that the environment's proxy applies to it. The proxy still reads it as loopback.
func outside(url string) string { return strings.Replace(url, "127.0.0.1", "127.1", 1) }

func testCertificate(t *testing.T, name string) string {
	return filepath.Join(storetest.Need(t, "DULY_TEST_TLS"), name)
}

func testPEM(t *testing.T, name string) string {
	text, err := os.ReadFile(testCertificate(t, name))
	must(t, err)
	return string(text)
}

// privateServer has a certificate of the tests' own authority, and speaks HTTP/2.
func privateServer(t *testing.T, clients tls.ClientAuthType, handler http.HandlerFunc) string {
	pair, err := tls.LoadX509KeyPair(testCertificate(t, "server.pem"), testCertificate(t, "server.key"))
	must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.EnableHTTP2, server.Config.ErrorLog = true, log.New(io.Discard, "", 0)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: clients, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AppendCertsFromPEM([]byte(testPEM(t, "ca.pem")))
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// tryOnce makes a target that bears no repeat, and returns all that the API says of its task once that is in the state.
func (c caller) tryOnce(name, url string, state wire.State, settings ...string) string {
	c.t.Helper()
	c.target(name, url, append(settings, `"idempotent": false, "retry": {"attempts": 1}`)...)
	c.add(name, name, "0s")
	c.await(name, state)
	return c.get(taskPath(name)).body
}

func TestADeliveryGoesThroughAProxyToAReceiverThatDemandsACertificate(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t)
	var requests atomic.Int32
	url := privateServer(t, tls.RequireAndVerifyClientCert, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		fmt.Fprintf(w, `{"proceed": true, "seen": "%s over %s%s"}`,
			r.TLS.PeerCertificates[0].Subject.CommonName, r.Proto, r.Header.Get("Proxy-Authorization"))
	})
	n := newSite(t, storetest.SQLite).start()
	via := fmt.Sprintf(`"proxy": %q`, proxy.url(proxyPassword))
	trust := fmt.Sprintf(`"tls": {"ca": %q}`, testPEM(t, "ca.pem"))
	identity := fmt.Sprintf(`"tls": {"ca": %q, "cert": %q, "key": %q}`,
		testPEM(t, "ca.pem"), testPEM(t, "client.pem"), testPEM(t, "client.key"))

	guard := fmt.Sprintf(`"guard": {"url": %q, %s, %s}`, url, via, identity)
	contains(t, n.tryOnce("good", url, wire.Delivered, via, identity, guard), `duly over HTTP/2.0"`)
	proxy.prints("CONNECT " + strings.TrimPrefix(url, "https://"))
	lacks(t, n.get("/v1/targets/good").body, proxyPassword, "PRIVATE KEY")

	// None of these can have arrived, so none is unconfirmed.
	contains(t, n.tryOnce("nameless", url, wire.Dead, via, trust), "tls.cert")
	contains(t, n.tryOnce("distrustful", url, wire.Dead, via), "tls.ca")
	refused := n.tryOnce("mistaken", url, wire.Dead, fmt.Sprintf(`"proxy": %q`, proxy.url("wrong-password")), identity)
	contains(t, refused, "the proxy http://"+proxy.address, "check the user and password")
	lacks(t, refused+n.output(), "wrong-password", proxyPassword)
	equal(t, "the requests of the guard and the delivery", requests.Load(), 2)
}

func TestTheEnvironmentsProxy(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t)
	receiver := newReceiver(t, func(_ http.ResponseWriter, d delivery) {
		if d.taskID == "dropped" {
			panic(http.ErrAbortHandler)
		}
	})
	var pinged atomic.Bool
	monitor := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		pinged.Store(r.Header.Get("Via") != "")
	}))
	defer monitor.Close()
	s := newSite(t, storetest.SQLite)
	s.env = append(s.env, "HTTP_PROXY="+proxy.url(proxyPassword))
	n := s.start("--ping-url", outside(monitor.URL))
	contains(t, n.output(), "environment's proxy", `"HTTP_PROXY":"http://`+proxy.address)

	n.tryOnce("far", outside(receiver.url), wire.Delivered)
	contains(t, receiver.await("far", 1).header.Get("Via"), "tinyproxy")
	n.tryOnce("near", receiver.url, wire.Delivered)
	equal(t, "the Via of a request to loopback", receiver.await("near", 1).header.Get("Via"), "")
	contains(t, n.tryOnce("away", outside("http://"+lastingAddress(t)), wire.Dead), "from HTTP_PROXY", "NO_PROXY", "proxy: none")
	contains(t, n.tryOnce("dropped", outside(receiver.url), wire.Unconfirmed), "through the proxy")
	equal(t, "the requests that were dropped", len(receiver.got("dropped")), 1)
	eventually(t, "a ping through the proxy", pinged.Load)
	lacks(t, n.output(), proxyPassword)

	s.run("duly", "get", "targets", "--url", outside(n.url), "--token", adminToken).exits(0)
	proxy.prints("GET " + outside(n.url) + "/v1/")

	s.env = append(s.env, "HTTPS_PROXY=socks4://duly:"+proxyPassword+"@"+proxy.address)
	contains(t, s.launch().exits(1), "the variable HTTPS_PROXY: must be like")
}

func TestEveryChannelUsesItsProxy(t *testing.T) {
	t.Parallel()
	proxy := startProxy(t)
	bypassed := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s came directly", r.URL) }))
	defer bypassed.Close()
	n := newSite(t, storetest.SQLite).start()
	const phone = "+8613800138000"
	for name, c := range map[string]struct{ settings, to string }{
		"slack":      {`"url": "URL/hook"`, "lin"},
		"dingtalk":   {`"url": "URL"`, "lin"},
		"wecom":      {`"url": "URL"`, "lin"},
		"feishu":     {`"url": "URL/hook"`, "lin"},
		"wecom-app":  {`"base_url": "URL", "corp_id": "c", "agent_id": 1, "secret": "s"`, "lin"},
		"feishu-app": {`"base_url": "URL", "app_id": "a", "app_secret": "s"`, "lin@example.com"},
		"aliyun-sms": {
			`"base_url": "URL", "access_key_id": "a", "access_key_secret": "s", "sign_name": "n", "template_code": "SMS_1"`, phone,
		},
		"twilio": {
			`"base_url": "URL", "account_sid": "AC` + strings.Repeat("0", 32) + `", "auth_token": "t", "from": "+15005550006"`, phone,
		},
	} {
		settings := strings.ReplaceAll(c.settings, "URL", bypassed.URL)
		n.call(http.StatusCreated, "PUT /v1/targets/"+name, fmt.Sprintf(`{"type": %q, "proxy": %q, %s}`,
			name, proxy.url("wrong"), settings))
		contains(t, n.command("target", "test", name, "--to", c.to).exits(1), "could not connect through the proxy")
	}
}

func TestAPrivateAuthorityForTheWholeProgram(t *testing.T) {
	t.Parallel()
	var pinged atomic.Bool
	monitor := privateServer(t, tls.NoClientCert, func(http.ResponseWriter, *http.Request) { pinged.Store(true) })
	s := newSite(t, storetest.SQLite)
	untrusting := s.env
	s.env = append(s.env, "SSL_CERT_FILE="+testCertificate(t, "ca.pem"))
	n := s.start("--ping-url", monitor, "--tls-cert", testCertificate(t, "server.pem"), "--tls-key", testCertificate(t, "server.key"))
	eventually(t, "a ping", pinged.Load)
	list := []string{"get", "targets", "--url", n.url, "--token", adminToken}
	s.run("duly", list...).exits(0)
	contains(t, spawn(t, s.home, untrusting, "duly", list...).exits(1), "SSL_CERT_FILE")
}
