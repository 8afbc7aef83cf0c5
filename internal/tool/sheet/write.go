package sheet

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Format is a kind of file that can be written. It is also the file's extension.
type Format string

// The formats.
const (
	CSV       Format = "csv"
	XLSX      Format = "xlsx"
	JSONLines Format = "jsonl"
)

// Formats lists every format.
func Formats() []Format { return []Format{CSV, XLSX, JSONLines} }

// FormatOf finds the format that a file's name asks for.
func FormatOf(path string) (format Format, ok bool) {
	format = Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format == "ndjson" {
		format = JSONLines
	}
	return format, slices.Contains(Formats(), format)
}

// ErrTooLarge marks a table that its format cannot hold.
var ErrTooLarge = i18n.Errorf("it does not fit in xlsx")

// Content is a table to write.
type Content struct {
	Headers []string
	// Rows hold a string, an int64, a bool, a time.Time, a json.RawMessage or nil under each header. An error ends them.
	Rows iter.Seq2[[]any, error]
}

// entry is a value that is ready to write. One without text is left out.
type entry struct {
	text string
	as   entryType
}

type entryType int

const (
	asText entryType = iota
	asNumber
	asBool
	asJSON
)

// rowWriter writes one format.
type rowWriter interface {
	row([]entry) error
	end() error
}

// Write streams a table, with its times in the zone, and counts its rows. After an error, what it wrote is of no use.
func (c Content) Write(w io.Writer, format Format, zone *time.Location) (rows int, err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	var writer rowWriter
	switch format {
	case CSV:
		writer, err = startCSV(out, c.Headers)
	case XLSX:
		file := excelize.NewFile()
		defer file.Close() // it removes the temporary file
		writer, err = startWorkbook(file, out, c.Headers)
	case JSONLines:
		writer = &jsonLinesWriter{out: out, headers: c.Headers}
	default:
		err = i18n.Errorf("there is no format %q", format)
	}
	if err != nil {
		return 0, err
	}
	entries := make([]entry, len(c.Headers))
	for values, err := range c.Rows {
		if err != nil {
			return rows, err
		}
		for i, value := range values {
			entries[i] = entryOf(value, zone)
		}
		if err := writer.row(entries); err != nil {
			return rows, err
		}
		rows++
	}
	if err := writer.end(); err != nil {
		return rows, err
	}
	return rows, out.Flush()
}

func entryOf(value any, zone *time.Location) entry {
	switch value := value.(type) {
	case nil:
		return entry{}
	case string:
		return entry{text: strings.ToValidUTF8(value, "\ufffd")}
	case int64:
		return entry{strconv.FormatInt(value, 10), asNumber}
	case bool:
		return entry{strconv.FormatBool(value), asBool}
	case json.RawMessage:
		return entry{escapeReplacement(string(value)), asJSON}
	case time.Time:
		if value.IsZero() {
			return entry{}
		}
		// It is text even in a workbook, whose date cells have no zone.
		return entry{text: value.In(zone).Format("2006-01-02T15:04:05.000Z07:00")}
	}
	panic(fmt.Sprintf("a cell cannot hold a %T", value))
}

// escapeReplacement keeps U+FFFD in JSON from being read back as a sign of a wrong encoding.
func escapeReplacement(text string) string { return strings.ReplaceAll(text, "\ufffd", `\ufffd`) }

func headerEntries(headers []string) []entry {
	entries := make([]entry, len(headers))
	for i, header := range headers {
		entries[i].text = header
	}
	return entries
}
