package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// MaxLineBytes is the longest line that [Lines] reads.
const MaxLineBytes = 1 << 20

const mark = "\ufeff"

// Decode returns a whole file as UTF-8, without byte-order marks.
// Bytes that it cannot read stay as they are, for the caller to say where they do harm.
func Decode(data []byte) ([]byte, error) {
	found, err := Encoding(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	switch {
	case err != nil, found == unicode.UTF8, found == unicode.UTF8BOM:
	case found == simplifiedchinese.GB18030:
		if text, err := found.NewDecoder().Bytes(data); err == nil && !bytes.Contains(text, []byte("\ufffd")) {
			data = text
		}
	default:
		whole := len(data)%2 == 0
		if data, err = found.NewDecoder().Bytes(data); err != nil || !whole {
			return nil, errors.New("is broken UTF-16; save it as UTF-8")
		}
	}
	// Files that were joined with cat have a mark at the start of each.
	return bytes.ReplaceAll(bytes.TrimLeft(data, mark), []byte("\n"+mark), []byte("\n")), nil
}

// Secret returns a file that holds one key or password, less the mark and the blank last lines that editors add.
// It guesses no encoding, since any bytes may be a secret.
func Secret(data []byte) string {
	if byMark(data) != nil {
		if text, err := Decode(data); err == nil {
			data = text
		}
	}
	end := len(bytes.TrimRight(data, " \t\r\n"))
	if blanks := lineEnd(data[end:]); blanks >= 0 {
		data = data[:end+blanks]
	}
	return string(data)
}

// Lines scans lines that end in LF, CRLF or CR.
func Lines(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), MaxLineBytes)
	scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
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
	})
	return scanner
}

// lineEnd finds the first CR or LF, several times faster than bytes.IndexAny.
func lineEnd(data []byte) int {
	line, _, ended := bytes.Cut(data, []byte("\n"))
	if at := bytes.IndexByte(line, '\r'); at >= 0 || !ended {
		return at
	}
	return len(line)
}
