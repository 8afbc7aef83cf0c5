package outbound

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// NoProxy is the value of the setting "proxy" that connects directly, whatever the environment says.
const NoProxy = "none"

// proxyPorts has the kinds of proxy, with the port that each has by default.
var proxyPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// proxy is a forward proxy.
type proxy struct {
	// url is for net/http. It says http for a proxy that is secure, since the dialer sees to that:
	// net/http would show the proxy the receiver's client certificate, and expect the receiver's name of it.
	url    *url.URL
	secure bool
	// name has no password.
	name string
	// variable is that of the environment which names it, or empty for the setting.
	variable string
}

// describe says which proxy it is and, if no setting shows that, why it is used and how to avoid it.
func (p *proxy) describe() i18n.Text {
	if p.variable == "" {
		return i18n.Say("the proxy %s", p.name)
	}
	return i18n.Say("the proxy %s (from %s; to go round it, list the host in NO_PROXY or set proxy: none)", p.name, p.variable)
}

// forwards reports whether the proxy reads and passes on a request to the address, where it otherwise opens a tunnel.
func (p *proxy) forwards(to *url.URL) bool {
	return p != nil && p.url.Scheme == "http" && to.Scheme == "http"
}

// parseProxy makes the password known. Its errors never quote the address.
func parseProxy(address, variable string, known *secret.Scrubber) (*proxy, error) {
	parsed, err := url.Parse(address)
	if err != nil || proxyPorts[parsed.Scheme] == "" || !isOnlyHost(parsed) {
		return nil, i18n.Errorf("must be like http://user:password@host:3128, or begin with https:// or socks5://, " +
			"with no path and with special characters percent-encoded")
	}
	port := cmp.Or(parsed.Port(), proxyPorts[parsed.Scheme])
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return nil, i18n.Errorf("must have a port from 1 to 65535")
	}
	if forbiddenAsWritten(parsed.Hostname()) {
		return nil, i18n.Errorf("%w; give the proxy's own address", ErrForbidden)
	}
	if parsed.User != nil {
		password, _ := parsed.User.Password()
		known.Add(password)
		known.Add(basicLogin(parsed.User))
	}
	parsed.Host = net.JoinHostPort(parsed.Hostname(), port)
	p := &proxy{url: parsed, secure: parsed.Scheme == "https", name: parsed.Scheme + "://" + parsed.Host, variable: variable}
	if p.secure {
		p.url.Scheme = "http"
	}
	return p, nil
}

// isOnlyHost reports whether a URL has a host, and nothing after it.
func isOnlyHost(address *url.URL) bool {
	return address.Hostname() != "" && strings.Trim(address.Path, "/") == "" && address.RawQuery == "" && address.Fragment == ""
}

func basicLogin(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

// proxies says which proxy a request goes through.
type proxies struct {
	http, https *proxy
	// excepted is nil if there are no exceptions.
	excepted func(*url.URL) bool
}

// to returns nil for a direct connection.
func (p proxies) to(address *url.URL) *proxy {
	chosen := p.http
	if address.Scheme == "https" {
		chosen = p.https
	}
	if chosen == nil || (p.excepted != nil && p.excepted(address)) {
		return nil
	}
	return chosen
}

func (n Network) proxies(known *secret.Scrubber) (proxies, error) {
	switch n.Proxy {
	case "":
		return environmentProxies(known)
	case NoProxy:
		return proxies{}, nil
	}
	p, err := parseProxy(string(n.Proxy), "", known)
	if err != nil {
		return proxies{}, problem.Field("proxy", "%s; or write %s for a direct connection", err, NoProxy)
	}
	return proxies{http: p, https: p}, nil
}

// environmentProxies refuses a variable that is malformed, which net/http would pass over, and so connect directly.
func environmentProxies(known *secret.Scrubber) (proxies, error) {
	plain, plainErr := environmentProxy("HTTP_PROXY", known)
	secure, secureErr := environmentProxy("HTTPS_PROXY", known)
	// The library is asked only about NO_PROXY and loopback, so any proxy will do.
	_, exceptions := lookUp("NO_PROXY")
	choose := (&httpproxy.Config{HTTPProxy: "any", HTTPSProxy: "any", NoProxy: exceptions}).ProxyFunc()
	return proxies{plain, secure, func(address *url.URL) bool {
		chosen, _ := choose(address) // it fails only under CGI
		return chosen == nil
	}}, errors.Join(plainErr, secureErr)
}

func environmentProxy(name string, known *secret.Scrubber) (*proxy, error) {
	variable, address := lookUp(name)
	if address == "" {
		return nil, nil
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	p, err := parseProxy(address, variable, known)
	if err != nil {
		return nil, i18n.Errorf("the variable %s: %w", variable, err)
	}
	return p, nil
}

// lookUp reads a variable in upper case, or else in lower.
func lookUp(name string) (variable, value string) {
	if os.Getenv(name) == "" {
		name = strings.ToLower(name)
	}
	return name, strings.TrimSpace(os.Getenv(name))
}

// ReportEnvironment checks the variables that name proxies, and logs those that are set, without passwords.
func ReportEnvironment(log *slog.Logger) error {
	found, err := environmentProxies(new(secret.Scrubber))
	if err != nil {
		return err
	}
	var variables []any
	for _, p := range []*proxy{found.http, found.https} {
		if p != nil {
			variables = append(variables, p.variable, p.name)
		}
	}
	if variables == nil {
		return nil
	}
	// Without exceptions, the variables were probably set for something else on this host.
	level := slog.LevelInfo
	_, exceptions := lookUp("NO_PROXY")
	if exceptions == "" {
		level = slog.LevelWarn
	}
	log.Log(context.Background(), level, "HTTP requests go through the environment's proxy, those to internal receivers too; "+
		"list the hosts to reach directly in NO_PROXY, or give their definitions proxy: none", append(variables, "NO_PROXY", exceptions)...)
	return nil
}
