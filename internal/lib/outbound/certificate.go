package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// certificateAlerts are those with which a server ends a handshake over the client's certificate: handshake_failure,
// the five about a certificate, unknown_ca, access_denied, decrypt_error and certificate_required.
var certificateAlerts = []tls.AlertError{40, 42, 43, 44, 45, 46, 48, 49, 51, 116}

// presenting shows the certificate to any server that asks, whichever authorities that names: its refusal says more than silence.
func presenting(certificates []tls.Certificate) func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
	return func(request *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		tripOf(request.Context()).askedForCertificate.Store(true)
		if len(certificates) == 0 {
			return new(tls.Certificate), nil
		}
		return &certificates[0], nil
	}
}

// endsHandshake reports whether the server sent one of certificateAlerts. An alert's own type is private, but it prints alike.
func endsHandshake(err error) bool {
	remote, ok := errors.AsType[*net.OpError](err)
	// English only: these are the words of package tls.
	return ok && remote.Op == "remote error" &&
		slices.ContainsFunc(certificateAlerts, func(alert tls.AlertError) bool { return alert.Error() == remote.Err.Error() })
}

// lastRead returns what ended the reading of a connection, which may be nil, after its request has failed.
// net/http may have reported its writer's failure instead. An HTTP/2 connection may still serve others, so it is
// left alone unless that failure says that it is closed.
func lastRead(secure *tls.Conn, failure error) error {
	if secure == nil {
		return nil
	}
	isShared := secure.ConnectionState().NegotiatedProtocol == "h2"
	if isShared && !strings.Contains(failure.Error(), "http2: client conn is closed") {
		return nil
	}
	_ = secure.SetReadDeadline(time.Unix(1, 0))
	_, err := secure.Read(make([]byte, 1)) // TLS repeats its first error
	return err
}

// withRemedy adds what to do about a server's certificate that cannot be verified.
func withRemedy(err error) error {
	if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName {
		return i18n.Errorf("%w; use a name that the certificate has, in the URL or in tls.server_name", err)
	}
	if _, unknown := errors.AsType[x509.UnknownAuthorityError](err); unknown {
		return i18n.Errorf("%w; give the authority's certificate in tls.ca, or for the whole server in the file that SSL_CERT_FILE names",
			err)
	}
	return err
}
