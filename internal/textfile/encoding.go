// Package textfile turns the bytes of a file that someone saved into text: UTF-8, UTF-16 or GB18030, with or without a byte-order mark.
package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary is the fault of a file that is no kind of text.
var ErrBinary = errors.New("the file is not text")

// UnknownEncoding is the fault of a file whose encoding cannot be told.
type UnknownEncoding struct{ Line int }

func (u UnknownEncoding) Error() string {
	return fmt.Sprintf("line %d is neither UTF-8 nor GB18030", u.Line)
}

// Encoding finds a file's encoding, whose decoder drops the byte-order mark.
func Encoding(file *io.SectionReader) (encoding.Encoding, error) {
	start := make([]byte, 1024)
	n, err := file.ReadAt(start, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	start = start[:n]
	if marked := byMark(start); marked != nil {
		return marked, nil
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
		return nil, ErrBinary
	}
	if isUTF8(file) {
		return unicode.UTF8, nil
	}
	return weighBytes(file)
}

// isUTF8 is the quick way through the usual file.
func isUTF8(file *io.SectionReader) bool {
	lines := Lines(io.NewSectionReader(file, 0, file.Size()))
	for lines.Scan() {
		if !utf8.Valid(lines.Bytes()) {
			return false
		}
	}
	return lines.Err() == nil
}

// byMark returns nil if the file has no byte-order mark.
func byMark(start []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(start, []byte(mark)):
		return unicode.UTF8BOM
	case bytes.HasPrefix(start, []byte("\xff\xfe")), bytes.HasPrefix(start, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	}
	return nil
}

// weighBytes tells UTF-8 from GB18030. It reads the whole file, since the first sign may be on the last line.
func weighBytes(file *io.SectionReader) (encoding.Encoding, error) {
	var valid, paired, lone, firstInvalid int
	lines := Lines(io.NewSectionReader(file, 0, file.Size()))
	for number := 1; lines.Scan(); number++ {
		line := lines.Bytes()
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
			firstInvalid = number
		}
	}
	switch err := lines.Err(); {
	case err != nil && !errors.Is(err, bufio.ErrTooLong): // whoever reads on decides about a long line
		return nil, err
	case firstInvalid == 0 || valid > paired+lone: // a few damaged lines spoil only themselves
		return unicode.UTF8, nil
	case paired > lone:
		return simplifiedchinese.GB18030, nil
	}
	return nil, UnknownEncoding{firstInvalid}
}

// looksChinese reports whether most high bytes come in pairs. The accented letters of Western encodings stand alone,
// or at most two together within a word, as in Größe.
func looksChinese(line []byte) bool {
	balance := 0
	for i := 0; i < len(line); i++ {
		if line[i] < utf8.RuneSelf {
			continue
		}
		paired := i+1 < len(line) && (line[i+1] >= utf8.RuneSelf || '0' <= line[i+1] && line[i+1] <= '9')
		withinWord := i > 0 && i+2 < len(line) && isLetter(line[i-1]) && isLetter(line[i+2])
		if paired && !withinWord {
			balance++
		} else {
			balance--
		}
		i++
	}
	return balance > 0
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
