package sheet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// openText reads JSON Lines, or else tries each separator until one gives the header.
func (t *Table) openText(ctx context.Context, start func() *lineReader) error {
	lines := start()
	var first string
	for more := true; more && first == ""; {
		first, more = lines.next()
		first = strings.TrimSpace(first)
	}
	separators := []string{",", "\t", ";", "|", "，", "；"}
	declared, hasSep := strings.CutPrefix(strings.ToLower(strings.Trim(first, `"`)), "sep=")
	switch {
	case lines.err() != nil:
		return lines.err()
	case first == "":
		return errors.New("the file is empty; check the export that made it")
	case first == "{" || first == "[" || strings.HasPrefix(first, "[{"):
		return errors.New("the file is one JSON document; write one object on each line, as jq -c '.[]' does")
	case strings.HasPrefix(first, "{") && strings.HasPrefix(strings.TrimSpace(first[1:]), `"`):
		t.records = jsonLines(ctx, start)
		return nil
	case strings.HasPrefix(first, "<"):
		return errors.New("the file is HTML or XML, whatever its name; open it in a spreadsheet, and save it as .xlsx or CSV")
	case hasSep && declared != "":
		_, size := utf8.DecodeRuneInString(declared)
		separators = []string{declared[:size]}
	}
	skip := 0
	if hasSep {
		skip = lines.line
	}
	readings := make([]records, len(separators))
	for i, separator := range separators {
		readings[i] = delimited(ctx, start, separator, skip)
	}
	return t.findHeader(readings)
}

// delimited is not encoding/csv, which after an unclosed quote takes in the rest of the file, and loses its rows.
func delimited(ctx context.Context, start func() *lineReader, separator string, skip int) records {
	return func(yield func(record, error) bool) {
		lines := start()
		for text, ok := lines.next(); ok && ctx.Err() == nil; text, ok = lines.next() {
			if lines.line <= skip {
				continue
			}
			r := record{line: lines.line}
			r.cells, r.flaw = split(text, separator, lines)
			if slices.ContainsFunc(r.cells, func(c cell) bool { return strings.Contains(c.text, "\ufffd") }) {
				r.flaw = undecodable
			}
			if !r.empty() && !yield(r, nil) {
				return
			}
		}
		if err := errors.Join(ctx.Err(), lines.err()); err != nil {
			yield(record{}, err)
		}
	}
}

// usualCellBytes is the room first made for a cell with quotes in it, which is often JSON.
const usualCellBytes = 256

// split cuts a row into cells. It takes more lines while a quote is open, and gives them back if that is never closed.
func split(text, separator string, lines *lineReader) (cells []cell, flaw string) {
	var taken []string
	size := len(text)
	cells = make([]cell, 0, min(strings.Count(text, separator)+1, MaxColumns))
	for more := true; more; {
		if len(cells) == MaxColumns {
			if strings.Trim(text, separator) == "" {
				break
			}
			return nil, fmt.Sprintf("it has more than the limit of %d columns; remove some", MaxColumns)
		}
		var value string
		rest, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
		if !quoted {
			value, text, more = strings.Cut(text, separator)
			cells = append(cells, cell{text: unshield(value)})
			continue
		}
		var inside strings.Builder
		closed := false
		for !closed && size <= MaxRowBytes {
			value, rest, closed = strings.Cut(rest, `"`)
			doubled := closed && strings.HasPrefix(rest, `"`)
			if doubled && inside.Len() == 0 {
				inside.Grow(min(len(value)+len(rest), usualCellBytes))
			}
			if inside.WriteString(value); doubled {
				inside.WriteByte('"')
				rest, closed = rest[1:], false
			} else if !closed {
				if rest, more = lines.next(); !more {
					break
				}
				inside.WriteByte('\n')
				taken, size = append(taken, rest), size+len(rest)+1
			}
		}
		if value, text, more = strings.Cut(rest, separator); !closed || strings.TrimSpace(value) != "" {
			lines.giveBack(taken)
			return nil, fmt.Sprintf(`the quote that opens column %d is not closed at the end of its cell; close it, and write a quote inside a cell as ""`, len(cells)+1)
		}
		cells = append(cells, cell{text: unshield(inside.String())})
	}
	return cells, ""
}
