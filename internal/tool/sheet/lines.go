package sheet

import (
	"io"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

// lostCharacters is the flaw of a row with U+FFFD in it, which some program wrote in place of what it could not read.
var lostCharacters = i18n.Say("it has characters that were lost when it was saved in a wrong encoding; type them again, or export it again")

// lineReader numbers a file's lines, and takes back those that were read too far.
type lineReader struct {
	*textfile.Lines
	line  int
	again []string
}

func newLineReader(file *io.SectionReader, encoding string) *lineReader {
	return &lineReader{Lines: textfile.NewLines(io.NewSectionReader(file, 0, file.Size()), encoding)}
}

func (l *lineReader) next() (text string, ok bool) {
	if len(l.again) > 0 {
		text, ok = l.again[0], true
		l.again = l.again[1:]
	} else {
		text, ok = l.Next()
	}
	if ok {
		l.line++
	}
	return text, ok
}

func (l *lineReader) giveBack(lines []string) {
	l.again = append(lines, l.again...)
	l.line -= len(lines)
}
