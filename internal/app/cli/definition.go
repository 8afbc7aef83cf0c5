package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// parseKind takes a kind in any case, singular or plural.
func parseKind(word string) (wire.Kind, error) {
	for _, kind := range wire.Kinds() {
		if strings.EqualFold(word, string(kind)) || strings.EqualFold(word, kind.Collection()) {
			return kind, nil
		}
	}
	if strings.TrimSuffix(strings.ToLower(word), "s") == "task" {
		return "", usageErrorf("a task is not a definition; see 'duly task --help'")
	}
	return "", usageErrorf("there is no kind %q; choose %s", word, problem.Choices(kindNames()))
}

func kindNames() []string {
	var names []string
	for _, kind := range wire.Kinds() {
		names = append(names, strings.ToLower(string(kind)))
	}
	return names
}

// onDefinition completes a command whose arguments are KIND NAME.
func (a *app) onDefinition(cmd *cobra.Command, run func(ctx context.Context, kind wire.Kind, name string) error) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = arguments, a.completeKindAndName
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		kind, err := parseKind(args[0])
		if err != nil {
			return err
		}
		return run(cmd.Context(), kind, args[1])
	}
	return cmd
}

func deleteCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete KIND NAME",
		Short: "Delete a definition that nothing refers to",
		Example: `
duly delete target orders
duly delete contact lin --hand-to wu
duly delete scan renewals --dry-run`,
	}
	var deletion wire.ContactDeletion
	cmd.Flags().StringVar(&deletion.HandTo, "hand-to", "", "the `PERSON` who takes over a contact's open reminders")
	completeFlag(cmd, "hand-to", a.completeNames(wire.KindContact))
	cmd.Flags().BoolVar(&deletion.CancelReminders, "cancel-reminders", false,
		"cancel a contact's open reminders, or take them off those that have others")
	var dryRun bool
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "count what deleting a scan would cancel, and delete nothing")
	cmd.MarkFlagsMutuallyExclusive("hand-to", "cancel-reminders")
	return a.onDefinition(cmd, func(ctx context.Context, kind wire.Kind, name string) (err error) {
		var released wire.ReleasedReminders
		switch {
		case dryRun && kind != wire.KindScan:
			err = usageErrorf("only deleting a scan has a dry run; leave out the flag")
		case kind == wire.KindContact:
			released, err = a.client().DeleteContact(ctx, name, deletion)
		case deletion != wire.ContactDeletion{}:
			err = usageErrorf("only a contact has reminders to hand over or cancel; leave out the flag")
		case kind == wire.KindScan:
			return a.deleteScan(ctx, name, dryRun)
		default:
			err = a.client().DeleteDefinition(ctx, kind, name)
		}
		if err != nil {
			return err
		}
		return a.print(struct {
			Kind      wire.Kind              `json:"kind"`
			Deleted   string                 `json:"deleted"`
			Reminders wire.ReleasedReminders `json:"reminders,omitzero"`
		}{kind, name, released}, linef("%s %s is deleted.", kind, name)+deletionText(deletion, released))
	})
}

func deletionText(deletion wire.ContactDeletion, done wire.ReleasedReminders) (text string) {
	switch {
	case deletion.HandTo != "":
		text = linef("%s handed over to %s.", counted(done.Changed, "open reminder"), deletion.HandTo)
	case deletion.CancelReminders:
		text = linef("%s cancelled, and %s left to the others on them.", counted(done.Cancelled, "open reminder"), number(done.Changed))
	}
	return text + wordIf(done.AtOnce > 0, linef("Going out at once, for steps whose time has passed: %s.", counted(done.AtOnce, "message")))
}
