package cli

import (
	"cmp"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/tool/export"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
)

func taskExportCommand(a *app) *cobra.Command {
	var to destination
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write tasks to a CSV, xlsx or JSON Lines file",
		Long: `Write tasks to a CSV, xlsx or JSON Lines file, in order of due time. The format follows the file's name.
FILE appears only once it is whole. Without one, or with -, CSV goes to standard output.`,
		Example: `
duly task export missed.xlsx --state dead,expired --zone Asia/Shanghai
duly task export open.csv --target orders --state scheduled
duly task export --format jsonl --label shop:berlin | jq .payload`,
		Args:              arguments,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
	}
	filter := a.filterFlags(cmd)
	to.formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		to.path = "-"
		if len(args) > 0 {
			to.path = args[0]
		}
		return a.exportTable(to, export.Tasks(cmd.Context(), a.client(), filter()), a.zone, "task")
	}
	return cmd
}

// destination is where an export goes.
type destination struct {
	path   string
	format sheet.Format
}

func (d *destination) formatFlag(cmd *cobra.Command) {
	choiceFlag(cmd, &d.format, "format", "the `FORMAT` of the export, if the file's name does not say it", sheet.Formats())
}

// given reports whether a list is to be exported instead of shown.
func (d *destination) given() bool { return *d != destination{} }

// exportFlags lets a command that has pagingFlags export its list.
func exportFlags(cmd *cobra.Command) *destination {
	d := &destination{}
	textFlag(cmd, &d.path, "export", "write all of them to this CSV, xlsx or JSON Lines `FILE`, or with - to standard output")
	d.formatFlag(cmd)
	for _, paging := range []string{"limit", "cursor"} {
		cmd.MarkFlagsMutuallyExclusive("export", paging)
		cmd.MarkFlagsMutuallyExclusive("format", paging)
	}
	return d
}

func (a *app) exportTable(to destination, content sheet.Content, z zone, noun string) error {
	var rows int
	write := func(w io.Writer) (err error) {
		rows, err = content.Write(w, to.format, cmp.Or(z.inForce(), time.UTC))
		return err
	}
	if to.path == "" || to.path == "-" {
		if to.format == "" && a.json {
			to.format = sheet.JSONLines
		}
		to.format = cmp.Or(to.format, sheet.CSV)
		return write(a.stdout)
	}
	if named, ok := sheet.FormatOf(to.path); ok || to.format != "" {
		to.format = cmp.Or(to.format, named)
	} else {
		return usageErrorf("the name %q does not say the format; end it in .csv, .xlsx or .jsonl, or give --format", to.path)
	}
	if err := replaceFile(to.path, write); err != nil {
		return err
	}
	return a.print(struct {
		File   string       `json:"file"`
		Format sheet.Format `json:"format"`
		Rows   int          `json:"rows"`
	}{to.path, to.format, rows}, linef("Exported %s to %s.", counted(rows, noun), to.path))
}
