package sheet

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/textfile"
)

const undecodable = "it has bytes that are not text in the file's encoding; mend them, or name the encoding with --encoding"

// decode returns a function that starts on the file's lines, as UTF-8.
func decode(file *io.SectionReader, name string) (func() *lineReader, error) {
	chosen, err := findEncoding(file, name)
	return func() *lineReader {
		decoder := transform.Transformer(chosen.NewDecoder())
		if chosen == unicode.UTF8 {
			decoder = transform.Nop // the line reader finds damage more quickly
		}
		text := transform.NewReader(io.NewSectionReader(file, 0, file.Size()), unicode.BOMOverride(decoder))
		return &lineReader{scanner: textfile.Lines(text)}
	}, err
}

func findEncoding(file *io.SectionReader, name string) (encoding.Encoding, error) {
	if name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("%s is not an encoding; give one such as utf-8, gb18030, big5 or windows-1252", problem.Quote(name))
		}
		return named, nil
	}
	found, err := textfile.Encoding(file)
	if errors.Is(err, textfile.ErrBinary) {
		return nil, errors.New("the file is not a table; give CSV, TSV, xlsx or JSON Lines")
	} else if _, unknown := errors.AsType[textfile.UnknownEncoding](err); unknown {
		return nil, fmt.Errorf("%w; save the file as UTF-8, or name its encoding, as in --encoding windows-1252", err)
	}
	return found, err
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// lineReader reads lines that end in LF, CRLF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	line    int
	// again holds lines that were given back.
	again []string
}

func (l *lineReader) scan() bool {
	if !l.scanner.Scan() {
		return false
	}
	l.line++
	return true
}

func (l *lineReader) next() (string, bool) {
	if len(l.again) > 0 {
		text := l.again[0]
		l.again, l.line = l.again[1:], l.line+1
		return text, true
	}
	ok := l.scan()
	text := l.scanner.Text()
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	// Files that were joined have a mark at each join, and old tools end a file with Ctrl-Z.
	return strings.TrimSuffix(strings.TrimPrefix(text, "\ufeff"), "\x1a"), ok
}

func (l *lineReader) giveBack(lines []string) {
	l.again, l.line = append(lines, l.again...), l.line-len(lines)
}

func (l *lineReader) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than the limit of %d MiB; shorten it", l.line+1, MaxRowBytes>>20)
	}
	return l.scanner.Err()
}
