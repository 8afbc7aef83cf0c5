package people

import (
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const (
	commas = ",;\n，；、"
	// slashes separate people too, but other systems also put them in the id of one.
	slashes = "/|"
)

var quoted = regexp.MustCompile(`^["“][^"”]*["”]`)

// Decoding reads JSON into a list of recipients: a text, a number, an object, or a list of those. Texts are left as they are written.
var Decoding = json.WithUnmarshalers(json.UnmarshalFromFunc(decode))

func decode(in *jsontext.Decoder, list *[]wire.Recipient) error {
	switch in.PeekKind() {
	case '[':
		if _, err := in.ReadToken(); err != nil {
			return err
		}
		for in.PeekKind() != ']' {
			if err := decode(in, list); err != nil {
				return err
			}
		}
		_, err := in.ReadToken()
		return err
	case '{':
		var inline wire.InlineContact
		err := json.UnmarshalDecode(in, &inline)
		*list = append(*list, wire.Recipient{Name: inline.Name, Contact: &inline.Contact})
		return err
	case 't', 'f':
		return i18n.Errorf("must be a contact's name, an address, or an object that describes a person")
	default:
		token, err := in.ReadToken()
		if err == nil && token.Kind() != 'n' {
			*list = append(*list, wire.Recipient{Name: token.String()})
		}
		return err
	}
}

// Split gives one recipient for each person who is written, without asking who the contacts are.
// An email address becomes a person in place. Any other text is left as a name, for Directory.Resolve.
func Split(field string, written []wire.Recipient) (list []wire.Recipient, err error) {
	for _, one := range written {
		members := []wire.Recipient{one}
		if isJSON(one) {
			members, err = decodeText(field, one.Name)
			if err != nil {
				return nil, err
			}
		}
		for _, member := range members {
			for person := range each(member, commas+slashes) {
				if len(list) == wire.MaxRecipients {
					return nil, problem.Field(field, "may list %d people at most; set a reminder for each group", wire.MaxRecipients)
				}
				list = append(list, person)
			}
		}
	}
	return list, nil
}

// isJSON reports that a text has the API's form in it, as a cell or a flag may.
func isJSON(written wire.Recipient) bool {
	text := strings.TrimSpace(written.Name)
	return written.Contact == nil && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["))
}

func decodeText(field, text string) ([]wire.Recipient, error) {
	asList := strings.TrimSpace(text)
	if strings.HasPrefix(asList, "{") {
		asList = "[" + asList + "]"
	}
	if !jsontext.Value(asList).IsValid() {
		return nil, problem.Field(field, "%s is not a JSON list; write the people with commas between them", problem.Quote(text))
	}
	return Decode(field, []byte(asList))
}

// Decode reads the JSON of a field that lists people as strictly as the API does, and names its faults alike.
func Decode(field string, data []byte) ([]wire.Recipient, error) {
	object, err := json.Marshal(map[string]jsontext.Value{field: data})
	if err != nil {
		return nil, err
	}
	var lists map[string][]wire.Recipient
	err = strictjson.DecodeRequest(object, &lists, wire.MaxDocumentListItems, Decoding)
	return lists[field], err
}

// each yields the people in a text, or the one who is described in place.
func each(written wire.Recipient, separators string) iter.Seq[wire.Recipient] {
	return func(yield func(wire.Recipient) bool) {
		if written.Contact != nil {
			yield(written)
			return
		}
		for rest := written.Name; rest != ""; {
			var text string
			text, rest = cut(rest, separators)
			if text != "" && !yield(nameOrEmail(text)) {
				return
			}
		}
	}
}

func nameOrEmail(text string) wire.Recipient {
	if strings.ContainsAny(text, "@＠") {
		if person, found := Address(text); found {
			return person
		}
	}
	return wire.Recipient{Name: text}
}

// cut parts a text at its first separator. One within quotes does not count, as in "Li, Wu" <wu@example.com>.
func cut(text, separators string) (first, rest string) {
	text = strings.TrimSpace(text)
	start := len(quoted.FindString(text))
	at := strings.IndexAny(text[start:], separators)
	if at < 0 {
		return text, ""
	}
	at += start
	_, size := utf8.DecodeRuneInString(text[at:])
	return strings.TrimSpace(text[:at]), text[at+size:]
}

// Resolve replaces each name in a list from Split by the contact who is written so, or else by the person who has that address.
// The names that are neither stay in the list, and are also returned as unknown.
func (d *Directory) Resolve(list []wire.Recipient) (resolved []wire.Recipient, unknown []string) {
	for _, written := range list {
		person, found := d.resolve(written)
		if !found {
			unknown = append(unknown, written.Name)
		}
		resolved = append(resolved, person)
	}
	return resolved, unknown
}

func (d *Directory) resolve(written wire.Recipient) (person wire.Recipient, found bool) {
	if written.Contact != nil {
		return written, true
	}
	if name, found := d.Find(written.Name); found {
		return wire.Recipient{Name: name}, true
	}
	if person, found := Address(written.Name); found {
		return person, true
	}
	return written, false
}

// Read is Split and Resolve for one text, such as a cell.
func (d *Directory) Read(field, text string) (list []wire.Recipient, unknown []string, err error) {
	list, err = Split(field, wire.To(text))
	if err != nil {
		return nil, nil, err
	}
	list, unknown = d.Resolve(list)
	return list, unknown, nil
}

// ReadData is Read for JSON that comes from another system. Its objects may have members that mean nothing here.
// A name that no contact has may be that system's id of a person, and is kept whole.
func (d *Directory) ReadData(data []byte) (list []wire.Recipient, err error) {
	written, err := decodeData(data)
	if err != nil {
		return nil, err
	}
	for _, one := range written {
		members := []wire.Recipient{one}
		if isJSON(one) && jsontext.Value(one.Name).IsValid() {
			members, err = decodeData([]byte(one.Name))
			if err != nil {
				return nil, err
			}
		}
		for _, member := range members {
			for part := range each(member, commas) {
				list = append(list, d.resolveSlashed(part)...)
			}
		}
	}
	return list, nil
}

func decodeData(data []byte) (list []wire.Recipient, err error) {
	if json.Unmarshal(data, &list, Decoding, json.MatchCaseInsensitiveNames(true)) != nil {
		return nil, problem.Field("", "must give a name, an address, a person as in {name, zone, language, addresses}, "+
			"or a list of those, and gives %.200s", data)
	}
	return list, nil
}

// resolveSlashed parts a text at its slashes only if each part is then someone.
func (d *Directory) resolveSlashed(written wire.Recipient) (list []wire.Recipient) {
	for part := range each(written, slashes) {
		person, found := d.resolve(part)
		if !found {
			return []wire.Recipient{written}
		}
		list = append(list, person)
	}
	return list
}
