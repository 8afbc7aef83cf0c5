package http

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// veil keeps secrets out of cursors, which are stored and shown. Some services repeat a credential in their links.
// A cursor has the setting's name in its place, and so it outlives a rotation too.
type veil struct {
	hide, show *strings.Replacer
	known      *secret.Scrubber
}

func newVeil(site *outbound.Site, headers map[string]secret.Value, known *secret.Scrubber) veil {
	var hide, show []string
	add := func(name, value string) {
		hide = append(hide, value, "<"+name+">")
		show = append(show, "<"+name+">", value)
	}
	addSecret := func(name, value string) {
		if known.Scrub(value) != value {
			add(name, value)
			add(name+" encoded", url.QueryEscape(value))
		}
	}
	addSecret("url", site.Path())
	for _, parameter := range site.Parameters() {
		name, value, _ := strings.Cut(parameter, "=")
		plain, _ := url.QueryUnescape(value)
		addSecret("url."+name, value)
		addSecret("url."+name+" decoded", plain)
	}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := string(headers[name])
		_, credential, _ := strings.Cut(value, " ") // after Bearer or Basic
		addSecret("headers."+name, value)
		addSecret("headers."+name+" credential", credential)
	}
	return veil{hide: strings.NewReplacer(hide...), show: strings.NewReplacer(show...), known: known}
}

// conceal refuses text that would still give a secret away.
func (v veil) conceal(text string) (string, error) {
	text = v.hide.Replace(text)
	if v.known.Scrub(text) != text {
		return "", i18n.Errorf("holds one of the source's secrets, and so cannot be stored; build it from the page's token with withQuery")
	}
	return text, nil
}

func (v veil) reveal(text string) string { return v.show.Replace(text) }
