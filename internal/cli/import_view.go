package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/importer"
	"github.com/duly-scheduler/duly/internal/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// importResult is what --json prints, after bad_rows.
type importResult struct {
	importer.Summary
	Stored int  `json:"stored"`
	DryRun bool `json:"dry_run"`
}

const badRowsStart = `{"bad_rows":[`

// listBadRow prints each as it is found, so that any number of them takes little memory.
func (i *importing) listBadRow(progress *progress) func(*sheet.BadRow) {
	return func(bad *sheet.BadRow) {
		progress.clear()
		if i.listed++; !i.json {
			i.notef("%s", bad)
			return
		}
		before := ","
		if i.listed == 1 {
			before = badRowsStart
		}
		encoded, _ := wire.Marshal(bad)       // it is only text and a number
		_ = i.write(before + string(encoded)) // the last write reports a failure
	}
}

// printResult returns the failure of the import, or else its own.
func (i *importing) printResult(r importResult, failure error) error {
	if i.json {
		encoded, err := wire.Marshal(r)
		if err == nil {
			err = i.write(wordIf(i.listed == 0, badRowsStart) + "]," + string(encoded[1:]) + "\n")
		}
		return cmp.Or(failure, err)
	}
	if failure != nil {
		_ = i.write(i.columnsText(r.Columns)) // a column that was misread may be the cause
		return failure
	}
	text := i.columnsText(r.Columns) + linef("%s: %s.", counted(r.Rows, "row"), joinGiven(", ",
		counted(r.Created, "new "+i.noun), countIf(r.Updated, "updated"), countIf(r.Existing, "already there"),
		countIf(r.Finished, "done or cancelled and left so"), countIf(r.Bad, "bad and skipped")))
	if r.DryRun {
		return i.write(text + i.pastText(r.Summary) + "Nothing was stored. This was a dry run.\n")
	}
	return i.write(text + i.advice(linef("See them with: duly %s list", i.noun)))
}

func countIf(n int, what string) string { return wordIf(n > 0, fmt.Sprint(n, " ", what)) }

// columnsText names the columns that were not simply read under their own names.
func (i *importing) columnsText(c importer.Columns) (text string) {
	var renamed []string
	for _, name := range slices.Sorted(maps.Keys(c.Read)) {
		if header := c.Read[name]; header != name {
			renamed = append(renamed, fmt.Sprintf("%q as %s", header, name))
		}
	}
	line := func(format string, items []string) {
		if len(items) > 0 {
			text += linef(format, strings.Join(items, ", "))
		}
	}
	if c.Sheet != "" {
		text += linef("Read the sheet %q, with its header on line %d.", c.Sheet, c.HeaderLine)
	} else if c.HeaderLine > 1 {
		text += linef("The header is on line %d.", c.HeaderLine)
	}
	line("Sheets that have rows and were not read: %s. To import one, name it with --sheet.", c.UnreadSheets)
	line("Read %s.", renamed)
	line("Kept in the "+i.content+": %s.", c.Kept)
	line("Ignored, since only Duly sets them: %s. To keep one, give it another header.", c.Ignored)
	if len(c.Read) > 0 && c.Read["id"] == "" {
		text += linef("There is no id column, so a row that you change and import again can make a second %s.", i.noun)
	}
	return text
}

func (i *importing) pastText(s importer.Summary) (text string) {
	if s.AtOnce > 0 {
		text += linef("%s will be sent at once, since the time for that has passed.", counted(s.AtOnce, i.noun))
	}
	if s.Missed > 0 {
		text += linef("%s will count as missed at once, since it is too late to send.", counted(s.Missed, i.noun))
	}
	return text
}

// warnOfThePast speaks before anything is stored.
func (i *importing) warnOfThePast(s importer.Summary) {
	for line := range strings.Lines(i.pastText(s)) {
		i.notef("%s", strings.TrimSpace(line))
	}
}
