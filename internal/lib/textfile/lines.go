package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// MaxLineBytes is the longest line that [Lines] reads.
const MaxLineBytes = 1 << 20

// Lines streams a file's lines, which end in LF, CRLF or CR, as UTF-8.
type Lines struct {
	scanner *bufio.Scanner
	decoder decoder
	number  int
	err     error
}

// NewLines starts on a file.
func NewLines(r io.Reader, encoding string) *Lines {
	buffered := bufio.NewReaderSize(r, 64<<10)
	start, err := buffered.Peek(len(mark))
	if err != nil && !errors.Is(err, io.EOF) {
		return &Lines{err: err}
	}
	d, err := newDecoder(start, encoding)
	if err != nil {
		return &Lines{err: err}
	}
	scanner := bufio.NewScanner(transform.NewReader(buffered, d))
	scanner.Buffer(make([]byte, 64<<10), MaxLineBytes)
	scanner.Split(splitLine)
	return &Lines{scanner: scanner, decoder: d}
}

// Next returns the next line. It reports false at the end of the file, and after an error.
func (l *Lines) Next() (string, bool) {
	if l.err != nil {
		return "", false
	}
	if !l.scanner.Scan() {
		l.err = l.scanner.Err()
		return "", false
	}
	l.number++
	l.err = l.decoder.check(l.scanner.Bytes(), l.number)
	if l.number == 1 && bytes.IndexByte(l.scanner.Bytes(), 0) >= 0 { // as in a picture, or UTF-16 without its mark
		l.err = &InvalidError{Line: 1, Encoding: l.decoder.encoding}
	}
	if l.err != nil {
		return "", false
	}
	// Files that were joined have a mark at each join, and old tools end a file with Ctrl-Z.
	return strings.TrimSuffix(strings.TrimPrefix(l.scanner.Text(), mark), "\x1a"), true
}

// Err says why the lines ended early. For a file that is not valid it is an [*InvalidError].
func (l *Lines) Err() error {
	if errors.Is(l.err, bufio.ErrTooLong) {
		return i18n.Errorf("line %d is longer than the limit of %d MiB; shorten it", l.number+1, MaxLineBytes>>20)
	}
	return l.err
}

func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	end := lineEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0 || (data[end] == '\r' && end+1 == len(data) && !atEOF):
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// lineEnd finds the first CR or LF, several times faster than bytes.IndexAny.
func lineEnd(data []byte) int {
	line, _, ended := bytes.Cut(data, []byte("\n"))
	if at := bytes.IndexByte(line, '\r'); at >= 0 || !ended {
		return at
	}
	return len(line)
}
