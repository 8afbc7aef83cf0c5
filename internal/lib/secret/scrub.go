package secret

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/wire"
)

// shortest keeps a header value such as "1" or "prod" from blotting out ordinary text.
const shortest = 6

// Scrubber removes known secrets from what a receiver echoes or an error quotes.
type Scrubber struct{ secrets []string }

// Add makes a secret known, in each form in which it is likely to come back.
func (s *Scrubber) Add(secret string) {
	_, credential, _ := strings.Cut(secret, " ") // after Bearer or Basic
	unescaped, _ := url.PathUnescape(secret)
	for _, form := range []string{secret, credential, unescaped, strings.TrimPrefix(secret, "whsec_")} {
		if len(form) >= shortest {
			s.insert(form, strings.ReplaceAll(form, "/", `\/`), url.QueryEscape(form))
			s.insert(inJSON(form)...)
		}
	}
}

// inJSON gives a text as a JSON string holds it, without the quotes. Encoders write an invalid byte in two ways.
func inJSON(text string) []string {
	quoted, _ := json.Marshal(text, jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true), jsontext.AllowInvalidUTF8(true))
	escaped := string(quoted[1 : len(quoted)-1])
	return []string{escaped, strings.ReplaceAll(escaped, "\ufffd", `\ufffd`)}
}

// insert keeps the longest first, since one may contain another.
func (s *Scrubber) insert(forms ...string) {
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, form := range forms {
		if place, known := slices.BinarySearchFunc(s.secrets, form, longestFirst); !known {
			s.secrets = slices.Insert(s.secrets, place, form)
		}
	}
}

// Scrub masks the known secrets in text.
func (s *Scrubber) Scrub(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, wire.Masked)
	}
	return text
}

// Equal reports whether both know the same secrets.
func (s *Scrubber) Equal(other *Scrubber) bool { return slices.Equal(s.secrets, other.secrets) }
