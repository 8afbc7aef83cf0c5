package files

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

var (
	errBinary = errors.New("the file is binary, or UTF-16 without a byte order mark; leave it out of files, save it as UTF-8, or set the source's encoding")
	errUnsure = errors.New("the file is not UTF-8, and could be GBK, Windows-1252 or another encoding; save it as UTF-8, or set the source's encoding")
	errBroken = errors.New("the file is not valid in the encoding that its byte order mark or the source names; save it as UTF-8")

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// decode gives the same text however it was saved, so that saving it another way is no change. It never guesses:
// other, which may be nil, is the encoding of what is not UTF-8 and has no byte order mark.
func decode(data []byte, other encoding.Encoding) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		other = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM)
	case bytes.HasPrefix(data, []byte("\ufeff")) || (utf8.Valid(data) && !bytes.ContainsRune(data, 0)):
		other = nil
	}
	if other != nil {
		var err error
		if data, err = other.NewDecoder().Bytes(data); err != nil || (bytes.ContainsRune(data, utf8.RuneError) && !bytes.ContainsRune(data, 0)) {
			return "", errBroken
		}
	}
	switch {
	case bytes.ContainsRune(data, 0):
		return "", errBinary
	case !utf8.Valid(data):
		return "", errUnsure
	}
	return lineEnds.Replace(strings.TrimPrefix(string(data), "\ufeff")), nil
}
