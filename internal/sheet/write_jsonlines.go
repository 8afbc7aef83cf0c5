package sheet

import (
	"bufio"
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
			line = append(line, quoteJSON(e.text)...)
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
