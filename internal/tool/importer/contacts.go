package importer

import (
	"context"

	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// mostNewContacts bounds those that one import makes.
const mostNewContacts = 10_000

// contacts are those that a namespace has, and those that a file lacks.
type contacts struct {
	// language is that of the contacts that are made.
	language  string
	directory people.Directory
	// addresses are the defined contacts', by name.
	addresses map[string]map[string]string
	// lacking are by the loose spelling of their names. It is empty unless contacts are to be made.
	lacking map[string]*lackingContact
	// columns remembers what each header is.
	columns map[string]addressColumn
	// unlisted says that the token may not list them, so only the server can tell which names are contacts'.
	unlisted bool
}

type lackingContact struct {
	wire.InlineContact
	// namesakes says that the sheet gives the name several addresses of one kind, so that no one contact can stand for it.
	namesakes bool
	// wanted says that a good row names it.
	wanted bool
}

func listContacts(ctx context.Context, api *client.Client) (*contacts, error) {
	c := &contacts{addresses: map[string]map[string]string{}, lacking: map[string]*lackingContact{}, columns: map[string]addressColumn{}}
	for d, err := range definitionsOf(ctx, api, wire.KindContact) {
		if p, refused := errors.AsType[*wire.Problem](err); refused && p.Status == http.StatusForbidden {
			c.unlisted = true
			break
		}
		if err != nil {
			return nil, err
		}
		var contact wire.Contact
		if err := json.Unmarshal(d.Document, &contact, halvesAllowed); err != nil {
			return nil, err
		}
		c.directory.Add(d.Name)
		c.addresses[d.Name] = contact.Addresses
	}
	return c, nil
}

// findLacking reads a table for the names that no contact has, and the addresses beside them.
func (c *contacts) findLacking(table *sheet.Table) error {
	for row, err := range table.Rows() {
		if _, bad := errors.AsType[*sheet.BadRow](err); bad {
			continue
		} else if err != nil {
			return err
		}
		c.noteLacking(row.Values[reminderTo], c.addressCells(row))
		c.noteLacking(row.Values[reminderEscalateTo], nil)
		if len(c.lacking) > mostNewContacts {
			return i18n.Errorf("it names more than %d people who are no contacts; split it, or define them with duly apply",
				mostNewContacts)
		}
	}
	return nil
}

func (c *contacts) noteLacking(cell sheet.Value, beside []addressCell) {
	list, unknown, err := c.directory.Read("to", sheet.Unguard(cell.Text))
	if err != nil || cell.Rounded || unknown == nil {
		return // the check says what is wrong
	}
	addresses := addressesOf(beside, len(list))
	for i, person := range list {
		name, valid := people.NameFor(person.Name)
		if !valid || person.Contact != nil || !slices.Contains(unknown, person.Name) {
			continue
		}
		lacking := c.lacking[people.Loosely(name)]
		if lacking == nil {
			lacking = &lackingContact{InlineContact: wire.InlineContact{Name: strings.Clone(name)}}
			lacking.Addresses = map[string]string{}
			c.lacking[people.Loosely(lacking.Name)] = lacking
		}
		for kind, address := range addresses[i] {
			if known := lacking.Addresses[kind]; known == "" {
				lacking.Addresses[kind] = strings.Clone(address)
			} else if !isSameAddress(known, address) {
				lacking.namesakes = true
			}
		}
	}
}

// want notes the contacts that a good row needs, and reports whether there are any.
// A row whose people were changed in Duly, and stay so, needs none, and none brings back a contact who has left it.
func (c *contacts) want(names []string, check *wire.RowCheck) bool {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(check.Departed, name) })
	stays := func(change wire.FieldChange) bool {
		return change.Field == "to" && change.Outcome != wire.FieldTaken && change.Outcome != wire.FieldOverwritten
	}
	if len(names) == 0 || slices.ContainsFunc(check.Changes, stays) {
		return false
	}
	for _, name := range names {
		c.lacking[people.Loosely(name)].wanted = true
	}
	return true
}

// wanted lists those that are to be made, by name.
func (c *contacts) wanted() (list []wire.InlineContact) {
	for _, key := range slices.Sorted(maps.Keys(c.lacking)) {
		if c.lacking[key].wanted {
			list = append(list, c.lacking[key].InlineContact)
		}
	}
	return list
}

func documentOf(contact wire.InlineContact) ([]byte, error) {
	return wire.Marshal(struct {
		Kind wire.Kind `json:"kind"`
		wire.InlineContact
	}{wire.KindContact, contact})
}

// tryMaking lists the contacts that are to be made, once the server has said that the caller may make them.
func (c *contacts) tryMaking(ctx context.Context, api *client.Client) ([]wire.InlineContact, error) {
	wanted := c.wanted()
	if len(wanted) == 0 {
		return nil, nil
	}
	apply := wire.Apply{DryRun: true}
	for _, contact := range wanted {
		document, err := documentOf(contact)
		if err != nil {
			return nil, err
		}
		apply.Documents = append(apply.Documents, document)
	}
	if _, err := api.Apply(ctx, apply); err != nil {
		return nil, i18n.Errorf("the missing contacts cannot be made: %w", err)
	}
	return wanted, nil
}

// define makes the wanted contacts. It never replaces one.
func (c *contacts) define(ctx context.Context, api *client.Client) (made int, err error) {
	for _, contact := range c.wanted() {
		contact.Language = c.language
		document, err := documentOf(contact)
		if err != nil {
			return made, err
		}
		if _, err := api.SaveDefinition(ctx, wire.KindContact, contact.Name, document, client.IfAbsent()); err != nil {
			return made, err
		}
		c.directory.Add(contact.Name)
		delete(c.lacking, people.Loosely(contact.Name))
		made++
	}
	return made, nil
}
