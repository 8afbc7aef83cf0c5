package cli

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/wire"
)

// tableRows is how many rows of a long table are aligned and printed together.
const tableRows = 1000

var outcomeWords = map[wire.FieldOutcome]string{
	wire.FieldTaken:       "takes the sheet's",
	wire.FieldOverwritten: "changed in both; takes the sheet's",
	wire.FieldKept:        "changed in Duly; keeps Duly's",
	wire.FieldConflict:    "CONFLICT; keeps Duly's",
	wire.FieldEnded:       "has ended; keeps Duly's",
}

// listDifferences prints the changed rows and those that have gone, as they are found.
func (i *importing) listDifferences(file importer.Import) error {
	if i.json {
		if err := listAsJSON(i, "changes", file.Changes()); err != nil {
			return err
		}
		return listAsJSON(i, "gone_rows", file.Gone())
	}
	err := listAsTable(i, "These rows differ from what Duly has:", []string{
		"LINE", "ID", "TITLE", "FIELD", "IN DULY", "IN THE SHEET", "RESULT",
	},
		file.Changes(), func(t *table, change importer.Change) {
			for _, f := range change.Fields {
				t.add(number(change.Line), change.ID, cmp.Or(change.Title, "-"), f.Field, i.fieldValue(f.Field, f.Old),
					i.fieldValue(f.Field, f.New),
					outcomeWords[f.Outcome])
			}
		})
	if err != nil {
		return err
	}
	return listAsTable(i, "These are still open, and their rows have gone from the sheet:", []string{"ID", "TITLE", "DUE"},
		file.Gone(), func(t *table, gone importer.Gone) {
			t.add(gone.ID, cmp.Or(gone.Title, "-"), i.dueText(gone.DueAt.Time))
		})
}

func listAsJSON[T any](i *importing, name string, items iter.Seq2[T, error]) error {
	i.startList(name)
	for item, err := range items {
		if err != nil {
			return err
		}
		i.addToList(item)
	}
	return nil
}

func listAsTable[T any](i *importing, title string, headers []string, items iter.Seq2[T, error], add func(*table, T)) error {
	var t table
	before := title + "\n"
	t.add(headers...)
	listed := false
	for item, err := range items {
		if err != nil {
			return err
		}
		listed = true
		add(&t, item)
		if len(t.rows) >= tableRows {
			if err := i.write(before + t.flush()); err != nil {
				return err
			}
			before = ""
		}
	}
	if !listed {
		return nil
	}
	return i.write(before + t.flush() + "\n")
}

// startList begins a list of the object that --json prints, and ends the one before.
func (i *importing) startList(name string) {
	before := "],"
	if i.lists == 0 {
		before = "{"
	}
	i.lists, i.inList = i.lists+1, 0
	_ = i.write(fmt.Sprintf("%s%q:[", before, name)) // the last write reports a failure
}

func (i *importing) addToList(item any) {
	encoded, _ := wire.Marshal(item) // it is only texts and numbers
	_ = i.write(wordIf(i.inList > 0, ",") + string(encoded))
	i.inList++
}

func (i *importing) fieldValue(field, value string) string {
	if due, isTime := importer.TimeOf(field, value); isTime {
		return i.dueText(due)
	}
	return cmp.Or(value, "-")
}

func (i *importing) dueText(due time.Time) string {
	return importer.DueText(due, i.readIn)
}

// importText says which import the file is, and what is to become of that which it does not simply store.
func (i *importing) importText(r importResult) (text string) {
	switch name := r.Import.Name; {
	case r.Import.Formerly != "":
		text = linef("Import: %q, which was %q until now.", name, r.Import.Formerly)
	case r.Import.New:
		text = linef("Import: %q, a new one.%s",
			name, wordIf(i.options.Name == "", " If this sheet was imported before, give its name with --name."))
	case name != "":
		text = linef("Import: %q, imported before.%s",
			name, wordIf(i.options.Name == "", " If this is another sheet, give it a name with --name."))
	}
	if r.Import.ReadWith != "" {
		text += linef("Read as it was last time, with %s.", r.Import.ReadWith)
	}
	if r.Conflicts > 0 {
		text += linef("In %s a field has changed both in the sheet and in Duly, or nothing tells where. Duly's value stays; "+
			"--overwrite takes the sheet's.",
			counted(r.Conflicts, "row"))
	}
	if r.GoneUnsure > 0 {
		text += linef("No row was found for %s, but a bad row may be any of them, so none is cancelled. "+
			"Mend the bad rows to see which have gone.",
			counted(r.GoneUnsure, "open "+i.noun))
	}
	gone := counted(r.Gone, "row")
	switch {
	case r.Gone == 0:
	case !i.options.CancelGone:
		text += linef("Gone from the sheet, and kept: %s. --cancel-gone cancels them.", gone)
	case r.finished:
		text += linef("Gone from the sheet: %s. Cancelled %s.", gone, counted(r.Cancelled, i.noun))
	default:
		text += linef("Gone from the sheet, and to be cancelled: %s.", gone)
	}
	return text + i.contactsText(r)
}

func (i *importing) contactsText(r importResult) string {
	if len(r.NewContacts) == 0 {
		return ""
	}
	var t table
	for _, contact := range r.NewContacts {
		t.add("", contact.Name, cmp.Or(pairs(contact.Addresses), "no address"))
	}
	if r.finished {
		return linef("Made %s:", counted(r.ContactsMade, "contact")) + t.flush()
	}
	return linef("To be made, %s:", counted(len(r.NewContacts), "contact")) + t.flush()
}

var plainWord = regexp.MustCompile(`^[\pL\pN._-]+$`)

// shellWord quotes a name for a command that is suggested.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
