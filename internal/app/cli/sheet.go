package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

// sheetFlags adds the flags that say how to read a table. The command adds --zone itself.
// Call the function that it returns once they are parsed.
func (a *app) sheetFlags(cmd *cobra.Command) func() sheet.Options {
	options := sheet.Options{Headers: map[string]string{}}
	cmd.Flags().Var(setter(func(value string) error {
		name, header, _ := strings.Cut(value, "=")
		if name == "" || header == "" {
			return errors.New("write it as NAME=HEADER, such as id=订单号")
		}
		options.Headers[name] = header
		return nil
	}), "column", "read a column from under another header, as `NAME=HEADER`; repeat it for several")
	completeFlag(cmd, "column", cobra.NoFileCompletions)
	textFlag(cmd, &options.Sheet, "sheet", "the `NAME` of the workbook's sheet (default the one that has the columns)")
	a.encodingFlag(cmd)
	choiceFlag(cmd, &options.DateOrder, "date-order", "the `ORDER` of a date such as 01/03/2027, if its column does not tell",
		sheet.DateOrders())
	return func() sheet.Options {
		options.Encoding = a.fileEncoding()
		options.Zone = a.zone.location
		options.DefaultZone = a.zone.inForce()
		return options
	}
}

// readTable hands a file, or standard input for "-", to read.
func readTable[T any](cmd *cobra.Command, a *app, path string, read func(io.Reader) (T, error)) (value T, err error) {
	if path == "-" {
		return interruptible(cmd.Context(), func() (T, error) { return read(a.stdin) })
	}
	file, err := os.Open(path)
	if err != nil {
		return value, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return value, fmt.Errorf("%s is a folder; give one file: CSV, TSV, xlsx or JSON Lines", path)
	}
	value, err = read(file)
	if err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// readingText says which part of a table was read, and names the columns that were not under their own names.
func readingText(source sheet.Source, read map[string]string) (text string) {
	header := fmt.Sprint("line ", source.HeaderLine)
	if source.HeaderEndLine > 0 {
		header = fmt.Sprintf("lines %d and %d", source.HeaderLine, source.HeaderEndLine)
	}
	if source.Sheet != "" {
		text = linef("Read the sheet %q%s.", source.Sheet, wordIf(source.HeaderLine > 0, ", with its header on "+header))
	} else if source.HeaderLine > 1 || source.HeaderEndLine > 0 {
		text = linef("The header is on %s.", header)
	}
	if len(source.UnreadSheets) > 0 {
		text += linef("Sheets that have rows and were not read: %s. To read one, name it with --sheet.",
			strings.Join(source.UnreadSheets, ", "))
	}
	var renamed []string
	for _, name := range slices.Sorted(maps.Keys(read)) {
		if header := read[name]; header != name {
			renamed = append(renamed, fmt.Sprintf("%q as %s", header, name))
		}
	}
	if renamed != nil {
		text += linef("Read %s.", strings.Join(renamed, ", "))
	}
	if source.Days != "" {
		text += linef("Read the midnights under %q as days: a new reminder is due at the end of its day. To keep them as times, "+
			"give --midnight time.", source.Days)
	}
	if source.Times != "" {
		text += linef("Read the midnights under %q as times: a new reminder is due as its day begins. To read them as days, "+
			"give --midnight day.",
			source.Times)
	}
	for _, row := range source.LeftOut {
		text += linef("Left out line %d, as a total or a note: %s", row.Line, row.Text)
	}
	if more := source.LeftOutCount - len(source.LeftOut); more > 0 {
		text += linef("Left out %s like those.", counted(more, "more line"))
	}
	return text
}
