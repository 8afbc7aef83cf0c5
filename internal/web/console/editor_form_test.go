package console_test

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// editorForm is the editor's form as a browser without scripts would send it.
type editorForm struct {
	page
	by      *visitor
	values  url.Values
	buttons map[string]bool
	invalid []string
}

func (v *visitor) editor(place string) *editorForm { return v.formOn(v.get(place)) }

func (v *visitor) formOn(p page) *editorForm {
	f := &editorForm{page: p, by: v, values: url.Values{}, buttons: map[string]bool{}}
	for form := range must(html.ParseWithOptions(strings.NewReader(p.body), html.ParseOptionEnableScripting(false))).Descendants() {
		if id, _ := attributeOf(form, "id"); form.Data == "form" && id == "editor" {
			for n := range form.Descendants() {
				f.take(n)
			}
		} else if owner, _ := attributeOf(form, "form"); owner == "editor" {
			f.take(form)
		}
	}
	return f
}

func attributeOf(n *html.Node, name string) (value string, has bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func (f *editorForm) take(n *html.Node) {
	name, named := attributeOf(n, "name")
	if !named {
		return
	}
	value, _ := attributeOf(n, "value")
	kind, _ := attributeOf(n, "type")
	_, checked := attributeOf(n, "checked")
	if _, invalid := attributeOf(n, "aria-invalid"); invalid {
		f.invalid = append(f.invalid, name)
	}
	switch {
	case n.Data == "button":
		f.buttons[value] = true
		return
	case kind == "checkbox" && !checked:
		f.values[name] = nil
		return
	case kind == "text":
		value = strings.NewReplacer("\r", "", "\n", "").Replace(value)
	case n.Data == "textarea" && n.FirstChild != nil:
		value = n.FirstChild.Data
	case n.Data == "select":
		for option := range n.ChildNodes() {
			if _, selected := attributeOf(option, "selected"); selected || option == n.FirstChild {
				value, _ = attributeOf(option, "value")
			}
		}
	}
	f.values.Add(name, value)
}

// fill types into inputs, given as names and values in turn.
func (f *editorForm) fill(fields ...string) *editorForm {
	f.t.Helper()
	for i := 0; i < len(fields); i += 2 {
		if !f.values.Has(fields[i]) {
			f.t.Fatalf("%s has no input %s", f.place, fields[i])
		}
		f.values.Set(fields[i], fields[i+1])
	}
	return f
}

func (f *editorForm) request(button string) *http.Request {
	f.values.Set("do", button)
	request := must(http.NewRequest(http.MethodPost, f.by.url+f.place,
		strings.NewReader(strings.ReplaceAll(f.values.Encode(), "%0A", "%0D%0A"))))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return request
}

// press does not follow a redirect, so a save answers 303.
func (f *editorForm) press(button string, status int, texts ...string) *editorForm {
	f.t.Helper()
	if !f.buttons[button] {
		f.t.Fatalf("%s has no button %q", f.place, button)
	}
	stay := &http.Client{Jar: f.by.http.Jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return f.by.formOn((&visitor{f.by.site, stay}).send(f.request(button)).is(status, texts...))
}

func (f *editorForm) save() {
	f.t.Helper()
	f.press("save", http.StatusSeeOther)
}

func (f *editorForm) marks(names string) *editorForm {
	f.t.Helper()
	if got := strings.Join(f.invalid, " "); got != names {
		f.t.Errorf("%s marks %q, want %q", f.place, got, names)
	}
	return f
}
