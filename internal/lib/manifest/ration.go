package manifest

import (
	"bytes"
	"errors"
	"strings"
)

// The YAML library holds a whole document at hundreds of bytes for each value, and has no limit of its own.
// These bound what it is given for one document. Both are well above what a definition that a server takes can need.
const (
	maxDocumentBytes = 4 << 20
	maxDocumentMarks = 300_000
)

// marks are the characters of YAML's syntax. No value or comment can follow another without one between them.
const marks = `,:-?[]{}"'#&*!%|>`

// English only: it stops the YAML library, and parse reports documentTooLarge in its place.
var errRationSpent = errors.New("the document is too large")

// ration feeds the YAML library a file, and stops when one document has had too much of it.
type ration struct {
	text []byte
	// start is where the document began, give or take what the library reads ahead, and next is the first byte not yet given.
	start, next int
	marks       int
	file        *bytes.Reader
}

func newRation(text []byte) *ration { return &ration{text: text, file: bytes.NewReader(text)} }

// renew begins the next document.
func (r *ration) renew() { r.start, r.marks = r.next, 0 }

func (r *ration) spent() bool { return r.next-r.start > maxDocumentBytes || r.marks > maxDocumentMarks }

func (r *ration) Read(buffer []byte) (int, error) {
	if r.spent() {
		return 0, errRationSpent
	}
	n, err := r.file.Read(buffer)
	r.next += n
	for _, character := range buffer[:n] {
		if strings.IndexByte(marks, character) >= 0 {
			r.marks++
		}
	}
	return n, err
}

// line is the one that the library has reached.
func (r *ration) line() int { return 1 + bytes.Count(r.text[:r.next], []byte("\n")) }

func documentTooLarge(line int) error {
	return errorAt(line, "this definition has more than %d MiB, or more than %d commas, colons, brackets and other marks; "+
		"shorten its lists, or put a line of --- between definitions", maxDocumentBytes>>20, maxDocumentMarks)
}
