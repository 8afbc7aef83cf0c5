package sheet

import (
	"context"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// openText reads JSON Lines, or else tries each separator until one gives the header.
func (t *Table) openText(ctx context.Context, file *io.SectionReader) error {
	start := func() *lineReader { return newLineReader(file, t.options.Encoding) }
	lines := start()
	var first string
	for more := true; more && first == ""; {
		first, more = lines.next()
		first = strings.TrimSpace(first)
	}
	switch {
	case lines.Err() != nil:
		return lines.Err()
	case first == "":
		return i18n.Errorf("the file is empty; check the export that made it")
	case first == "{" || first == "[" || strings.HasPrefix(first, "[{"):
		return i18n.Errorf("the file is one JSON document; write one object on each line, as jq -c '.[]' does")
	case strings.HasPrefix(first, "{") && strings.HasPrefix(strings.TrimSpace(first[1:]), `"`):
		t.records = jsonLines(ctx, start)
		return nil
	case strings.HasPrefix(first, "<"):
		return i18n.Errorf("the file is HTML or XML, whatever its name; open it in a spreadsheet, and save it as .xlsx or CSV")
	}
	separators, skip := ",\t;|，；", 0
	if declared, found := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep="); found {
		skip = lines.line
		// What is no character, or a quote, cannot separate cells.
		if separator, _ := utf8.DecodeRuneInString(declared); !strings.ContainsRune("\ufffd\x00\"", separator) {
			separators = string(separator)
		}
	}
	var readings []records
	for _, separator := range separators {
		readings = append(readings, delimited(ctx, start, separator, skip))
	}
	return t.findHeader(readings)
}
