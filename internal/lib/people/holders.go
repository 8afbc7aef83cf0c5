package people

import (
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/wire"
)

// localDigits is how many of a phone number's last digits are written however it is dialled.
const localDigits = 7

// IsSameAddress allows for letter case, and for a phone number without its country code.
func IsSameAddress(kind, a, b string) bool {
	switch {
	case a == "" || b == "" || AddressCore(kind, a) != AddressCore(kind, b):
		return false
	case kind != "phone":
		return true
	}
	a = bareNumber(a)
	b = bareNumber(b)
	return strings.HasSuffix(a, strings.TrimPrefix(b, "+")) || strings.HasSuffix(b, strings.TrimPrefix(a, "+"))
}

// AddressCore is the part that all the spellings of an address have.
func AddressCore(kind, address string) string {
	switch kind {
	case "email":
		return strings.ToLower(address)
	case "phone":
		number := bareNumber(address)
		return number[max(0, len(number)-localDigits):]
	}
	return address
}

// HasAddressOf reports whether a person in place is whoever has these addresses.
// The surest kind that both have decides, so colleagues who share a phone are told apart by their email addresses.
func HasAddressOf(person wire.Recipient, addresses map[string]string) bool {
	if person.Contact == nil {
		return false
	}
	own := person.Contact.Addresses
	for _, kind := range append([]string{"email", "phone"}, slices.Sorted(maps.Keys(own))...) {
		if own[kind] != "" && addresses[kind] != "" {
			return IsSameAddress(kind, own[kind], addresses[kind])
		}
	}
	return false
}

// holder is a contact who has an address.
type holder struct {
	name      string
	addresses map[string]string
}

// AddContact notes a contact's name and addresses.
func (d *Directory) AddContact(name string, addresses map[string]string) {
	d.Add(name)
	if d.holders == nil {
		d.holders = map[string][]holder{}
	}
	for kind, address := range addresses {
		core := AddressCore(kind, address)
		d.holders[core] = append(d.holders[core], holder{name, addresses})
	}
}

// Owner returns the contact whose address a person in place has. Of several who share it, that is the one with the person's name.
func (d *Directory) Owner(person wire.Recipient) (name string, found bool) {
	if person.Contact == nil {
		return "", false
	}
	var names []string
	for kind, address := range person.Contact.Addresses {
		for _, h := range d.holders[AddressCore(kind, address)] {
			if HasAddressOf(person, h.addresses) && !slices.Contains(names, h.name) {
				names = append(names, h.name)
			}
		}
	}
	if len(names) == 1 {
		return names[0], true
	}
	if name, found := d.Find(person.Name); found && slices.Contains(names, name) {
		return name, true
	}
	return "", false
}

// Identify returns the contact whom a person is: by their name, or for one in place by their address.
func (d *Directory) Identify(person wire.Recipient) (name string, found bool) {
	if person.Contact == nil {
		return d.Find(person.Name)
	}
	return d.Owner(person)
}
