package outbound

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// MaxReplyBytes is how much of a reply's body is read, and the most that its headers may take.
const MaxReplyBytes = 64 << 10

// Reply is the start of an answer.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Whole is false if Body is only a part: the rest was too long, or never came.
	Whole bool
	// via is the proxy that forwarded the request, and so may have made the answer itself.
	via *proxy
}

// readReply reads the body of a 2xx up to successLimit, and any other up to MaxReplyBytes.
func readReply(response *http.Response, successLimit int) (reply Reply, limit int) {
	reply, limit = Reply{Status: response.StatusCode, Header: response.Header, Whole: true}, MaxReplyBytes
	if reply.Status/100 == 2 {
		limit = successLimit
	}
	// After a switch of protocols the body is the connection itself, which no context would end.
	if response.Body != http.NoBody && reply.Status != http.StatusSwitchingProtocols {
		var err error
		reply.Body, err = io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
		reply.Whole = err == nil && len(reply.Body) <= limit
	}
	return reply, limit
}

// Status names an HTTP status.
func Status(status int) i18n.Text { return i18n.Say("HTTP %d", status) }

// Summary gives the status and, for anything but a success, the body.
func (r Reply) Summary() i18n.Text {
	if r.Status/100 == 2 {
		// Every delivery stores this, and it reads the same in every language, so it is spared the cost of a code.
		return i18n.Verbatim("HTTP " + strconv.Itoa(r.Status))
	}
	status := Status(r.Status)
	if r.via != nil {
		status = i18n.Say("HTTP %d through %s", r.Status, r.via.describe())
	}
	return i18n.Join("%s: %s", status, i18n.Verbatim(string(r.Text())))
}

// String is Summary in English.
//
// English only: it is for logs and tests.
func (r Reply) String() string { return r.Summary().String() }

// Headers returns the headers as an expression's variable. A map cannot ignore case,
// so it has each in lower case, and under any of the spellings that fits.
func (r Reply) Headers(spellings []string) map[string]any {
	headers := make(map[string]any, len(r.Header))
	for name, values := range r.Header {
		headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	for _, spelling := range spellings {
		if value, has := headers[strings.ToLower(spelling)]; has {
			headers[spelling] = value
		}
	}
	return headers
}

// RetryAfter reads that header, as seconds or as a date. A date in the past is 0.
func (r Reply) RetryAfter(now time.Time) (wait time.Duration, given bool) {
	text := strings.TrimSpace(r.Header.Get("Retry-After"))
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second, true
	}
	if date, err := http.ParseTime(text); err == nil {
		return max(0, date.Sub(now)), true
	}
	return 0, false
}
