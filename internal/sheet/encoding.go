package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/duly-scheduler/duly/internal/problem"
)

const undecodable = "it has bytes that are not text in the file's encoding; mend them, or name the encoding with --encoding"

// decode returns a function that starts on the file's lines, as UTF-8.
func decode(file *io.SectionReader, start []byte, name string) (func() *lineReader, error) {
	chosen, err := findEncoding(file, start, name)
	return func() *lineReader {
		return newLineReader(transform.NewReader(io.NewSectionReader(file, 0, file.Size()), unicode.BOMOverride(chosen.NewDecoder())))
	}, err
}

func findEncoding(file *io.SectionReader, start []byte, name string) (encoding.Encoding, error) {
	if name != "" {
		named, err := htmlindex.Get(name)
		if err != nil {
			return nil, fmt.Errorf("%s is not an encoding; give one such as utf-8, gb18030, big5 or windows-1252", problem.Quote(name))
		}
		return named, nil
	}
	for _, mark := range []string{"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"} {
		if bytes.HasPrefix(start, []byte(mark)) {
			return unicode.UTF8, nil // the mark overrides it
		}
	}
	// In UTF-16, digits and separators have a zero byte, always on the same side.
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > len(start)/8 && zeros[1] > 4*zeros[0]:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case zeros[0] > len(start)/8 && zeros[0] > 4*zeros[1]:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	case zeros[0]+zeros[1] > len(start)/64+1:
		return nil, errors.New("the file is not a table; give CSV, TSV, xlsx or JSON Lines")
	}
	return weighBytes(file)
}

// weighBytes tells UTF-8 from GB18030. It reads the whole file, since the first sign may be on the last line.
func weighBytes(file *io.SectionReader) (encoding.Encoding, error) {
	var valid, paired, lone, firstInvalid int
	lines := newLineReader(io.NewSectionReader(file, 0, file.Size()))
	for lines.scan() {
		line := lines.scanner.Bytes()
		switch {
		case !bytes.ContainsFunc(line, func(r rune) bool { return r >= utf8.RuneSelf }):
			continue
		case utf8.Valid(line):
			valid++
			continue
		case looksChinese(line):
			paired++
		default:
			lone++
		}
		if firstInvalid == 0 {
			firstInvalid = lines.line
		}
	}
	switch {
	case lines.err() != nil:
		return nil, lines.err()
	case firstInvalid == 0 || valid > paired+lone: // a few damaged lines are bad rows
		return unicode.UTF8, nil
	case paired > lone:
		return simplifiedchinese.GB18030, nil
	}
	return nil, fmt.Errorf("line %d is neither UTF-8 nor GB18030; save the file as UTF-8, or name its encoding, as in --encoding windows-1252", firstInvalid)
}

// looksChinese reports whether most high bytes come in pairs. The accented letters of Western encodings stand alone.
func looksChinese(line []byte) bool {
	balance := 0
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] < utf8.RuneSelf:
		case i+1 < len(line) && (line[i+1] >= utf8.RuneSelf || isDigit(line[i+1])):
			balance++
			i++
		default:
			balance--
			i++
		}
	}
	return balance > 0
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// lineReader reads lines that end in LF, CRLF or CR.
type lineReader struct {
	scanner *bufio.Scanner
	line    int
	// again holds lines that were given back.
	again []string
}

func newLineReader(r io.Reader) *lineReader {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := bytes.IndexAny(data, "\r\n")
		switch {
		case end < 0 && atEOF && len(data) > 0:
			return len(data), data, nil
		case end < 0 || (data[end] == '\r' && end+1 == len(data) && !atEOF):
			return 0, nil, nil
		case bytes.HasPrefix(data[end:], []byte("\r\n")):
			return end + 2, data[:end], nil
		}
		return end + 1, data[:end], nil
	})
	return &lineReader{scanner: scanner}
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
	// Files that were joined have a mark at each join, and old tools end a file with Ctrl-Z.
	return strings.TrimSuffix(strings.TrimPrefix(l.scanner.Text(), "\ufeff"), "\x1a"), ok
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
