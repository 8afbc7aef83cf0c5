package manifest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxSimpleKey is the longest key that YAML readers take without a "? " before it.
const maxSimpleKey = 1000

var (
	// plainText matches words, URLs, durations and rates: text that no YAML reader takes for anything else.
	plainText = regexp.MustCompile(`^[\pL_/$]|^([0-9]+(ms|[smhd]))+$|^[0-9]+/[smh]$`)
	notPlain  = regexp.MustCompile(`: | #|[: ]$|^(?i:y|n|yes|no|on|off|true|false|null)$`)
	// notBlock matches the text that a | block cannot hold without further marks, or that an editor would trim.
	notBlock = regexp.MustCompile(`^[ \n]| \n| $|\n\n$`)
)

// YAML writes a JSON object as a YAML document that reads back as the same object, less the named top-level fields.
// Characters that do not print are escaped, so the text is safe to show on a terminal.
func YAML(document json.RawMessage, without ...string) ([]byte, error) {
	value := jsontext.Value(document)
	if !value.IsValid(lenient) || value.Kind() != '{' {
		return nil, i18n.Errorf("a definition must be a JSON object")
	}
	w := writer{in: jsontext.NewDecoder(bytes.NewReader(document), lenient)}
	w.next()
	w.object("", "", without)
	if w.out.Len() == 0 {
		return []byte("{}\n"), nil
	}
	return w.out.Bytes(), nil
}

// writer copies valid JSON to block-style YAML.
type writer struct {
	in  *jsontext.Decoder
	out bytes.Buffer
}

func (w *writer) next() jsontext.Token {
	token, _ := w.in.ReadToken() // the input is known to be valid
	return token
}

// hasMore reports whether the open object or list has another member.
func (w *writer) hasMore() bool {
	kind := w.in.PeekKind()
	return kind != '}' && kind != ']'
}

// object writes each member on a line that starts with indent, except the first, which comes after lead.
func (w *writer) object(lead, indent string, without []string) {
	for w.hasMore() {
		start := w.out.Len()
		key := w.next().String()
		if name := inline(key); len(name) > maxSimpleKey {
			w.out.WriteString(lead + "? " + name + "\n" + indent + ":")
		} else {
			w.out.WriteString(lead + name + ":")
		}
		w.value("\n"+indent+"  ", indent+"  ")
		if slices.Contains(without, key) {
			w.out.Truncate(start)
		}
		lead = indent
	}
	w.next()
}

func (w *writer) array(lead, indent string) {
	for ; w.hasMore(); lead = indent {
		w.out.WriteString(lead + "-")
		w.value(" ", indent+"  ")
	}
	w.next()
}

// value writes what follows a colon or a dash, to the end of its last line.
func (w *writer) value(lead, indent string) {
	token := w.next()
	kind := token.Kind()
	switch {
	case (kind == '{' || kind == '[') && !w.hasMore():
		fmt.Fprintf(&w.out, " %v%v\n", kind, w.next().Kind())
	case kind == '{':
		w.object(lead, indent, nil)
	case kind == '[':
		w.array(lead, indent)
	case kind == '"':
		w.text(token.String(), indent)
	default:
		w.out.WriteString(" " + token.String() + "\n")
	}
}

func (w *writer) text(s, indent string) {
	if !strings.Contains(s, "\n") || notBlock.MatchString(s) || !printable(strings.ReplaceAll(s, "\n", "")) {
		w.out.WriteString(" " + inline(s) + "\n")
		return
	}
	body, endsLine := strings.CutSuffix(s, "\n")
	if endsLine {
		w.out.WriteString(" |\n")
	} else {
		w.out.WriteString(" |-\n")
	}
	for line := range strings.SplitSeq(body, "\n") {
		w.out.WriteString(strings.TrimRight(indent+line, " ") + "\n")
	}
}

// inline returns text as a scalar on one line. Each of Go's escapes means the same in YAML.
func inline(s string) string {
	if plainText.MatchString(s) && !notPlain.MatchString(s) && printable(s) {
		return s
	}
	return strconv.Quote(s)
}

func printable(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) })
}
