package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// importResult is what --json prints, after its lists.
type importResult struct {
	importer.Summary
	importer.Done
	DryRun bool `json:"dry_run"`
	// finished says that all was done.
	finished bool
}

// startBadRows begins the first list of --json, unless it has been begun.
func (i *importing) startBadRows() {
	if i.json && i.lists == 0 {
		i.startList("bad_rows")
	}
}

// listBadRow prints each as it is found, so that any number of them takes little memory.
func (i *importing) listBadRow(progress *progress) func(*sheet.BadRow) {
	return func(bad *sheet.BadRow) {
		progress.clear()
		i.listed++
		if i.json {
			i.startBadRows()
			i.addToList(bad)
		} else {
			i.notef("%s", bad)
		}
	}
}

// printResult returns the failure of the import, or else its own.
func (i *importing) printResult(r importResult, failure error) error {
	if i.json {
		encoded, err := wire.Marshal(r)
		if err == nil {
			err = i.write("]," + string(encoded[1:]) + "\n")
		}
		return cmp.Or(failure, err)
	}
	text := i.columnsText(r.Columns) + i.importText(r)
	if failure != nil {
		_ = i.write(text) // a column that was misread may be the cause
		return failure
	}
	text += linef("%s: %s.", counted(r.Rows, "row"), joinGiven(", ",
		counted(r.Created, "new "+i.noun), countIf(r.Updated, "updated"), countIf(r.Existing, "already there"),
		countIf(r.Finished, "ended and left so"), countIf(r.SkippedPast, "in the past and skipped"), countIf(r.Bad, "bad and skipped")))
	if r.DryRun {
		return i.write(text + i.warnings(r.Summary) + "Nothing was stored. This was a dry run.\n")
	}
	return i.write(text + i.advice(linef("See them with: duly %s list --import %s", i.noun, shellWord(r.Import.Name))))
}

func countIf(n int, what string) string { return wordIf(n > 0, fmt.Sprint(n, " ", what)) }

// columnsText names the columns that were not simply read under their own names.
func (i *importing) columnsText(c importer.Columns) string {
	text := readingText(c.Source, c.Read)
	line := func(format string, items []string) {
		if len(items) > 0 {
			text += linef(format, strings.Join(items, ", "))
		}
	}
	line("Kept in the "+i.content+": %s.", c.Kept)
	line("Ignored, since they number the rows or only Duly sets them: %s. To keep one, give it another header.", c.Ignored)
	if i.noun == "reminder" && len(c.Read) > 0 && c.Read["title"] == "" {
		text += linef("There is no title column, so each reminder's id is its title. Name one with --column title=HEADER.")
	}
	return text
}

func (i *importing) warnings(s importer.Summary) (text string) {
	if s.AtOnce > 0 {
		text += linef("%s will be sent at once, since the time for that has passed.", counted(s.AtOnce, i.noun))
	}
	if s.Missed > 0 {
		text += linef("%s will count as missed at once, since it is too late to send.", counted(s.Missed, i.noun))
	}
	if s.Skippable > 0 && !i.skipPast {
		text += "--skip-past leaves out the rows that are due before now.\n"
	}
	if s.Unreachable > 0 {
		text += linef("%s will not reach everyone. The first is on %s. "+
			"Give the policy another channel with via or fallback, or add the address if one is missing.",
			counted(s.Unreachable, i.noun), s.FirstUnreachable)
	}
	if s.Rounded > 0 {
		text += linef("%s will keep a number that may have lost digits. The first is on %s.", counted(s.Rounded, i.noun), s.FirstRounded)
	}
	if s.OtherAddress > 0 {
		text += linef("%s will go to a contact's own address, and not to the one in the sheet. The first is on %s. "+
			"For another person of that name, write NAME <ADDRESS>.", counted(s.OtherAddress, i.noun), s.FirstOtherAddress)
	}
	if s.Lookalikes > 0 {
		text += linef("%s will be new, and sent afresh, although an earlier row had nearly the same title. The first is on %s. "+
			"If it is the same thing and is dealt with, mark it done.", counted(s.Lookalikes, i.noun), s.FirstLookalike)
	}
	return text
}

// warn speaks before anything is stored.
func (i *importing) warn(s importer.Summary) {
	for line := range strings.Lines(i.warnings(s)) {
		i.notef("%s", strings.TrimSpace(line))
	}
}

// offerContacts prints a command that defines them. It leaves out a name that no contact may have, for which all would be refused.
func (i *importing) offerContacts(names []string) {
	if i.json {
		return
	}
	var documents []string
	for _, written := range names {
		if name, valid := people.NameFor(written); valid {
			documents = append(documents, fmt.Sprintf("kind: Contact\nname: %q\n", name))
		} else {
			i.notef("No contact can be called %s; write an address or another name in its place.", problem.Quote(written))
		}
	}
	if len(documents) == 0 {
		return
	}
	more := wordIf(len(names) == importer.MostUnknownContacts, " The next import may name more.")
	_, _ = io.WriteString(i.stderr, "\n--make-contacts defines the missing contacts, and so does this."+more+
		" To reach one by email, add a line like addresses: {email: lin@example.com}\n\n"+
		i.inNamespace("duly apply -f -")+" <<'END'\n"+strings.Join(documents, "---\n")+"END\n\n")
}
