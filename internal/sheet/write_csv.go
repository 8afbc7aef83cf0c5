package sheet

import (
	"bufio"
	"strings"
)

// csvWriter is not encoding/csv, which leaves a semicolon or a tab unquoted, where a spreadsheet may start another cell.
type csvWriter struct{ out *bufio.Writer }

func startCSV(out *bufio.Writer, headers []string) (rowWriter, error) {
	_, _ = out.WriteString("\ufeff") // without it, Excel reads the file in the system's code page
	w := csvWriter{out}
	return w, w.row(headerEntries(headers))
}

func (w csvWriter) row(entries []entry) error {
	line := w.out.AvailableBuffer()
	for i, e := range entries {
		if i > 0 {
			line = append(line, ',')
		}
		text := e.text
		if e.as == asText || e.as == asJSON {
			text = shield(text)
		}
		if strings.ContainsAny(text, ",;\t \"\r\n") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		line = append(line, text...)
	}
	_, err := w.out.Write(append(line, "\r\n"...))
	return err
}

func (csvWriter) end() error { return nil }
