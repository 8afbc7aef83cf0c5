package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/tool/importer"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

const importRules = `

FILE is CSV, TSV, xlsx or JSON Lines; - is standard input. Usual English and Chinese headers are known too.
Every row is checked first, and a bad one stops the import before anything is stored.
It is safe to run again, also after an interruption. For an edited sheet it shows what changes, and which rows have gone.`

func taskImportCommand(a *app) *cobra.Command {
	i := &importing{app: a, open: importer.Tasks, noun: "task", content: "payload"}
	cmd := i.command(&cobra.Command{
		Short: "Add a task for each row of a spreadsheet",
		Long: `Add a task for each row of a spreadsheet.

It needs a column at, after or after_parameter. It may have id, target, zone, payload, labels, priority and expires_after.
Any other column goes into the payload.` + importRules,
		Example: `
duly task import orders.csv --target orders --zone Asia/Shanghai --dry-run
duly task import visits.xlsx --target visits --zone Europe/Berlin --column id=Ref --column at=Start
duly task import - --skip-bad-rows --json < tasks.jsonl`,
	})
	a.targetFlag(cmd, &i.options.Default, "the `NAME` of the target of rows that name none")
	return cmd
}

func reminderImportCommand(a *app) *cobra.Command {
	i := &importing{app: a, open: importer.Reminders, noun: "reminder", content: "data"}
	cmd := i.command(&cobra.Command{
		Short: "Set a reminder for each row of a spreadsheet",
		Long: `Set a reminder for each row of a spreadsheet.

It needs the columns title, due_at and to (or name, due date and owner). It may have id, policy, zone, escalate_to, url and data.
Any other column goes into the data. A person is a contact's name, an email address or a phone number.` + importRules,
		Example: `
duly reminder import contracts.xlsx --policy renewal --zone Asia/Shanghai --dry-run
duly reminder import contracts.csv --policy renewal --zone Europe/Berlin --column to=Email
duly reminder import contracts.xlsx --policy renewal --zone Asia/Shanghai --update --cancel-gone`,
	})
	a.nameFlag(cmd, wire.KindPolicy, &i.options.Default, "the `NAME` of the policy of rows that name none")
	cmd.Flags().BoolVar(&i.options.MakeContacts, "make-contacts", false,
		"define a contact for each name that has none, with its addresses from the sheet")
	choiceFlag(cmd, &i.midnight, "midnight", "`HOW` to read a due time of midnight, if not as its column tells", sheet.Midnights())
	return cmd
}

// importing is one call of an import command.
type importing struct {
	*app
	open          func(context.Context, *client.Client, io.Reader, importer.Options) (importer.Import, error)
	noun, content string

	options                       importer.Options
	dryRun, skipBadRows, skipPast bool
	midnight                      sheet.Midnight
	// readIn is the zone of the file's times.
	readIn *time.Location
	// listed counts the bad rows that have been printed.
	listed int
	// lists counts those that --json has begun, and inList the items of the last.
	lists, inList int
}

func (i *importing) command(cmd *cobra.Command) *cobra.Command {
	cmd.Use, cmd.Args = "import FILE", arguments
	cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	cmd.Flags().BoolVar(&i.dryRun, "dry-run", false, "only check the file, and say what would be done")
	cmd.Flags().BoolVar(&i.skipBadRows, "skip-bad-rows", false, "store the good rows even if others are bad")
	cmd.Flags().BoolVar(&i.skipPast, "skip-past", false, "leave out the rows that are due before now")
	cmd.Flags().BoolVar(&i.options.Update, "update", false, "take what has changed in the sheet since it was last imported")
	cmd.Flags().BoolVar(&i.options.Overwrite, "overwrite", false, "like --update, and take the sheet's value where Duly's has changed too")
	cmd.Flags().BoolVar(&i.options.CancelGone, "cancel-gone", false, "cancel the "+i.noun+"s whose rows have gone from the sheet")
	textFlag(cmd, &i.options.Name, "name", "the import's `NAME`, which its rows remember (default found from its rows, or the file's)")
	i.zoneFlag(cmd)
	cmd.Flag("zone").Usage = "the IANA `ZONE` of rows that name none"
	sheetOptions := i.sheetFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		i.options.Options = sheetOptions()
		i.options.Midnight, i.options.FileName = i.midnight, args[0]
		if i.skipPast {
			i.options.SkipBefore = time.Now()
		}
		_, err := readTable(cmd, i.app, args[0], func(r io.Reader) (struct{}, error) { return struct{}{}, i.run(cmd.Context(), r) })
		return err
	}
	return cmd
}

func (i *importing) run(ctx context.Context, r io.Reader) error {
	file, err := i.open(ctx, i.client(), r, i.options)
	if err != nil {
		return err
	}
	defer file.Close()
	progress := newProgress(i.stderr)
	summary, err := file.Check(i.listBadRow(progress), func(rows int) { progress.show("Checked %d rows", rows) })
	progress.clear()
	i.readIn = file.Zone()
	if err != nil && i.listed == 0 {
		return err
	}
	if err == nil {
		i.startBadRows()
		err = i.listDifferences(file)
	}
	i.offerContacts(summary.UnknownContacts)
	result := importResult{Summary: summary, DryRun: i.dryRun}
	switch {
	case err != nil:
	case summary.Bad > 0 && !i.skipBadRows:
		err = refusalOf(summary)
	case !i.dryRun:
		i.warn(summary)
		result.Done, err = file.Store(func(rows int) { progress.show("Stored %d of %d", rows, summary.ToStore()) })
		progress.clear()
		result.finished = err == nil
		if refusal, _ := errors.AsType[*wire.Problem](err); result.Stored == 0 && refusal != nil && isFinal(refusal) {
			break
		}
		if err != nil {
			// Were it wrapped, it would draw the general advice not to repeat a request.
			err = fmt.Errorf("%s\nAt least %d of %d are stored. Run the same command again to go on; nothing is stored twice",
				err.Error(), result.Stored, summary.ToStore())
		}
	}
	return i.printResult(result, err)
}

func refusalOf(s importer.Summary) error {
	rows := counted(s.Rows, "row")
	if s.NeedUpdate == s.Bad {
		return fmt.Errorf("%d of %s would change what is stored, so nothing was stored; give --update to take the changes", s.Bad, rows)
	}
	return fmt.Errorf("%d of %s cannot be imported, so nothing was stored; mend them, or take the rest with --skip-bad-rows", s.Bad, rows)
}

// isFinal is true of a refusal that the same request would meet again.
func isFinal(refusal *wire.Problem) bool {
	return refusal.Status < http.StatusInternalServerError && refusal.Status != http.StatusTooManyRequests
}
