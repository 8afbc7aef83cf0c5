package outbound

import (
	"bytes"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// standard is the carrier that is built on net/http.
type standard struct {
	transport *transport
	origin    url.URL
	forwarder *proxy
}

func newStandard(t *transport, to *url.URL) *standard {
	return &standard{t, url.URL{Scheme: to.Scheme, Host: to.Host}, t.forwarder(to)}
}

func (s *standard) close() { s.transport.CloseIdleConnections() }

func (s *standard) carry(ctx context.Context, m message, successLimit int) (Reply, error) {
	request, err := s.request(m)
	if err != nil {
		return Reply{}, err
	}
	response, err := s.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	reply, limit := readReply(response, successLimit)
	reply.via = s.forwarder
	return reply.unpacked(limit), nil
}

func (s *standard) request(m message) (request http.Request, err error) {
	to := s.origin
	to.RawPath, to.RawQuery, to.ForceQuery = strings.Cut(m.uri, "?")
	to.Path, err = url.PathUnescape(to.RawPath)
	if err != nil {
		return request, i18n.Errorf("the URL's path has a %% that begins no escape; write it as %%25")
	}
	header := make(http.Header, len(m.configured)+len(m.added))
	maps.Copy(header, m.configured)
	values := make([]string, len(m.added)) // one allocation for all
	for i, f := range m.added {
		values[i] = f.value
		header[http.CanonicalHeaderKey(f.name)] = values[i : i+1 : i+1]
	}
	request = http.Request{Method: m.method, URL: &to, Host: header.Get("Host"), Header: header, ContentLength: int64(len(m.body))}
	if len(m.body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(m.body))
	}
	return request, nil
}
