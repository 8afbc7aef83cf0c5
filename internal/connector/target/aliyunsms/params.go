package aliyunsms

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultLength = 35
	// shortestToken keeps the end of a URL such as /orders/7 from guarding every 7 in a text.
	shortestToken = 8
)

// payload is what the templates see under that name.
type payload struct {
	wire.Message
	// LinkToken is what follows the link's last slash, for an approved template that holds the rest.
	LinkToken string `json:"link_token"`
}

var (
	payloadFields = append(strictjson.Fields(reflect.TypeFor[wire.Message]()), "link_token")
	payloadField  = regexp.MustCompile(`[{(\s]payload\??\.(\w+)`)
)

// params fill the variables of an approved template.
type params struct {
	templates map[string]target.Template
	// fields has, for each variable, those of the message that its template reads.
	fields map[string][]string
	length int
}

func newParams(sources map[string]string, length int) (params, error) {
	p := params{templates: map[string]target.Template{}, fields: map[string][]string{}, length: cmp.Or(length, defaultLength)}
	var errs []error
	if p.length < 2 {
		errs = append(errs, problem.Field("max_param_length", "must be 2 or more; leave it out for %d", defaultLength))
	}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		template, err := target.NewTemplate("params."+name, sources[name])
		if err == nil {
			err = checkFields("params."+name, sources[name])
		}
		errs = append(errs, err)
		p.templates[name] = template
		for _, match := range payloadField.FindAllStringSubmatch(sources[name], -1) {
			p.fields[name] = append(p.fields[name], match[1])
		}
	}
	return p, problem.Join(errs...)
}

// checkFields catches a misspelt field, which would otherwise leave a gap in every message.
func checkFields(setting, source string) error {
	for _, match := range payloadField.FindAllStringSubmatch(source, -1) {
		if !slices.Contains(payloadFields, match[1]) {
			return problem.Field(setting, "reads payload.%s, which no message has; use %s", match[1], problem.Choices(payloadFields))
		}
	}
	return nil
}

// reads reports whether any template reads one of these fields.
func (p params) reads(fields ...string) bool {
	for name := range p.fields {
		if p.readBy(name, fields...) {
			return true
		}
	}
	return false
}

func (p params) readBy(variable string, fields ...string) bool {
	return slices.ContainsFunc(p.fields[variable], func(field string) bool { return slices.Contains(fields, field) })
}

// fit is the channel's room. What a message tells must go out whole, and only its name may be shortened.
func (p params) fit(m channel.Message) bool {
	namesOnlyTheFirst := p.reads("about") && !p.reads("title", "body", "items")
	if len(m.Items) > 1 && namesOnlyTheFirst {
		return false
	}
	if !p.reads("body", "items") {
		return true
	}
	seen := p.payloadOf(m)
	values, err := p.values(target.Delivery{}, seen)
	if err != nil {
		return true // the send reports it
	}
	for name, value := range values {
		if p.readBy(name, "body", "items") && p.shorten(value, seen) != value {
			return false
		}
	}
	return true
}

func (p params) payloadOf(m channel.Message) payload {
	seen := payload{Message: m.Message, LinkToken: m.Link[strings.LastIndexByte(m.Link, '/')+1:]}
	if base, signed := strings.CutSuffix(m.Link, "/r/"+seen.LinkToken); signed && m.Reminder != "" {
		// Aliyun's type of variable for codes takes letters and digits alone.
		seen.LinkToken = plain.Alphanumeric(seen.LinkToken)
		seen.Link = base + "/r/" + seen.LinkToken
	}
	seen.About = cmp.Or(m.About, m.Title) // so that one target serves plain tasks and test messages too
	if m.Parts > 0 && !p.reads("title", "part") {
		seen.Body = fmt.Sprintf("(%d/%d)%s", m.Part, m.Parts, m.Body)
	}
	return seen
}

// render gives TemplateParam.
func (p params) render(d target.Delivery, m channel.Message) (string, error) {
	seen := p.payloadOf(m)
	values, err := p.values(d, seen)
	if err != nil {
		return "", err
	}
	for name, value := range values {
		values[name] = p.shorten(value, seen)
	}
	return string(channel.Encode(values)), nil
}

// values are the variables' texts, each on one line.
func (p params) values(d target.Delivery, seen payload) (map[string]string, error) {
	d.Payload = channel.Encode(seen)
	values := make(map[string]string, len(p.templates))
	for name, template := range p.templates {
		text, err := template.Render(d)
		if err != nil {
			return nil, err
		}
		values[name] = strings.Join(strings.Fields(text), " ")
	}
	return values, nil
}

// shorten takes nothing from a value that is a link or a part of one. Of a text that holds the message's link, it cuts the rest.
func (p params) shorten(text string, m payload) string {
	if channel.Characters(text) <= p.length || channel.WebURL(text) || strings.Contains(m.Link, text) || strings.Contains(m.URL, text) {
		return text
	}
	link := m.linkIn(text)
	if link == "" {
		return cut(text, p.length)
	}
	before, after, _ := strings.Cut(text, link)
	room := p.length - channel.Characters(link)
	before = cut(before, room)
	if channel.Characters(before+after) > room { // an ellipsis would run into the link
		after = ""
	}
	return before + link + after
}

// linkIn gives as much of the message's link or URL as the text holds, from the token leftwards.
func (m payload) linkIn(text string) string {
	for i := 0; i <= len(m.Link)-max(len(m.LinkToken), shortestToken); i++ {
		if strings.Contains(text, m.Link[i:]) {
			return m.Link[i:]
		}
	}
	if strings.Contains(text, m.URL) {
		return m.URL
	}
	return ""
}

func cut(text string, length int) string {
	switch {
	case channel.Characters(text) <= length:
		return text
	case length < 1:
		return ""
	}
	return channel.Limit{Max: length, Size: channel.Characters}.Cut(text)
}
