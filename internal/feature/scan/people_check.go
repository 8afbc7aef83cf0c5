package scan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// peopleSetting is a setting that lists people, as it is written.
type peopleSetting struct {
	field   string
	written []byte
}

func (s *scan) peopleSettings() []peopleSetting {
	var settings []peopleSetting
	add := func(name string, written []byte) {
		if written != nil {
			settings = append(settings, peopleSetting{field: name, written: written})
		}
	}
	if spec := s.Action.Digest; spec != nil {
		add("action.digest.to", spec.To)
	}
	if spec := s.Action.Reminder; spec != nil {
		add("action.reminder.to", spec.To)
		add("action.reminder.escalate_to", spec.EscalateTo)
	}
	return settings
}

// fixedPart returns the setting as JSON without its templates. That is all that is known before there is an item.
func (p peopleSetting) fixedPart() []byte {
	encoded, _ := expr.ToJSON(withoutTemplates(expr.FromJSON(p.written))) // It was read from JSON, so this cannot fail.
	return encoded
}

// fieldAt names the field of one of the setting's people.
func (p peopleSetting) fieldAt(index int) string {
	if p.written[0] == '[' {
		return fmt.Sprintf("%s[%d]", p.field, index)
	}
	return p.field
}

func isTemplate(text string) bool { return strings.Contains(text, "{{") }

// withoutTemplates replaces templates by null. A person whose name or address is a template gets a placeholder name.
func withoutTemplates(value any) any {
	switch value := value.(type) {
	case string:
		if isTemplate(value) {
			return nil
		}
	case []any:
		list := make([]any, len(value))
		for i, member := range value {
			list[i] = withoutTemplates(member)
		}
		return list
	case map[string]any:
		person := mapValues(value, func(member any) (any, bool) {
			text, isText := member.(string)
			return nil, isText && isTemplate(text)
		}).(map[string]any)
		if slices.ContainsFunc(textsOf([]any{value["name"], value["addresses"]}), isTemplate) {
			person["name"] = "someone"
		}
		return person
	}
	return value
}

// checkPeople refuses what would be wrong for every item.
func (s *scan) checkPeople() error {
	var faults problem.List
	for _, setting := range s.peopleSettings() {
		list, err := people.Decode(setting.field, setting.fixedPart())
		faults.Add(err)
		for i, person := range list {
			if person.Contact != nil {
				faults.Add(people.Check(setting.fieldAt(i), person))
			}
		}
		mustNameSomeone := strings.HasSuffix(setting.field, ".to") && !isTemplate(string(setting.written))
		if err != nil || !mustNameSomeone {
			continue
		}
		if named, _ := new(people.Directory).ReadData(setting.fixedPart()); len(named) == 0 {
			faults.Add(problem.Field(setting.field, "names nobody"))
		}
	}
	return faults.Err()
}

// checkContacts refuses a reminder for a name that no contact has. A digest may have such a name, as an address of its channel.
func (s *scan) checkContacts(tx *store.Tx) error {
	if s.Action.Reminder == nil {
		return nil
	}
	for _, setting := range s.peopleSettings() {
		list, err := people.Decode(setting.field, setting.fixedPart())
		if err != nil {
			return err
		}
		list, err = people.Split(setting.field, list)
		if err != nil {
			return err
		}
		if len(list) == 0 {
			continue
		}
		// The cache is not used. It must not see this transaction's contacts, which may still be rolled back.
		var contacts people.Directory
		if err := catalog.Each(tx, s.Namespace, wire.KindContact, func(d *catalog.Definition) { contacts.Add(d.Name) }); err != nil {
			return err
		}
		if _, unknown := contacts.Resolve(list); len(unknown) > 0 {
			missing := catalog.Key{Kind: wire.KindContact, Name: unknown[0]}
			return problem.Field(setting.field, "there is no %s; define it first, or in the same apply", missing.Text())
		}
	}
	return nil
}

// checkChannel refuses a digest that its channel could deliver to nobody.
func (k Kind) checkChannel(tx *store.Tx, s *scan) error {
	if s.Action.Digest == nil {
		return nil
	}
	via := catalog.Key{Kind: wire.KindTarget, Name: s.Action.Digest.Via}
	d, err := catalog.FindLive(tx, s.Namespace, via)
	if err != nil {
		return err
	}
	vendor := k.Targets.Compile(d).Vendor
	if vendor == nil || vendor.Needs == nil {
		return nil
	}
	setting := peopleSetting{field: "action.digest.to", written: s.Action.Digest.To}
	if setting.written == nil {
		return problem.Field(setting.field, "is required, since %s writes to one person at a time; name the recipients", via.Text())
	}
	list, err := people.Decode(setting.field, setting.fixedPart())
	if err != nil {
		return err
	}
	kinds := vendor.Needs.Kinds
	for i, person := range list {
		if len(kinds) > 0 && hasOnlyOtherAddresses(person, kinds) {
			return problem.Field(setting.fieldAt(i), "has no %s address, which %s needs; give addresses.%[1]s", kinds[0], via.Text())
		}
	}
	return nil
}

// hasOnlyOtherAddresses reports whether a person is written with addresses, none of which is of these kinds.
// If one template gives all the addresses, they may be of any kind.
func hasOnlyOtherAddresses(person wire.Recipient, kinds []string) bool {
	if person.Contact == nil || person.Contact.Addresses == nil {
		return false
	}
	return !slices.ContainsFunc(kinds, func(kind string) bool {
		_, written := person.Contact.Addresses[kind]
		return written
	})
}

// Addresses implements catalog.Addresser.
func (Kind) Addresses(d *catalog.Definition, contact string) bool {
	var directory people.Directory
	directory.Add(contact)
	return slices.ContainsFunc(compile(d).peopleSettings(), func(setting peopleSetting) bool {
		list, _ := directory.ReadData(setting.fixedPart()) // A setting that cannot be read names nobody.
		return slices.Contains(list, wire.Recipient{Name: contact})
	})
}
