package console

import (
	"bytes"
	"io"
	"net/http"
)

// inProcess hands a client's requests straight to a handler.
type inProcess struct{ handler http.Handler }

func (t inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := &recording{header: http.Header{}, status: http.StatusOK}
	t.handler.ServeHTTP(reply, r)
	return &http.Response{StatusCode: reply.status, Header: reply.header, Body: io.NopCloser(&reply.Buffer), Request: r}, nil
}

type recording struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recording) Header() http.Header    { return r.header }
func (r *recording) WriteHeader(status int) { r.status = status }
