package importer

import (
	"cmp"
	"context"
	"fmt"
	"net/mail"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

// contacts gives the name of each defined one, by itself and, unless two would share that, in lower case.
type contacts map[string]string

func listContacts(ctx context.Context, api *client.Client) (contacts, error) {
	known := contacts{}
	for page := (wire.Page{Limit: wire.MaxPageSize}); ; {
		list, err := api.Definitions(ctx, wire.KindContact, page)
		for _, d := range list.Items {
			if other, shared := known[plain(d.Name)]; !shared {
				known[plain(d.Name)] = d.Name
			} else if other != plain(d.Name) {
				known[plain(d.Name)] = ""
			}
			known[d.Name] = d.Name
		}
		if page.Cursor = list.Next; err != nil || list.Next == "" {
			return known, err
		}
	}
}

// recipients reads a cell that lists people, in words or as the API's JSON.
func (c contacts) recipients(field, text string) (people []wire.Recipient, err error) {
	if strings.HasPrefix(text, "{") {
		text = "[" + text + "]"
	}
	var items []jsontext.Value
	if !strings.HasPrefix(text, "[") {
		for _, name := range split(text, listSeparators+"/|") {
			items = append(items, appendText(nil, name))
		}
	} else if strictjson.Decode([]byte(text), &items) != nil {
		return nil, fmt.Errorf("%s: %s is not a JSON list; write the people with commas between them", field, problem.Quote(text))
	}
	people = make([]wire.Recipient, len(items))
	for i, item := range items {
		var person wire.InlineContact
		if json.Unmarshal(item, &person.Name) == nil {
			people[i], err = c.recipient(field, person.Name)
		} else {
			err = problem.Under(fmt.Sprintf("%s[%d]", field, i), strictjson.Decode(item, &person))
			people[i] = wire.Recipient{Name: person.Name, Contact: &person.Contact}
		}
		if err != nil {
			return nil, err
		}
	}
	return people, nil
}

var (
	// Without a plus, fewer digits are more likely a staff number.
	phoneNumber = regexp.MustCompile(`^(\+\d{7,15}|\d{10,15})$`)
	phoneMarks  = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "", ".", "")
)

// recipient is the contact of that name, or else the person who has that address.
func (c contacts) recipient(field, text string) (wire.Recipient, error) {
	if name := cmp.Or(c[text], c[plain(text)]); name != "" {
		return wire.Recipient{Name: name}, nil
	}
	narrow := width.Fold.String(text)
	if number := phoneMarks.Replace(narrow); phoneNumber.MatchString(number) {
		return wire.Recipient{Contact: &wire.Contact{Addresses: map[string]string{"phone": number}}}, nil
	}
	if email, err := mail.ParseAddress(strings.TrimPrefix(narrow, "mailto:")); err == nil {
		return wire.Recipient{Name: email.Name, Contact: &wire.Contact{Addresses: map[string]string{"email": email.Address}}}, nil
	}
	return wire.Recipient{}, problem.Field(field,
		"there is no contact %s; write an email address or a phone number, name a column of those with --column %s=HEADER, or define the contact with duly apply", problem.Quote(text), field)
}
