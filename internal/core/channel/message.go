// Package channel is what the targets that carry messages to people have in common.
package channel

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

// Message is a delivery's payload, as a channel needs it. Link is where the reader is led, or empty, and Body does not end in it.
type Message struct {
	wire.Message
	// toIsAddress says that To is no contact's name, so it is taken as an address.
	toIsAddress bool
}

// linkBrackets escapes what could put a tag or a mention into a link. The link still leads to the same page.
var linkBrackets = strings.NewReplacer("<", "%3C", ">", "%3E", `"`, "%22")

// Read reads the message of a delivery. If it cannot, it gives the attempt's outcome instead.
func Read(ctx context.Context, d target.Delivery) (m Message, failure *target.Outcome) {
	m, failure = decode(d.Body())
	if failure != nil {
		return m, failure
	}
	ownLanguage := m.Language
	m.Language = cmp.Or(ownLanguage, d.Language)
	alreadyAddressed := m.Reminder != "" || m.Addresses != nil || m.Inbox != ""
	if alreadyAddressed || m.To == "" {
		return m, nil
	}
	m.toIsAddress = true
	if d.Contact == nil {
		return m, nil
	}
	contact, err := d.Contact(ctx, m.To)
	if err != nil {
		detail := i18n.Say("the contact could not be looked up: %s", err)
		return m, &target.Outcome{Kind: wire.OutcomeFailed, Detail: detail, TaskOnly: true}
	}
	if contact != nil {
		m.toIsAddress = false
		m.DisplayName = contact.DisplayName
		m.Addresses = contact.Addresses
		m.Language = cmp.Or(ownLanguage, contact.Language, d.Language)
	}
	return m, nil
}

func decode(payload []byte) (Message, *target.Outcome) {
	var given wire.Message
	if err := json.Unmarshal(strictjson.WholeCharacters(payload), &given); err != nil {
		return Message{}, notAMessage()
	}
	return tidy(given)
}

// tidy checks a message, and takes its link out of its body.
func tidy(given wire.Message) (Message, *target.Outcome) {
	m := Message{Message: given}
	if strings.TrimSpace(m.Title+m.Body) == "" {
		return m, notAMessage()
	}
	if m.Link == "" {
		m.Link = m.URL
	}
	if m.Link != "" && !WebURL(m.Link) {
		return m, Refuse("the message's url must be an http or https URL, with spaces percent-encoded")
	}
	m.Body = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(m.Body), m.Link))
	m.Link = linkBrackets.Replace(m.Link)
	return m, nil
}

func notAMessage() *target.Outcome {
	return Refuse(`the payload is not a message; give {"title": TEXT, "body": TEXT}, and as text any url and to`)
}

// Address returns the recipient's address of the first of these kinds that they have, or the one that a plain task gave.
// The text is the user's: check its form before use.
func (m Message) Address(kinds ...string) string {
	if m.toIsAddress {
		return m.To
	}
	for _, kind := range kinds {
		if address := m.Addresses[kind]; address != "" {
			return address
		}
	}
	return ""
}

// NoAddress is the outcome for a recipient who lacks the kind of address that a channel needs.
func (m Message) NoAddress(kind string) *target.Outcome {
	if m.To == "" {
		return Refuse(`the message names no recipient; give "to" in the payload`)
	}
	if m.toIsAddress {
		return Refuse("no contact has the name %s, and it is no %s address; correct it, or define that contact", problem.Quote(m.To), kind)
	}
	return Refuse("%s has no %s address; give the contact addresses.%[2]s", problem.Quote(m.To), kind)
}

// NamesNobody reports that the recipient is neither a contact nor written like an email address, so is most likely a mistyped name.
func (m Message) NamesNobody() bool { return m.toIsAddress && !strings.Contains(m.To, "@") }

// Refuse is the outcome for a message that can never be sent, which says nothing of the channel's health.
func Refuse(phrase i18n.Phrase, args ...any) *target.Outcome {
	return &target.Outcome{Kind: wire.OutcomeRefused, Detail: i18n.Say(phrase, args...), TaskOnly: true}
}

// WebURL reports whether a person may be led to an address.
func WebURL(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	isWeb := parsed.Scheme == "http" || parsed.Scheme == "https"
	return isWeb && parsed.Hostname() != "" && !strings.ContainsAny(address, " \t")
}
