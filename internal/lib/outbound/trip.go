package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// ErrDeclined marks a request that an HTTP/2 server has promised not to have begun on, as it does when it retires a connection.
var ErrDeclined = i18n.Errorf("the receiver did not take the request up, and asks for it again")

var errConnectionClosed = i18n.Errorf("the connection was closed")

// trip follows one request through net/http, to stop a second sending and to know whether there was a first.
//
// That package repeats a request without a body whatever it is told. But each time it asks for the proxy or reports a connection.
type trip struct {
	// caller is the context that the request came with.
	caller     context.Context
	via        *proxy
	repeatable bool
	trace      httptrace.ClientTrace
	// stop is nil without TLS, where there is no HTTP/2.
	stop context.CancelFunc

	connected, written, stopped, askedForCertificate atomic.Bool
	// secure is the connection, if that has TLS.
	secure atomic.Pointer[tls.Conn]
}

type tripKey struct{}

func tripOf(ctx context.Context) *trip { return ctx.Value(tripKey{}).(*trip) }

// beginTrip returns a copy of the request that reports to the trip.
func beginTrip(request *http.Request, via *proxy, repeatable bool) (*trip, *http.Request) {
	t := &trip{caller: request.Context(), via: via, repeatable: repeatable}
	t.trace = httptrace.ClientTrace{GotConn: t.gotConnection, WroteHeaders: func() { t.written.Store(true) }}
	ctx := httptrace.WithClientTrace(context.WithValue(t.caller, tripKey{}, t), &t.trace)
	if request.URL.Scheme == "https" {
		ctx, t.stop = context.WithCancel(ctx)
	}
	request = request.WithContext(ctx)
	request.GetBody = nil
	return t, request
}

// repeats reports whether net/http is about to send again what it must not.
func (t *trip) repeats() bool {
	if t.repeatable || !t.written.Load() {
		return false
	}
	t.stopped.Store(true)
	return true
}

// route is asked before each try, but for those on an HTTP/2 connection that is open.
func (t *trip) route() (*url.URL, error) {
	switch {
	case t.repeats():
		return nil, errConnectionClosed
	case t.via == nil:
		return nil, nil
	}
	return t.via.url, nil
}

func (t *trip) gotConnection(got httptrace.GotConnInfo) {
	if secure, ok := got.Conn.(*tls.Conn); ok {
		t.secure.Store(secure)
	}
	t.connected.Store(true)
	if t.repeats() && t.stop != nil {
		t.stop()
	}
}

// explain says what went wrong, with ErrNoAnswer unless it is certain that the receiver has not had the request.
func (t *trip) explain(err error) error {
	givenUp := t.caller.Err() != nil
	// When a request is given up, net/http returns without waiting for its writer.
	sent := t.written.Load() || (givenUp && t.connected.Load())
	if alert := lastRead(t.secure.Load(), err); endsHandshake(alert) {
		err = alert
	}
	switch {
	case endsHandshake(err):
		// Under TLS 1.3 this comes after the request was written, but from a server that has read none of it.
		sent = false
	case givenUp:
		err = errTimedOut
	case declined(err):
		return ErrDeclined
	case t.stopped.Load(), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = errConnectionClosed
	default:
		err = withRemedy(err)
	}
	if !sent && !givenUp && t.askedForCertificate.Load() {
		err = i18n.Errorf("%w; the receiver asks for a client certificate, so give one that it trusts in tls.cert and tls.key", err)
	}
	switch {
	case sent && t.via != nil:
		return i18n.Errorf("%w through %s: %w", ErrNoAnswer, t.via.describe(), err)
	case sent:
		return i18n.Errorf("%w: %w", ErrNoAnswer, err)
	case t.via != nil:
		return t.via.notReached(err)
	}
	return i18n.Errorf("could not connect: %w", err)
}

// declined knows a GOAWAY that leaves the request out, and a REFUSED_STREAM. net/http gives these only as text.
// If that changes, a test fails, and meanwhile they count as unanswered.
func declined(err error) bool {
	cause, cannotRetry := strings.CutPrefix(err.Error(), "http2: Transport: cannot retry err [")
	return cannotRetry && (strings.Contains(cause, "graceful shutdown GOAWAY") || strings.Contains(cause, "REFUSED_STREAM"))
}
