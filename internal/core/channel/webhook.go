package channel

import (
	"cmp"
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// Webhook is what sets one vendor's group chat apart from the others'.
type Webhook struct {
	// AddressKind is the kind of address by which a recipient is mentioned. The address must match Form.
	AddressKind string
	Form        *regexp.Regexp
	// Limit leaves room for the mention and whatever else Request adds.
	Limit Limit
	// Request gives the JSON body, and any signature.
	Request func(Post) outbound.Request
	Outcome func(outbound.Reply) target.Outcome
}

// Post is a message that is ready for a group.
type Post struct {
	// ID is the delivery's.
	ID string
	// Text is escaped and fits. It holds Link, if there is one.
	Text, Link string
	// Mention is one person's address, or empty.
	Mention string
}

// Open checks the settings "url", "proxy" and "tls", and returns the sender.
func (w Webhook) Open(url secret.URL, network outbound.Network, known *secret.Scrubber) (target.Sender, error) {
	endpoint, err := outbound.NewEndpoint(http.MethodPost, url, nil, network, known)
	if err != nil {
		return nil, err
	}
	return &webhookSender{w, endpoint}, nil
}

type webhookSender struct {
	vendor   Webhook
	endpoint *outbound.Endpoint
}

func (s *webhookSender) Close() { s.endpoint.Close() }

func (s *webhookSender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	m, failure := Read(ctx, d)
	if failure != nil {
		return *failure
	}
	m.Title = m.forWhom() + m.Title
	text, failure := m.Fit(s.vendor.Limit)
	if failure != nil {
		return *failure
	}
	post := Post{ID: d.ID, Text: text, Link: m.Link}
	// With a bad address the message still goes, without the mention.
	if address := m.Address(s.vendor.AddressKind); OnePerson(address, s.vendor.Form) {
		post.Mention = address
	}
	request := s.vendor.Request(post)
	// English only: it is a media type.
	request.ContentType = outbound.JSON
	reply, failure := Call(ctx, s.endpoint, request)
	if failure != nil {
		return *failure
	}
	return s.vendor.Outcome(reply)
}

// GroupSplitter is the Splitter of a Webhook with this limit.
func (l Limit) GroupSplitter() Splitter {
	fits := l.Splitter()
	return func(m Message) bool {
		m.Title = m.forWhom() + m.Title
		return fits(m)
	}
}

// forWhom says whom a reminder or a digest is for. It goes before the title, since everybody in a group sees the message.
func (m Message) forWhom() string {
	isPersonal := m.Reminder != "" || m.Scan != ""
	if m.To == "" || !isPersonal {
		return ""
	}
	language, _ := i18n.Parse(m.Language)
	return language.Say("For %s: ", cmp.Or(m.DisplayName, m.To))
}

// OnePerson reports whether an address has a vendor's form, and is not the word by which chat services mean everybody.
func OnePerson(address string, form *regexp.Regexp) bool {
	return form.MatchString(address) && !strings.EqualFold(address, "all")
}
