package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// The headers of the columns that hold people's addresses, the surest first.
//
// English only: these are the headers of users' files.
var (
	emailHeaders = headers("owner email,assignee email,负责人邮箱,责任人邮箱,email,email address,mail,邮箱,电子邮箱,电子邮件,邮箱地址,邮件,郵箱,電子郵件")
	phoneHeaders = headers("owner phone,负责人手机,负责人手机号,负责人电话,mobile,mobile number,手机,手机号,手机号码,手機,phone,phone number,电话,联系电话,電話")
)

// addressColumn is a header's place among those of one kind of address. The zero value is for any other header.
type addressColumn struct {
	kind string
	rank int
}

func addressColumnOf(header string) addressColumn {
	letters := func(text string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return r
			}
			return -1
		}, plain(text))
	}
	for kind, known := range map[string][]string{"email": emailHeaders, "phone": phoneHeaders} {
		if rank := slices.IndexFunc(known, func(one string) bool { return letters(one) == letters(header) }); rank >= 0 {
			return addressColumn{kind, rank}
		}
	}
	return addressColumn{}
}

// addressCell is what a row has in a column of addresses.
type addressCell struct {
	addressColumn
	header, text string
}

// addressCells gives a row's surest cell of each kind of address.
func (c *contacts) addressCells(row sheet.Row) (cells []addressCell) {
	for header, value := range row.Others() {
		column, known := c.columns[header]
		if !known {
			column = addressColumnOf(header)
			if len(c.columns) < sheet.MaxColumns {
				c.columns[strings.Clone(header)] = column
			}
		}
		if column.kind == "" || value.Rounded {
			continue
		}
		cell := addressCell{column, header, value.Text}
		if at := slices.IndexFunc(cells, func(other addressCell) bool { return other.kind == column.kind }); at < 0 {
			cells = append(cells, cell)
		} else if column.rank < cells[at].rank {
			cells[at] = cell
		}
	}
	return cells
}

// addressesOf gives each of so many people their addresses, from the cells that list as many.
func addressesOf(cells []addressCell, count int) []map[string]string {
	addresses := make([]map[string]string, count)
	for _, cell := range cells {
		written, err := people.Split(cell.kind, wire.To(cell.text))
		if err != nil || (len(written) != count && (count != 1 || len(written) == 0)) {
			continue
		}
		for i, person := range written[:count] {
			if person.Contact == nil {
				person, _ = people.Address(person.Name)
			}
			if person.Contact == nil || person.Contact.Addresses[cell.kind] == "" {
				continue
			}
			if addresses[i] == nil {
				addresses[i] = map[string]string{}
			}
			addresses[i][cell.kind] = person.Contact.Addresses[cell.kind]
		}
	}
	return addresses
}

// cellPeople are the people in a cell.
type cellPeople struct {
	list []wire.Recipient
	// unknown are the names that are no contact's, and have no address beside them.
	unknown []string
	// toMake are the names of those who are to become contacts. Until then they are in the list as people in place.
	toMake []string
	// joined says that someone has an address from beside the cell.
	joined bool
	// otherAddress explains the first address beside a contact's name that is not theirs.
	otherAddress i18n.Text
}

// read takes a cell that lists people. A name that is no contact's is one person with the addresses beside it.
func (c *contacts) read(field string, cell sheet.Value, beside []addressCell) (found cellPeople, err error) {
	if cell.Text == "" {
		return found, nil
	}
	if cell.Rounded {
		return found, problem.Field(field, "%s", cell.Loss())
	}
	list, unknown, err := c.directory.Read(field, sheet.Unguard(cell.Text))
	if err != nil || (unknown == nil && beside == nil) {
		return cellPeople{list: list}, err
	}
	addresses := addressesOf(beside, len(list))
	for i, person := range list {
		if person.Contact != nil {
			continue
		}
		if !slices.Contains(unknown, person.Name) {
			if found.otherAddress.IsZero() {
				found.otherAddress = c.otherAddress(person.Name, addresses[i])
			}
			continue
		}
		found.joined = found.joined || addresses[i] != nil
		name, _ := people.NameFor(person.Name)
		switch lacking := c.lacking[people.Loosely(person.Name)]; {
		case lacking != nil && !lacking.namesakes:
			list[i] = wire.Recipient{Name: lacking.Name, Contact: &lacking.Contact}
			found.toMake = append(found.toMake, lacking.Name)
		case addresses[i] != nil:
			list[i] = wire.Recipient{Name: name, Contact: &wire.Contact{Addresses: addresses[i]}}
		case !c.unlisted:
			found.unknown = append(found.unknown, person.Name)
		}
	}
	found.list = list
	return found, nil
}

// otherAddress is empty unless a contact has an address of a kind, and the row gives another.
func (c *contacts) otherAddress(name string, beside map[string]string) i18n.Text {
	for _, kind := range []string{"email", "phone"} {
		own, given := c.addresses[name][kind], beside[kind]
		if own != "" && given != "" && !isSameAddress(own, given) {
			return i18n.Say("the contact %s has the address %s, and not %s", problem.Quote(name), problem.Quote(own), problem.Quote(given))
		}
	}
	return i18n.Text{}
}

// isSameAddress allows for letter case, and for a phone number without its country code.
func isSameAddress(a, b string) bool {
	if strings.Contains(a, "@") {
		return strings.EqualFold(a, b)
	}
	return strings.HasSuffix(a, b) || strings.HasSuffix(b, a)
}

// noContacts is the fault of a cell with names that no contact has.
func noContacts(field string, names []string) i18n.Text {
	const most = 10
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, problem.Quote(name))
	}
	return i18n.Say("%s: there is no contact %s; write an email address or a phone number, or give --make-contacts",
		field, strings.Join(quoted, ", "))
}

// withUnknown keeps one spelling of each name, since one contact will match them all.
func withUnknown(list, names []string) []string {
	for _, name := range names {
		if len(list) == MostUnknownContacts {
			break
		}
		if !slices.ContainsFunc(list, func(other string) bool { return people.Loosely(other) == people.Loosely(name) }) {
			list = append(list, strings.Clone(name))
		}
	}
	return list
}
