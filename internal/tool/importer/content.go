package importer

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

// halvesAllowed lets a payload hold half of a surrogate pair, as the API does. A table's text is otherwise UTF-8.
var halvesAllowed = jsontext.AllowInvalidUTF8(true)

// member is a cell of a column that is no field.
type member struct {
	header string
	sheet.Value
}

// numbersRows reports whether a column only counts the rows, and so changes when the sheet is sorted.
func numbersRows(header string) bool {
	return slices.ContainsFunc([]string{"序号", "序號", "No.", "#", "＃"}, func(known string) bool { return strings.EqualFold(header, known) })
}

// content makes a payload, or a reminder's data. It refuses that for which the server would refuse a whole batch.
func content(field string, own sheet.Value, others []member) ([]byte, error) {
	value, err := merge(field, own, others)
	if err != nil {
		return nil, err
	}
	return value, strictjson.CheckDepth(field, value)
}

// isMeantAsJSON tells JSON, even faulty, from the text of a column that only happens to be headed Data or Payload.
// Beside other columns a bare number is such text too, since they could not be added to it.
func isMeantAsJSON(cell sheet.Value, besideOthers bool) bool {
	if cell.Text == "" || cell.JSON != nil || strings.ContainsAny(cell.Text[:1], "{[") {
		return true
	}
	return !besideOthers && jsontext.Value(cell.Text).IsValid(halvesAllowed)
}

// checkCharacters refuses a cell of a field for which the server would refuse a whole batch.
func checkCharacters(field string, cell sheet.Value) error {
	switch {
	case field == "payload", field == "data": // JSON may hold any character
		return nil
	case strings.Contains(cell.Text, "\x00"):
		return problem.Field(field, "contains the NUL character; remove it")
	case bytes.Contains(cell.JSON, []byte(`\u`)) && !jsontext.Value(cell.JSON).IsValid():
		return problem.Field(field, `has half of a character, such as \ud83d; write the whole one`)
	}
	return nil
}

// merge adds the other cells to a column's own, which without them stays byte for byte.
// They are sorted, so that moving a column changes nothing.
func merge(field string, own sheet.Value, others []member) ([]byte, error) {
	given := own.JSON
	if string(given) == "null" && len(others) > 0 {
		given = nil
	} else if given == nil && own.Text != "" {
		given = []byte(own.Text)
		if !jsontext.Value(given).IsValid(halvesAllowed) {
			return nil, i18n.Errorf(`%s: %s is not JSON; write it like {"order": 1042}, `+
				`or give the column another header, to have it kept as text`, field, problem.Quote(own.Text))
		}
	}
	if len(others) == 0 {
		return given, nil
	}
	var taken map[string]jsontext.Value
	if given != nil && json.Unmarshal(given, &taken, halvesAllowed) != nil {
		return nil, i18n.Errorf("%s: it is not an object, so the column %s cannot be added to it; make it one, or remove that column",
			field, problem.Quote(others[0].header))
	}
	object := []byte{'{'}
	if len(taken) > 0 {
		object = append(bytes.TrimSuffix(bytes.Clone(given), []byte("}")), ',')
	}
	slices.SortFunc(others, func(a, b member) int { return strings.Compare(a.header, b.header) })
	for _, m := range others {
		if taken[m.header] != nil {
			return nil, i18n.Errorf("%s: it has %s, which is also a column; rename or remove one", field, problem.Quote(m.header))
		}
		object = append(appendText(object, m.header), ':')
		if m.JSON != nil {
			object = append(object, m.JSON...)
		} else {
			object = appendText(object, m.Text)
		}
		object = append(object, ',')
	}
	object[len(object)-1] = '}'
	return object, nil
}

func appendText(to []byte, text string) []byte {
	to, _ = jsontext.AppendQuote(to, text) // a table's text is UTF-8
	return to
}

// split cuts a cell that lists several things at any of the separators.
func split(text, separators string) (parts []string) {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		part = strings.TrimSpace(part)
		if part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

const listSeparators = ",;\n，；、"
