package outbound

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// The rule is tested as a function: nothing here connects to anything.
func TestAddressRule(t *testing.T) {
	for text, want := range map[string]bool{
		"169.254.169.254": true, "169.254.0.1": true, "::ffff:169.254.169.254": true, "64:ff9b::a9fe:a9fe": true,
		"fe80::1": true, "fe80::1%eth0": true, "fd00:ec2::254": true, "100.100.100.200": true, "168.63.129.16": true,
		"127.0.0.1": false, "::1": false, "10.0.0.1": false, "169.255.0.1": false, "fd12::1": false, "64:ff9b::a00:1": false,
	} {
		address := netip.MustParseAddr(text)
		err := checkAddress("tcp", netip.AddrPortFrom(address, 80).String(), nil)
		if Forbidden(address) != want || errors.Is(err, ErrForbidden) != want {
			t.Errorf("%s: Forbidden is %v, and checkAddress gives %v", text, Forbidden(address), err)
		}
	}
	if checkAddress("tcp", "unresolved:80", nil) == nil {
		t.Error("a name passed as an address")
	}
}

func TestNewEndpointNamesTheFaultAndQuotesNoSecret(t *testing.T) {
	for _, c := range []struct{ url, header, value, field string }{
		{"ftp://lin:hunter2@127.0.0.1", "A", "", "url"},
		{"http://lin:hunter2%@127.0.0.1", "A", "", "url"},
		{"http:///hook", "A", "", "url"},
		{"http://127.0.0.1:65536", "A", "", "url"},
		{"http://127.0.0.1", "A", "hunter2\r\nB: c", "headers.A"},
		{"http://127.0.0.1", "Idempotency-Key", "hunter2", "headers.Idempotency-Key"},
		{"http://127.0.0.1", "webhook-id", "hunter2", "headers.webhook-id"},
	} {
		_, err := NewEndpoint(http.MethodPost, secret.URL(c.url), map[string]secret.Value{c.header: secret.Value(c.value)}, Network{},
			new(secret.Scrubber))
		if err == nil || !strings.HasPrefix(err.Error(), c.field+": ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const absent = -1
	now := time.Date(2027, 3, 1, 9, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "0": 0, "99999999999999999999": (1<<32 - 1) * time.Second,
		"Mon, 01 Mar 2027 09:00:30 GMT": 30 * time.Second, "Mon, 01 Mar 2027 08:00:00 GMT": 0,
		"": absent, "-5": absent, "1.5": absent, "soon": absent,
	} {
		got, given := Reply{Header: http.Header{"Retry-After": {text}}}.RetryAfter(now)
		if given != (want != absent) || (given && got != want) {
			t.Errorf("%q: got %v, %v", text, got, given)
		}
	}
}
