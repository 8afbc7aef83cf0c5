package expr

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// openParameter matches a URL that ends where a query parameter's value would begin.
var openParameter = regexp.MustCompile(`^([^?]*\?(?:.*&)?)[^&=]+=$`)

// URL renders the template with each value percent-encoded, so that none can change the URL's structure.
// A query parameter whose whole value is nil is left out.
func (t *Template) URL(vars Vars) (string, error) { return t.url(vars, false) }

// StrictURL is URL for a request that changes something.
// It refuses a missing value, and any value in the path that could lead to another resource.
func (t *Template) StrictURL(vars Vars) (string, error) { return t.url(vars, true) }

func (t *Template) url(vars Vars, strict bool) (string, error) {
	address := t.texts[0]
	for i, expression := range t.expressions {
		inPath := !strings.Contains(address, "?")
		value, err := expression.evaluate(vars, strict, inPath)
		if err != nil {
			return "", err
		}
		after := t.texts[i+1]
		endsParameter := strings.HasPrefix(after, "&") || (after == "" && i == len(t.expressions)-1)
		if open := openParameter.FindStringSubmatch(address); value == nil && open != nil && endsParameter {
			address = open[1] + strings.TrimPrefix(after, "&")
			continue
		}
		encoded, err := percentEncode(value)
		if err != nil {
			return "", err
		}
		if strict && inPath {
			if err := expression.checkPathValue(encoded); err != nil {
				return "", err
			}
		}
		address += encoded + after
		if len(address) > wire.MaxPayloadBytes {
			return "", errTooLarge
		}
	}
	// Servers resolve these even when their dots are encoded.
	path, _, _ := strings.Cut(address, "?")
	if segments := strings.Split(path, "/"); slices.Contains(segments, ".") || slices.Contains(segments, "..") {
		return "", i18n.Errorf(`a part of the path would be "." or "..", which names another path; put the value in the query`)
	}
	return strings.TrimRight(address, "?&"), nil
}

// dotSegment also matches within a value, since some proxies decode slashes before they resolve dots.
var dotSegment = regexp.MustCompile(`(^|%2F|%5C)\.\.?($|%2F|%5C)`)

func (e *Expression) checkPathValue(encoded string) error {
	switch {
	case encoded == "":
		return i18n.Errorf("{{ %s }} is empty, and a path needs a value there", e.source())
	case dotSegment.MatchString(encoded):
		return i18n.Errorf(`{{ %s }} gives "." or "..", which names another path; put the value in the query`, e.source())
	}
	return nil
}

func (e *Expression) source() string { return strings.TrimSpace(e.program.Source().String()) }

// percentEncode suits both a path and a query.
func percentEncode(value any) (string, error) {
	var text string
	switch value := value.(type) {
	case time.Time: // many services refuse a fraction, so there is none unless it is needed
		text = value.UTC().Format(time.RFC3339Nano)
	default:
		data, err := ToJSON(value)
		if err != nil {
			return "", err
		}
		text = string(unquoted(data))
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20"), nil
}

func urlEncode(args ...any) (any, error) { return percentEncode(args[0]) }

// withQuery sets one parameter of a URL and leaves the rest as it is spelled. Without a value there is no URL,
// which is how a missing page token ends a listing.
func withQuery(args ...any) (any, error) {
	address, isText := args[0].(string)
	if !isText {
		return nil, i18n.Errorf("withQuery takes a URL, a parameter's name and its value")
	}
	if args[2] == nil || args[2] == "" {
		return nil, nil
	}
	name, nameErr := percentEncode(args[1])
	value, valueErr := percentEncode(args[2])
	path, query, _ := strings.Cut(address, "?")
	parameters := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		own, _, _ := strings.Cut(parameter, "=")
		own, _ = url.QueryUnescape(own)
		return parameter == "" || own == args[1]
	})
	return path + "?" + strings.Join(append(parameters, name+"="+value), "&"), errors.Join(nameErr, valueErr)
}
