package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

func taskCommand(a *app) *cobra.Command {
	return group("task", "Add, inspect and change tasks", `
duly task add order-1042 --target orders --after 30m
duly task get order-1042
duly task list --state dead`,
		taskAddCommand(a), taskGetCommand(a), taskListCommand(a), taskEditCommand(a), taskCancelCommand(a),
		taskAction(a, "run", "Make a scheduled task due now", (*client.Client).RunTask),
		taskAction(a, "retry", "Give a dead or expired task new attempts, under the same delivery id", (*client.Client).RetryTask),
		taskAction(a, "resend", "Deliver a finished task a second time, under a new delivery id", (*client.Client).ResendTask),
		taskResolveCommand(a), taskCompleteCommand(a), taskImportCommand(a), taskExportCommand(a))
}

func taskGetCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "get ID",
		Short: "Show a task, with every attempt and change",
		Example: `
duly task get order-1042
duly task get order-1042 --zone Asia/Shanghai
duly task get order-1042 --json`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			task, err := a.client().Task(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.print(task, a.story(task))
		},
	}
	a.zoneFlag(cmd)
	return cmd
}

func taskListCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List tasks in order of due time",
		Example: `
duly task list --state dead,expired,unconfirmed
duly task list --target orders --label shop:berlin --all
duly task list --from "2027-03-01 00:00" --to "2027-03-02 00:00" --zone Europe/Berlin`,
		Args: arguments,
	}
	filter := a.filterFlags(cmd)
	paging := pagingFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		empty := "There are no tasks. Add one with: duly task add --target NAME --after 10s"
		if anyGiven(cmd, filterFlagNames...) {
			empty = "No task matches. Leave out a filter to see more."
		}
		return listing[wire.Task]{
			fetch: func(ctx context.Context, page wire.Page) (wire.List[wire.Task], error) {
				return a.client().Tasks(ctx, filter(), page)
			},
			columns: taskColumns(a.zone),
			row:     func(task wire.Task) []string { return taskRow(task, a.zone) },
			empty:   empty,
		}.print(cmd.Context(), a, *paging)
	}
	return cmd
}

// taskAction returns a command that takes nothing but an id.
func taskAction(
	a *app, name, short string, act func(*client.Client, context.Context, string, ...client.Condition) (wire.Task, error),
) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " ID",
		Short:   short,
		Example: "duly task " + name + " order-1042",
		Args:    arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.printChanged(act(a.client(), cmd.Context(), args[0]))
		},
	}
	a.zoneFlag(cmd)
	return cmd
}

func taskCompleteCommand(a *app) *cobra.Command {
	var failed bool
	var attempt int
	cmd := &cobra.Command{
		Use:   "complete ID",
		Short: "Report on a task that its receiver accepted with 202",
		Example: `
duly task complete export-7 --result '{"rows": 1200}'
duly task complete export-7 --failed --attempt 2`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.readJSON(cmd, "result")
			if err != nil {
				return err
			}
			report := wire.Completion{OK: new(!failed), Attempt: attempt, Result: result}
			return a.printChanged(a.client().CompleteTask(cmd.Context(), args[0], report))
		},
	}
	cmd.Flags().BoolVar(&failed, "failed", false, "the work failed, which counts as a failed attempt")
	cmd.Flags().IntVar(&attempt, "attempt", 0, "the `NUMBER` in the Duly-Attempt header of the request that this is about")
	cmd.Flags().String("result", "", "the result to keep, as `JSON`, @FILE, or - for standard input")
	a.encodingFlag(cmd)
	a.zoneFlag(cmd)
	return cmd
}

// printChanged shows a task as a call left it.
func (a *app) printChanged(task wire.Task, err error) error {
	if err != nil {
		return err
	}
	var t table
	t.add(taskColumns(a.zone)...)
	t.add(taskRow(task, a.zone)...)
	err = a.print(task, t.flush())
	if task.MaybeSent {
		a.notef("%s", maybeSentWarning)
	}
	return err
}
