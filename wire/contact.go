package wire

import (
	"bytes"
	"encoding/json"
)

// Contact is a person who can be reminded.
type Contact struct {
	DisplayName string            `json:"display_name,omitempty" doc:"What messages and pages call them. The default is their name."`
	Zone        string            `json:"zone,omitempty" doc:"Their IANA zone. The default is the reminder's."`
	Language    string            `json:"language,omitempty" doc:"Of the built-in wording: en or zh. A region may follow, as in zh-CN. The default is the namespace's, or en."`
	Addresses   map[string]string `json:"addresses,omitempty" doc:"By kind: email, phone, dingtalk, wecom, feishu, slack, or any that your own receiver reads."`
}

// Recipient is the name of a defined contact, or with Contact a person described in place. JSON gives it as a string or an object.
// In a request, a Name alone may also be an email address, a phone number, or several people with commas between them.
type Recipient struct {
	Name    string
	Contact *Contact
}

// To names defined contacts.
func To(names ...string) []Recipient {
	recipients := make([]Recipient, len(names))
	for i, name := range names {
		recipients[i].Name = name
	}
	return recipients
}

// InlineContact is a Recipient as an object.
type InlineContact struct {
	Name string `json:"name,omitempty" doc:"What the reminder knows this person by, whatever becomes of their addresses. The default is their email address or phone number."`
	Contact
}

// MarshalJSON writes a name or an object.
func (r Recipient) MarshalJSON() ([]byte, error) {
	if r.Contact == nil {
		return Marshal(r.Name)
	}
	return Marshal(InlineContact{r.Name, *r.Contact})
}

// UnmarshalJSON reads a name or an object.
func (r *Recipient) UnmarshalJSON(data []byte) error {
	*r = Recipient{}
	if !bytes.HasPrefix(data, []byte("{")) {
		return json.Unmarshal(data, &r.Name)
	}
	var inline InlineContact
	err := json.Unmarshal(data, &inline)
	r.Name, r.Contact = inline.Name, &inline.Contact
	return err
}

// ContactDeletion says what becomes of a contact's open reminders. With neither field, a contact who has any is not deleted.
type ContactDeletion struct {
	HandTo          string `query:"hand_to" doc:"Who takes their place: a contact's name, or an address. No step that was sent is repeated."`
	CancelReminders bool   `query:"cancel_reminders" doc:"Cancel those that nobody else is on, and take the contact off the others."`
}

// ReleasedReminders counts what a ContactDeletion did to the contact's open reminders.
type ReleasedReminders struct {
	Changed   int `json:"changed" doc:"How many were handed over, or go on without the contact."`
	Cancelled int `json:"cancelled" doc:"How many were cancelled, since nobody else was on them."`
	AtOnce    int `json:"at_once" doc:"How many messages go out at once, to those who take the contact's place."`
}

// ProblemHasReminders is the type of the refusal to delete a contact who has open reminders.
const ProblemHasReminders = "urn:duly:contact-has-reminders"
