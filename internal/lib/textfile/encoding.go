// Package textfile turns the bytes of a file that someone saved into text.
// It goes by the file's byte-order mark, else by the encoding that the user named, else by UTF-8. It never guesses.
package textfile

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const mark = "\ufeff"

// InvalidError is the fault of a file that is not text in its encoding.
type InvalidError struct {
	Line int
	// Encoding is empty if a byte-order mark named it.
	Encoding string
}

func (e *InvalidError) Error() string { return e.Text().String() }

// Text is the error with its line.
func (e *InvalidError) Text() i18n.Text { return i18n.Say("line %d: %s", e.Line, e.Cause()) }

// Cause is the error without its line.
func (e *InvalidError) Cause() i18n.Text {
	if e.Encoding == "" {
		return i18n.Say("the file is not valid in the encoding that its byte-order mark names; save it again as UTF-8")
	}
	if !IsUTF8(e.Encoding) {
		return i18n.Say("the file is not %s text; if it is UTF-8, give --encoding utf-8, or else name its encoding", e.Encoding)
	}
	return i18n.Say("the file is not %s text; save it as UTF-8, or name its encoding. A CSV from Chinese Excel needs --encoding gb18030",
		e.Encoding)
}

// IsUTF8 reports whether a name, which may be empty, stands for UTF-8.
func IsUTF8(name string) bool {
	d, err := newDecoder(nil, name)
	return err == nil && !d.converts
}

// CheckEncoding refuses a name that is not that of an encoding. The empty name stands for UTF-8.
func CheckEncoding(name string) error {
	_, err := newDecoder(nil, name)
	return err
}

// decoder reads one file.
type decoder struct {
	transform.Transformer
	// encoding is empty if a byte-order mark named it.
	encoding string
	// converts says that the file is not UTF-8. The library then writes U+FFFD for what it cannot read.
	converts bool
}

// newDecoder takes the first bytes of a file, and the name of its encoding.
func newDecoder(start []byte, name string) (decoder, error) {
	name = cmp.Or(name, "UTF-8")
	named, err := htmlindex.Get(name)
	if err != nil {
		return decoder{}, i18n.Errorf("%s is not an encoding; give one such as utf-8, gb18030, big5, shift_jis or windows-1252",
			problem.Quote(name))
	}
	d := decoder{Transformer: unicode.BOMOverride(named.NewDecoder()), encoding: name, converts: named != unicode.UTF8}
	if !d.converts {
		// UTF-8 passes unchanged, so that damage can be told from a U+FFFD that someone wrote.
		d.Transformer = unicode.BOMOverride(transform.Nop)
	}
	switch {
	case bytes.HasPrefix(start, []byte(mark)):
		d.encoding, d.converts = "", false
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		d.encoding, d.converts = "", true
	}
	return d, nil
}

// check refuses a decoded line that has lost something.
func (d decoder) check(line []byte, number int) error {
	if !utf8.Valid(line) || d.converts && bytes.Contains(line, []byte("\ufffd")) {
		return &InvalidError{Line: number, Encoding: d.encoding}
	}
	return nil
}
