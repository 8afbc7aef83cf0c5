package sheet

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// delimited reads CSV or TSV, from beneath the line skip.
func delimited(ctx context.Context, start func() *lineReader, separator rune, skip int) records {
	return func(yield func(record, error) bool) {
		reader := newCSVReader(start(), separator)
		for ctx.Err() == nil {
			r, ok := reader.next()
			if !ok {
				break
			}
			if r.line > skip && !r.empty() && !yield(r, nil) {
				return
			}
		}
		if err := errors.Join(ctx.Err(), reader.lines.Err()); err != nil {
			yield(record{}, err)
		}
	}
}

// csvReader feeds encoding/csv one line at a time. So a quote that is never closed takes in no more than a row's limit,
// and the rows that it ran over can be read again.
type csvReader struct {
	lines           *lineReader
	separator       string
	strict, lenient *csv.Reader
	// spacedQuote finds the spaces after a closing quote, and curlyQuotes a cell that a word processor has quoted.
	spacedQuote, curlyQuotes *regexp.Regexp

	// taken are the lines of the row in hand, and fed is what encoding/csv is given for them, of which it has read sent bytes.
	taken   []string
	fed     []byte
	sent    int
	mending bool
}

func newCSVReader(lines *lineReader, separator rune) *csvReader {
	c := &csvReader{lines: lines, separator: string(separator)}
	edge := regexp.QuoteMeta(c.separator)
	c.spacedQuote = regexp.MustCompile(`" +(` + edge + `|$)`)
	c.curlyQuotes = regexp.MustCompile(`(^|` + edge + `) *“([^“”]*` + edge + `[^“”]*)” *(` + edge + `|$)`)
	c.strict = csv.NewReader(c)
	c.lenient = csv.NewReader(c)
	c.lenient.LazyQuotes = true
	for _, reader := range []*csv.Reader{c.strict, c.lenient} {
		reader.Comma = separator
		reader.FieldsPerRecord = -1
		reader.ReuseRecord = true
		reader.TrimLeadingSpace = strings.TrimSpace(c.separator) != "" // or it would swallow the tabs between empty cells
	}
	return c
}

// Read implements io.Reader for encoding/csv, which asks for more only when it needs another line.
func (c *csvReader) Read(into []byte) (int, error) {
	if c.sent == len(c.fed) {
		if len(c.fed) > MaxRowBytes {
			return 0, io.EOF
		}
		line, ok := c.nextLine()
		if !ok {
			return 0, io.EOF
		}
		c.taken = append(c.taken, line)
		c.fed = append(c.fed, c.mend(line)...)
		c.fed = append(c.fed, '\n')
	}
	n := copy(into, c.fed[c.sent:])
	c.sent += n
	return n, nil
}

// nextLine passes over the empty lines before a row.
func (c *csvReader) nextLine() (string, bool) {
	line, ok := c.lines.next()
	for ok && line == "" && len(c.taken) == 0 {
		line, ok = c.lines.next()
	}
	return line, ok
}

// mend undoes what hand editing does to quotes.
func (c *csvReader) mend(line string) string {
	if c.mending {
		return c.spacedQuote.ReplaceAllString(line, `"$1`)
	}
	if len(c.taken) == 1 && strings.Contains(line, "“") && !strings.Contains(line, `"`) {
		for range 2 { // neighbours share a separator, so one pass finds only every other cell
			line = c.curlyQuotes.ReplaceAllString(line, `$1"$2"$3`)
		}
	}
	return line
}

// parse reads the cells of one row. The lenient reader also takes 5" disk, ="007", and spaces after a closing quote.
func (c *csvReader) parse(reader *csv.Reader) ([]string, error) {
	c.taken = nil
	c.fed = c.fed[:0]
	c.sent = 0
	c.mending = reader == c.lenient
	return reader.Read()
}

func (c *csvReader) next() (record, bool) {
	texts, err := c.parse(c.strict)
	if errors.Is(err, io.EOF) {
		return record{}, false
	}
	r := record{line: c.lines.line - len(c.taken) + 1}
	if err != nil {
		c.lines.giveBack(c.taken)
		texts, _ = c.parse(c.lenient) // it refuses nothing
		if column := c.unclosed(texts); column > 0 {
			c.lines.giveBack(c.taken[1:])
			r.flaw = i18n.Say(`the quote that opens column %d is not closed at the end of its cell; `+
				`close it, and write a quote inside a cell as ""`, column)
			return r, true
		}
	}
	if len(texts) > MaxColumns {
		if slices.ContainsFunc(texts[MaxColumns:], func(text string) bool { return text != "" }) {
			r.flaw = i18n.Say("it has more than the limit of %d columns; remove some", MaxColumns)
			return r, true
		}
		texts = texts[:MaxColumns]
	}
	r.extraLines = len(c.taken) - 1
	r.cells = make([]cell, len(texts))
	for i, text := range texts {
		r.cells[i].text = unshield(text)
		if strings.Contains(text, "\ufffd") {
			r.flaw = lostCharacters
		}
	}
	return r, true
}

// unclosed returns the number of the first cell that the lenient reader could only end by running past its quotes, or 0.
func (c *csvReader) unclosed(texts []string) int {
	rest := string(c.fed)
	for i, text := range texts {
		if c.lenient.TrimLeadingSpace {
			rest = strings.TrimSpace(rest)
		}
		if strings.HasPrefix(rest, `"`) {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
			if !strings.HasPrefix(rest, text) {
				return i + 1
			}
		}
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, text), c.separator)
	}
	return 0
}
