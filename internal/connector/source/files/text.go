package files

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

var (
	errBinary = i18n.Errorf(
		"the file is binary, or UTF-16 without a byte order mark; leave it out of files, save it as UTF-8, or set the source's encoding")
	errMixed = i18n.Errorf("the file is valid UTF-8, and reads otherwise in the source's encoding; " +
		"save it with a byte order mark, or leave the UTF-8 files to a source without an encoding")

	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// decode gives the same text however it was saved, so that saving it another way is no change.
func decode(data []byte, encoding string) (string, error) {
	text, err := textfile.Decode(data, encoding)
	// No person looks at what a scan reads, so a UTF-8 file in a folder of GBK must not pass as garbled text.
	if encoding != "" && utf8.Valid(data) && bytes.IndexByte(data, 0) < 0 {
		if asUTF8, _ := textfile.Decode(data, ""); !bytes.Equal(text, asUTF8) {
			return "", errMixed
		}
	}
	if invalid, ok := errors.AsType[*textfile.InvalidError](err); ok {
		return "", i18n.Errorf("line %d is not valid in the file's encoding; "+
			"save it as UTF-8, set the source's encoding, such as gb18030, "+
			"or leave it out of files if it is binary", invalid.Line)
	} else if err != nil {
		return "", err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return "", errBinary
	}
	return lineEnds.Replace(string(text)), nil
}
