package channeltest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"testing"
)

// HTTP is the Fake of a vendor that speaks HTTP.
type HTTP struct {
	// Aside, unless it is nil, sees each request first, and reports whether it answered it: one for a token, say.
	Aside func(w http.ResponseWriter, r *http.Request) bool
	// Read reads a message as the vendor would.
	Read func(r *http.Request, body []byte) Received
	// Replies has the vendor's words for Accept, Fail, Throttle and Refuse.
	Replies map[Answer]Reply
}

// Reply is an answer over HTTP. Status is 200 if it is 0.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Write sends the reply.
func (r Reply) Write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(cmp.Or(r.Status, http.StatusOK))
	_, _ = io.WriteString(w, r.Body)
}

// Serve implements Fake.
func (h HTTP) Serve(t *testing.T, script *Script) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.Aside != nil {
			if answered := h.Aside(w, r); answered {
				return
			}
		}
		body, _ := io.ReadAll(r.Body)
		answer := script.Take(h.Read(r, body))
		h.reply(answer, r).Write(w)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func (h HTTP) reply(answer Answer, r *http.Request) Reply {
	switch answer {
	case LoseReply:
		panic(http.ErrAbortHandler)
	case emptyObject:
		return Reply{Body: "{}"}
	case webPage:
		return Reply{Body: "<html>Sign in to use this network</html>"}
	case cutOff:
		reply := h.Replies[Accept]
		header := http.Header{"Content-Length": {fmt.Sprint(len(reply.Body))}}
		return Reply{Status: reply.Status, Header: header, Body: reply.Body[:len(reply.Body)-1]}
	case badGateway:
		return Reply{Status: http.StatusBadGateway, Body: "<html>Bad Gateway</html>"}
	case tooManyRequests:
		return Reply{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"7"}}}
	case echo:
		body := fmt.Sprintf("no access with %s to %s", r.Header.Get("Authorization"), r.RequestURI)
		return Reply{Status: http.StatusForbidden, Body: body}
	default:
		return h.Replies[answer]
	}
}
