package http

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// reply is an answer, and the URL that gave it.
type reply struct {
	outbound.Reply
	url *url.URL
}

// signInFailed reports that Jira or Confluence has answered as to an anonymous user, who finds nothing.
func (a *reply) signInFailed() bool {
	reason := a.Header.Get("X-Seraph-Loginreason")
	return strings.Contains(reason, "AUTHENTICATED_FAILED") || strings.Contains(reason, "AUTHENTICATION_DENIED")
}

// readPage is read for a listing, whose empty list would otherwise say that every item is gone.
// One item's reply is not judged so, since it may be the item itself, with any fields.
func (r *reader) readPage(answer *reply, outer expr.Vars) (expr.Vars, error) {
	if answer.Status/100 == 2 && !r.check.Uses("body") && answer.ReportsFailure() {
		return nil, i18n.Errorf("%w, which reports a failure; if that is data, give a request.check over body", r.fault(answer))
	}
	return r.read(answer, outer)
}

// read returns the variables of a reply that is a success, is JSON, and meets the check.
func (r *reader) read(answer *reply, outer expr.Vars) (expr.Vars, error) {
	body := answer.Text()
	switch {
	case answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden:
		return nil, i18n.Errorf("%w; check the source's credentials and their rights", r.fault(answer))
	case answer.signInFailed():
		return nil, i18n.Errorf("%w, after a failed sign-in; see whether the source's credentials have expired", r.fault(answer))
	case answer.Status/100 != 2:
		return nil, r.fault(answer)
	case !answer.Whole:
		return nil, inGet(answer.url, i18n.Errorf("the reply is larger than %d MiB; ask for fewer items or fields", maxPageBytes>>20))
	case !jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)):
		return nil, i18n.Errorf("%w, which is not JSON; check the path, and that the credentials need no sign-in page", r.fault(answer))
	}
	value, err := expr.ReadJSON(body)
	if err != nil {
		return nil, inGet(answer.url, err)
	}
	vars := r.variables(answer, outer)
	vars["body"] = value
	return vars, r.verify(vars)
}

// fault quotes a reply that cannot be used.
func (r *reader) fault(answer *reply) error {
	// Scrubbing comes first, since a secret that has been cut or quoted is no longer recognised.
	said := strings.Join(strings.Fields(r.host.Known.Scrub(string(answer.Text()))), " ")
	const most = 300
	said = strings.ToValidUTF8(plain.Shorten(said, most), "")
	return inGet(answer.url, i18n.Join("%s: %s", outbound.Status(answer.Status), i18n.Verbatim(said)).Err())
}

// inGet names the request that an error comes from. It leaves out the query, which may hold a secret.
func inGet(address *url.URL, err error) error { return in("GET "+address.EscapedPath(), err) }

func (r *reader) verify(vars expr.Vars) error {
	if r.check == nil {
		return nil
	}
	holds, err := r.check.Holds(vars)
	if err == nil && !holds {
		err = i18n.Errorf("does not hold, so the reply is not believed; see whether the source's credentials have expired")
	}
	return in("request.check", err)
}

// in names the field that an error, if there is one, comes from.
func in(field string, err error) error {
	if err == nil {
		return nil
	}
	return i18n.Errorf("%s: %w", field, err)
}

// variables gives all but the body.
func (r *reader) variables(answer *reply, outer expr.Vars) expr.Vars {
	return extended(outer, expr.Vars{"headers": answer.Headers(r.spellings), "links": links(answer), "url": answer.url.String()})
}

func extended(outer, own expr.Vars) expr.Vars {
	vars := expr.Vars{}
	maps.Copy(vars, outer)
	maps.Copy(vars, own)
	return vars
}

var (
	linkForm      = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^,"])*)`)
	parameterForm = regexp.MustCompile(`;\s*([^\s=;]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;]*)`)
)

// links reads the Link header (RFC 8288) as absolute URLs by their relation.
func links(answer *reply) map[string]any {
	byRelation := map[string]any{}
	for _, link := range linkForm.FindAllStringSubmatch(strings.Join(answer.Header.Values("Link"), ","), -1) {
		target := link[1]
		if absolute, err := answer.url.Parse(target); err == nil {
			target = absolute.String()
		}
		for _, parameter := range parameterForm.FindAllStringSubmatch(link[2], -1) {
			if strings.EqualFold(parameter[1], "rel") {
				for relation := range strings.FieldsSeq(strings.Trim(parameter[2], `"`)) {
					byRelation[strings.ToLower(relation)] = target
				}
			}
		}
	}
	return byRelation
}

// describe names a value that is of the wrong sort.
func describe(value any) i18n.Text {
	switch value := value.(type) {
	case nil:
		return i18n.Verbatim("nil")
	case string:
		return i18n.Say("reply|text")
	case []any:
		return i18n.Say("reply|a list")
	case map[string]any:
		return i18n.Say("reply|an object")
	default:
		return i18n.Verbatim(problem.Quote(fmt.Sprint(value)))
	}
}
