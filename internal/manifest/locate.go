package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/duly-scheduler/duly/wire"
)

// located reads as places in files, and still unwraps to the server's problem.
type located struct {
	lines []string
	cause error
}

func (e *located) Error() string { return strings.Join(e.lines, "\n") }
func (e *located) Unwrap() error { return e.cause }

// Locate rewrites a problem with the fields of Documents as one line for each fault: "file:line: field: message".
// A field that is not in the file gets the line of its nearest parent. Other errors pass unchanged.
func (s *Set) Locate(err error) error {
	p, ok := errors.AsType[*wire.Problem](err)
	if !ok || len(p.Errors) == 0 {
		return err
	}
	lines := make([]string, len(p.Errors))
	for i, fault := range p.Errors {
		place, field := s.place(fault.Field)
		if field != "" {
			place += field + ": "
		}
		lines[i] = place + fault.Message
	}
	return &located{lines: lines, cause: err}
}

// place splits a path such as documents[2].retry.attempts into "file:line: " and the path within the document.
func (s *Set) place(path string) (place, field string) {
	rest, inDocuments := strings.CutPrefix(path, "documents")
	index, rest, ok := cutIndex(rest, len(s.documents))
	if !inDocuments || !ok {
		return "", path
	}
	d := s.documents[index]
	return fmt.Sprintf("%s:%d: ", d.file, lineOf(d.root, d.root.Line, rest)), strings.TrimPrefix(rest, ".")
}

// lineOf follows a path such as .then[1].target as far as it leads from n, which is named on the given line.
func lineOf(n *yaml.Node, line int, path string) int {
	switch n.Kind {
	case yaml.AliasNode:
		return lineOf(n.Alias, line, path)
	case yaml.SequenceNode:
		if i, rest, ok := cutIndex(path, len(n.Content)); ok {
			return lineOf(n.Content[i], n.Content[i].Line, rest)
		}
	case yaml.MappingNode:
		if m, rest, ok := cutKey(path, n); ok {
			return lineOf(m.value, m.key.Line, rest)
		}
	}
	return line
}

// cutIndex takes "[3]" from the front of a path, if a list of that length has such an item.
func cutIndex(path string, length int) (index int, rest string, ok bool) {
	rest, opened := strings.CutPrefix(path, "[")
	digits, rest, closed := strings.Cut(rest, "]")
	index, err := strconv.Atoi(digits)
	return index, rest, opened && closed && err == nil && index >= 0 && index < length
}

// cutKey takes ".key" from the front of a path. Keys may hold dots, so the longest that fits wins.
func cutKey(path string, mapping *yaml.Node) (found member, rest string, ok bool) {
	members, _ := newConverter(maxBytes).members(mapping, 1) // it has been converted once without an error
	for _, m := range members {
		after, fits := strings.CutPrefix(path, "."+m.key.Value)
		if fits && (after == "" || after[0] == '.' || after[0] == '[') && (!ok || len(after) < len(rest)) {
			found, rest, ok = m, after, true
		}
	}
	return found, rest, ok
}
