package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/internal/tool/cronimport"
)

func scheduleImportCommand(a *app) *cobra.Command {
	var options cronimport.Options
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Turn a crontab or Kubernetes CronJobs into definitions to review",
		Long: `Turn a crontab or Kubernetes CronJobs into definitions to review: a target and a schedule for each job.
It needs no server and saves nothing. A FILE of - is standard input.

Whatever could not be carried over is named with its line, on standard error and in comments.
The exit status is 1 if a job was left out; the others are still printed.`,
		Example: `
crontab -l | duly schedule import - --zone Europe/Berlin > jobs.yaml
duly schedule import /etc/cron.d/backups --zone UTC
kubectl get cronjobs -A -o yaml | duly schedule import - --zone UTC`,
		Args:              arguments,
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			path, name := args[0], args[0]
			options.Encoding = a.fileEncoding()
			if path == "-" {
				name = "stdin"
			} else if !cmd.Flags().Changed("system") {
				options.System = cronimport.IsSystemPath(path)
			}
			result, err := interruptible(cmd.Context(), func() (*cronimport.Result, error) { return a.importJobs(path, options) })
			if _, named := errors.AsType[*os.PathError](err); named {
				return err
			} else if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return a.printImport(name, result)
		},
	}
	cmd.Flags().Var(setter(func(value string) error {
		options.Zone = value
		_, err := timeparse.Zone(value)
		return err
	}), "zone", "the IANA `ZONE` of jobs that name none, which is that of the host or cluster that runs them now")
	cmd.Flags().BoolVar(&options.System, "system", false,
		"read a user before each command (the default for /etc/crontab and files in cron.d)")
	cmd.Flags().Var(setter(func(value string) error {
		options.Format = cronimport.Format(value)
		if options.Format != cronimport.Crontab && options.Format != cronimport.CronJob {
			return errors.New("give crontab or cronjob")
		}
		return nil
	}), "format", "the file's `FORMAT`, crontab or cronjob (default: told from its text)")
	choiceFlag(cmd, &options.Daemon, "cron", "the `PROGRAM` that runs the crontab now; only cronie obeys CRON_TZ and RANDOM_DELAY",
		[]cronimport.Daemon{cronimport.Debian, cronimport.Cronie})
	a.encodingFlag(cmd)
	return cmd
}

func (a *app) importJobs(path string, options cronimport.Options) (*cronimport.Result, error) {
	if path == "-" {
		return cronimport.Import(a.stdin, options)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return cronimport.Import(file, options)
}

func (a *app) printImport(name string, result *cronimport.Result) error {
	if err := a.print(result, result.YAML); err != nil {
		return err
	}
	for _, note := range result.Notes {
		if note.Line == 0 {
			a.notef("%s: %s", name, note)
		} else {
			a.notef("%s:%d: %s", name, note.Line, note)
		}
	}
	if result.Imported > 0 {
		a.notef("Nothing was saved. Review the definitions, then save them with 'duly apply' on a server that has --allow-commands.")
	}
	if result.LeftOut > 0 {
		return fmt.Errorf("left out %d of %d jobs", result.LeftOut, result.LeftOut+result.Imported)
	}
	return nil
}
