package manifest

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// located reads as places in files, and still unwraps to the server's problem.
type located struct {
	text  i18n.Text
	cause error
}

func (e *located) Text() i18n.Text { return e.text }
func (e *located) Error() string   { return e.text.String() }
func (e *located) Unwrap() error   { return e.cause }

// Locate rewrites a problem with the fields of Documents as one line for each fault: "file:line: field: message".
// A field that is not in the file gets the line of its nearest parent. Other errors pass unchanged.
func (s *Set) Locate(err error) error {
	p, isProblem := problem.As(err)
	if !isProblem || len(p.Faults) == 0 {
		return err
	}
	lines := make([]i18n.Text, len(p.Faults))
	for i, fault := range p.Faults {
		place, field := s.place(fault.Field)
		message := fault.Text
		if field != "" {
			message = i18n.Say("%s: %s", field, message)
		}
		lines[i] = i18n.Say("%s%s", place, message)
	}
	if p.More > 0 {
		lines = append(lines, problem.AndMore(p.More))
	}
	return &located{text: i18n.Join("%s\n%s", lines...), cause: err}
}

// place splits a path such as documents[2].retry.attempts into "file:line: " and the path within the document.
func (s *Set) place(path string) (place, field string) {
	rest, inDocuments := strings.CutPrefix(path, "documents")
	index, rest, ok := cutIndex(rest)
	if !inDocuments || !ok || index >= len(s.documents) {
		return "", path
	}
	d := s.documents[index]
	return fmt.Sprintf("%s:%d: ", d.file, d.lineOf(rest)), strings.TrimPrefix(rest, ".")
}

// lineMark says that a document's JSON, from an offset on, comes from a line of its file.
type lineMark struct{ offset, line int }

// lineOf follows a path such as .then[1].target as far as it leads.
func (d document) lineOf(path string) int {
	at := part{value: d.json}
	for {
		inner, rest, ok := at.follow(path)
		if !ok {
			break
		}
		at, path = inner, rest
	}
	i, exact := slices.BinarySearchFunc(d.lines, at.named, func(m lineMark, offset int) int { return m.offset - offset })
	if !exact {
		i--
	}
	return d.lines[i].line
}

// part is a value within a document's JSON, which has no white space.
type part struct {
	value []byte
	// offset is where the value begins. named is where its key does, or else the same.
	offset, named int
}

// follow takes the first step of a path. Keys may hold dots, so the longest that fits wins.
func (p part) follow(path string) (found part, rest string, ok bool) {
	index, afterIndex, isIndex := cutIndex(path)
	in := jsontext.NewDecoder(bytes.NewBuffer(p.value))
	opening, _ := in.ReadToken() // the converter writes valid JSON
	isList := opening.Kind() == '['
	isObject := opening.Kind() == '{'
	for i := 0; (isList && isIndex && in.PeekKind() != ']') || (isObject && in.PeekKind() != '}'); i++ {
		key, inner := p.readMember(in, isObject)
		if isList && i == index {
			return inner, afterIndex, true
		}
		after, fits := strings.CutPrefix(path, "."+key)
		isWholeKey := fits && (after == "" || after[0] == '.' || after[0] == '[')
		isLongest := !ok || len(after) < len(rest)
		if isObject && isWholeKey && isLongest {
			found = inner
			rest = after
			ok = true
		}
	}
	return found, rest, ok
}

// readMember reads the next member of an object, or the next item of a list.
func (p part) readMember(in *jsontext.Decoder, isObject bool) (key string, inner part) {
	keyBytes := 0
	if isObject {
		quoted, _ := in.ReadValue()
		name, _ := jsontext.AppendUnquote(nil, quoted)
		key = string(name)
		keyBytes = len(quoted) + len(":")
	}
	value, _ := in.ReadValue()
	end := int(in.InputOffset())
	start := end - len(value)
	return key, part{value: p.value[start:end], offset: p.offset + start, named: p.offset + start - keyBytes}
}

// cutIndex takes "[3]" from the front of a path.
func cutIndex(path string) (index int, rest string, ok bool) {
	rest, opened := strings.CutPrefix(path, "[")
	digits, rest, closed := strings.Cut(rest, "]")
	index, err := strconv.Atoi(digits)
	return index, rest, opened && closed && err == nil && index >= 0
}
