package sheet

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// In JSON a line break can only be space between tokens.
var oneLine = strings.NewReplacer("\r", " ", "\n", " ")

type jsonLinesWriter struct {
	out     *bufio.Writer
	headers []string
}

func (w *jsonLinesWriter) row(entries []entry) error {
	line := append(w.out.AvailableBuffer(), '{')
	for i, e := range entries {
		if e.text == "" {
			continue
		}
		if len(line) > 1 {
			line = append(line, ',')
		}
		line = append(append(line, quoteJSON(w.headers[i])...), ':')
		if e.as == asText {
			line = appendString(line, e.text)
		} else {
			line = append(line, oneLine.Replace(e.text)...)
		}
	}
	_, err := w.out.Write(append(line, "}\n"...))
	return err
}

func (*jsonLinesWriter) end() error { return nil }

func quoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // it fails only on invalid UTF-8
	return escapeReplacement(string(quoted))
}

// appendString escapes the first character of text such as 1e+5.
// A program reads the same string, and an import sees that no spreadsheet made it.
func appendString(line []byte, text string) []byte {
	if isScientific(text) {
		return fmt.Appendf(line, `"\u%04x%s"`, text[0], text[1:])
	}
	return append(line, quoteJSON(text)...)
}
