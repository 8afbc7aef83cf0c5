package sheet

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// maxTokenBytes bounds one piece of XML, which the decoder holds whole.
const maxTokenBytes = 8 * MaxRowBytes

var (
	errTooMuchText = i18n.Errorf("the workbook holds more than the limit of %d MiB of distinct text; save it as CSV", MaxWorkbookBytes>>20)
	// English only: it stops the walk, and is never returned.
	errEnough = errors.New("no more rows are wanted")

	tooLargeRow = i18n.Say("it is past the limit of %d columns or %d MiB; shorten it", MaxColumns, MaxRowBytes>>20)

	escaped = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)
)

// walk streams a part. It calls end with the text of the v and t elements met since the last c or si began.
func (w *workbook) walk(ctx context.Context, part string, start func(xml.StartElement), end func(name string, text []byte) error) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	var text []byte
	var inText, inPhonetic, begun bool
	for depth := 0; err == nil; {
		limited.N = maxTokenBytes
		var token xml.Token
		token, err = decoder.RawToken()
		if errors.Is(err, io.EOF) {
			if depth == 0 && begun {
				return nil
			}
			return io.ErrUnexpectedEOF
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			if name == "c" || name == "si" {
				text = text[:0]
			}
			depth++
			begun = true
			inText = name == "v" || name == "t"
			inPhonetic = inPhonetic || name == "rPh"
			start(token)
		case xml.CharData:
			if inText && !inPhonetic && len(text) <= MaxRowBytes {
				text = append(text, token...)
			}
		case xml.EndElement:
			depth--
			inText = false
			inPhonetic = inPhonetic && token.Name.Local != "rPh"
			err = ctx.Err()
			if err == nil {
				err = end(token.Name.Local, text)
			}
		}
	}
	return err
}

func (w *workbook) readShared(ctx context.Context, part string) error {
	return w.walk(ctx, part, func(xml.StartElement) {}, func(name string, text []byte) error {
		if name != "si" {
			return nil
		}
		if w.shared.Len()+len(text)+4*len(w.bounds) > MaxWorkbookBytes {
			return errTooMuchText
		}
		w.shared.Write(text)
		w.bounds = append(w.bounds, int32(w.shared.Len()))
		return nil
	})
}

func (w *workbook) records(ctx context.Context, part string, merges []merge) records {
	return func(yield func(record, error) bool) {
		merger := merger{waiting: merges}
		var r record
		var column, size int
		var kind, style string
		err := w.walk(ctx, part, func(e xml.StartElement) {
			switch e.Name.Local {
			case "row":
				r = record{line: max(r.line+1, number(attribute(e, "r")))}
				column = 0
				size = 0
			case "c":
				column = max(column+1, columnNumber(attribute(e, "r")))
				kind = attribute(e, "t")
				style = attribute(e, "s")
			}
		}, func(name string, text []byte) error {
			if name == "row" {
				merger.fill(&r)
				r.checkSize()
			}
			switch {
			case name == "row" && !r.empty() && !yield(r, nil):
				return errEnough
			case name != "c" || len(text) == 0:
				return nil
			}
			c, err := w.cell(kind, number(style), string(text))
			size += len(c.text)
			if column > MaxColumns || size > MaxRowBytes {
				r.flaw = tooLargeRow
			} else if column > len(r.cells) {
				r.cells = append(grown(r.cells, column-1), c)
			}
			return err
		})
		if err != nil && !errors.Is(err, errEnough) {
			if ctx.Err() == nil {
				err = unreadable(err)
			}
			yield(record{}, err)
		}
	}
}

// checkSize holds a row to its limit once it has the values that are merged into it.
func (r *record) checkSize() {
	size := 0
	for _, c := range r.cells {
		size += len(c.text)
	}
	if size > MaxRowBytes {
		r.flaw = tooLargeRow
	}
}

func (w *workbook) cell(kind string, style int, stored string) (cell, error) {
	switch kind {
	case "", "n":
		n, err := strconv.ParseFloat(strings.TrimSpace(stored), 64)
		return w.numberCell(n, style), err
	case "b":
		return cell{text: strconv.FormatBool(stored == "1")}, nil
	case "s":
		i, err := strconv.Atoi(stored)
		if err != nil || i < 0 || i >= len(w.bounds)-1 {
			return cell{}, i18n.Errorf("a cell's text is missing")
		}
		stored = w.shared.String()[w.bounds[i]:w.bounds[i+1]]
	}
	if strings.Contains(stored, "_x") { // how xlsx writes a control character
		stored = escaped.ReplaceAllStringFunc(stored, func(code string) string {
			r, _ := strconv.ParseUint(code[2:6], 16, 16)
			return string(rune(r))
		})
	}
	if w.format(style).quoted {
		stored = meant(stored)
	}
	return cell{text: stored}, nil
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// columnNumber reads the letters of a reference such as AB12.
func columnNumber(reference string) (n int) {
	for i := 0; i < min(len(reference), 4) && 'A' <= reference[i] && reference[i] <= 'Z'; i++ {
		n = 26*n + int(reference[i]-'A') + 1
	}
	return n
}
