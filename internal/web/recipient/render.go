package recipient

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the assets
	"encoding/base64"
	"html/template"
	"net/http"
	"sync"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// The style and the script are inline, so that a page is one request and needs no path of its own.
var (
	//go:embed assets/page.html
	markup string
	//go:embed assets/page.css
	style string
	//go:embed assets/read.js
	script string
)

// templates has a set for each language. Each is parsed on first use, which spares every other command the work.
var templates = map[i18n.Language]func() *template.Template{
	i18n.English: sync.OnceValue(func() *template.Template { return parseTemplates(i18n.English) }),
	i18n.Chinese: sync.OnceValue(func() *template.Template { return parseTemplates(i18n.Chinese) }),
}

func parseTemplates(language i18n.Language) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"t":      language.Say,
		"style":  func() template.CSS { return template.CSS(style) },
		"script": func() template.JS { return template.JS(script) },
		"site":   siteOf,
	}).Parse(markup))
}

// contentPolicy lets forms lead to any site, because browsers hold every redirect after a post to form-action,
// and a reminder's URL may itself redirect, for example to a login.
// English only: this is a header's value.
var contentPolicy = "default-src 'none'; style-src " + hashOf(style) + "; script-src " + hashOf(script) +
	"; img-src data:; connect-src 'self'; form-action http: https:; base-uri 'none'; frame-ancestors 'none'"

func hashOf(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// protect keeps the link out of caches, indexes, frames and other sites' logs.
// English only: these are headers' values.
func protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Robots-Tag", "noindex, nofollow")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
}

// render writes nothing if it fails.
func render(w http.ResponseWriter, status int, language i18n.Language, name string, data any) error {
	var page bytes.Buffer
	parsed := templates[language]()
	if err := parsed.ExecuteTemplate(&page, name, data); err != nil {
		return err
	}
	// English only: this is a header's value.
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // If this fails, the reader has gone.
	return nil
}
