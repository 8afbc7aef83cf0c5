package target

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// declinedWait is short, since a server that declines a request is most often only retiring that connection.
const declinedWait = 100 * time.Millisecond

// unfitTaskError says that a setting's template gives no valid request for one task. Other tasks may be fine.
type unfitTaskError struct {
	setting string
	cause   error
}

func (e unfitTaskError) Text() i18n.Text {
	return i18n.Say("%s cannot be made for this task: %w", e.setting, e.cause)
}

func (e unfitTaskError) Error() string { return e.Text().String() }
func (e unfitTaskError) Unwrap() error { return e.cause }

func isUnfitTask(err error) bool {
	_, unfit := errors.AsType[unfitTaskError](err)
	return unfit
}

// urlOrigin matches a URL up to the character that begins its path or its query.
var urlOrigin = regexp.MustCompile(`^([^/?#]*//[^/?#]*)[/?]`)

// Endpoint is an HTTP address whose path, query and header values may depend on the task. Its host never does.
type Endpoint struct {
	*outbound.Endpoint
	// url is nil if it is the same for every task. It begins with origin.
	url     *expr.Template
	origin  string
	headers []headerTemplate
}

type headerTemplate struct {
	name  string
	value *expr.Template
}

// NewEndpoint checks the settings "url", "headers", "proxy" and "tls", whose secrets are resolved.
func NewEndpoint(
	method string, address secret.URL, headers map[string]secret.Value, network outbound.Network, known *secret.Scrubber,
) (*Endpoint, error) {
	var e Endpoint
	fixedURL, urlErr := e.readURL(string(address))
	fixedHeaders, headersErr := e.readHeaders(headers)
	if err := problem.Join(urlErr, headersErr); err != nil {
		return nil, err
	}
	var err error
	e.Endpoint, err = outbound.NewEndpoint(method, secret.URL(fixedURL), fixedHeaders, network, known)
	if err != nil {
		return nil, err
	}
	return &e, nil
}

// CheckEndpoint refuses a "url" or "headers" that would not be sent as the user meant them. Their secrets are not resolved yet.
func CheckEndpoint(address secret.URL, headers map[string]secret.Value) error {
	var r field.Reader
	r.Add(outbound.CheckUnused(address, headers))
	r.Check("url", expr.CheckForeign(string(address), expr.InRequest))
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		r.Check("headers."+name, expr.CheckForeign(string(headers[name]), expr.InRequest))
	}
	return r.Err()
}

func compileForRequest(source string) (*expr.Template, error) {
	template, err := expr.CompileTemplate(source, Variables())
	if err != nil {
		return nil, err
	}
	known := runFields(&wire.RunFacts{})
	for _, name := range template.FieldsOf("run") {
		if known[name] == nil {
			return nil, i18n.Errorf("uses run.%s, which no run has; use %s", name, problem.Choices(slices.Sorted(maps.Keys(known))))
		}
	}
	return template, nil
}

// readURL returns the part that is the same for every task.
func (e *Endpoint) readURL(address string) (fixed string, err error) {
	template, err := compileForRequest(address)
	if err != nil {
		return "", problem.Field("url", "%s", err)
	}
	texts := template.Texts()
	if len(texts) == 1 {
		return texts[0], nil
	}
	origin := urlOrigin.FindStringSubmatch(texts[0])
	if origin == nil {
		return "", problem.Field("url", "may have {{ }} only in its path and query, so that no task picks the host; "+
			"write it like https://example.com/jobs/{{ payload.job }}, and make a target for each host")
	}
	e.url = template
	e.origin = origin[1]
	return e.origin, nil
}

// readHeaders returns the headers, with no value for those that depend on the task.
func (e *Endpoint) readHeaders(headers map[string]secret.Value) (fixed map[string]secret.Value, err error) {
	fixed = make(map[string]secret.Value, len(headers))
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		template, err := compileForRequest(string(headers[name]))
		if err != nil {
			return nil, problem.Field("headers."+name, "%s", err)
		}
		texts := template.Texts()
		switch {
		case len(texts) == 1:
			fixed[name] = secret.Value(texts[0])
		case strings.EqualFold(name, "Host"):
			return nil, problem.Field("headers."+name, "cannot be a template, so that no task picks the host; make a target for each host")
		default:
			fixed[name] = ""
			e.headers = append(e.headers, headerTemplate{name, template})
		}
	}
	return fixed, nil
}

// UsesPayload reports whether the URL or a header is made from the task's payload.
func (e *Endpoint) UsesPayload() bool {
	return e.url.Uses("payload") || slices.ContainsFunc(e.headers, func(h headerTemplate) bool { return h.value.Uses("payload") })
}

// Send makes one request about a task. RequestFailed makes an outcome of its error.
func (e *Endpoint) Send(ctx context.Context, d Delivery, header outbound.Header, body []byte) (outbound.Reply, error) {
	if e.url == nil && e.headers == nil {
		return e.Endpoint.Send(ctx, header, body)
	}
	vars := d.Vars(time.Now())
	var uri string
	if e.url != nil {
		address, err := e.url.StrictURL(vars)
		if err != nil {
			return outbound.Reply{}, unfitTaskError{"url", err}
		}
		address, _, _ = strings.Cut(address, "#") // a secret may bring a fragment, which a request must not have
		uri = "/" + strings.TrimPrefix(address[len(e.origin):], "/")
	}
	for _, h := range e.headers {
		value, err := h.value.StrictText(vars)
		if err != nil {
			return outbound.Reply{}, unfitTaskError{"headers." + h.name, err}
		}
		if !httpguts.ValidHeaderFieldValue(value) {
			return outbound.Reply{}, unfitTaskError{"headers." + h.name, i18n.Errorf("it would hold a control character; use urlEncode")}
		}
		header = header.With(h.name, value)
	}
	return e.SendTo(ctx, uri, header, body)
}

// RequestFailed is the outcome of an HTTP request that got no reply.
func RequestFailed(err error) Outcome {
	outcome := Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Of(err)}
	switch {
	case errors.Is(err, outbound.ErrNoAnswer):
		outcome.Kind = wire.OutcomeUnknown
	case errors.Is(err, outbound.ErrDeclined):
		outcome.Kind = wire.OutcomeThrottled
		outcome.RetryAfter = declinedWait
	case errors.Is(err, outbound.ErrForbidden):
		outcome.Kind = wire.OutcomeRefused
	case isUnfitTask(err):
		outcome.Kind = wire.OutcomeRefused
		outcome.TaskOnly = true
	}
	return outcome
}

// LostByGateway is the outcome of a reply for which outbound.Reply.LostByGateway is true.
func LostByGateway(reply outbound.Reply) Outcome {
	return Outcome{Kind: wire.OutcomeUnknown, Detail: reply.Summary(), LikelyFailed: true, TimedOut: reply.GatewayTimedOut()}
}
