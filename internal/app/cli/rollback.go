package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

func rollbackCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback KIND NAME",
		Short: "Save an earlier version of a definition again, as its newest",
		Example: `
duly rollback target orders
duly rollback target orders --to 3`,
	}
	version := cmd.Flags().Int64("to", 0, "the `VERSION` to go back to (default the one before the current)")
	return a.onDefinition(cmd, func(ctx context.Context, kind wire.Kind, name string) error {
		if anyGiven(cmd, "to") && *version < 1 {
			return usageErrorf("--to takes a version, from 1; 'duly history' lists them")
		}
		d, err := a.client().Rollback(ctx, kind, name, wire.Rollback{Version: *version})
		if err != nil {
			return err
		}
		err = a.print(d, a.describeRollback(ctx, d))
		a.notePause(d.Kind, d.Name, d.Pause)
		return err
	})
}

func (a *app) describeRollback(ctx context.Context, d wire.Definition) string {
	done := d.RolledBack
	if done == nil { // an older node answered
		return linef("%s %s is rolled back, and now at version %d.", d.Kind, d.Name, d.Version)
	}
	if done.From == d.Version {
		return linef("%s %s is already as it was in version %d, and stays at version %d.", d.Kind, d.Name, done.To, d.Version)
	}
	text := linef("%s %s is rolled back to version %d, and now at version %d.", d.Kind, d.Name, done.To, d.Version)
	before, err := a.client().DefinitionAt(ctx, d.Kind, d.Name, done.From)
	if err != nil {
		// The rollback is saved, and a failure would invite a second one.
		a.notef("The old values could not be read: %v", err)
		return text + linef("  changed: %s", strings.Join(done.Fields, ", "))
	}
	was := ownFields(before)
	is := ownFields(d)
	for _, field := range done.Fields {
		changes := changesBetween(field, was[field], is[field])
		if len(changes) == 0 {
			text += linef("  %s: a secret, which is masked", field)
		}
		for _, c := range changes {
			text += linef("  %s: %s -> %s", c.field, shownValue(c.before), shownValue(c.after))
		}
	}
	return text
}

func shownValue(value json.RawMessage) string {
	if value == nil {
		return "(not set)"
	}
	return bare(value)
}
