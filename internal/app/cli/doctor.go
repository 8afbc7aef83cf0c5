package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// shownShortfalls is how many of one check the table has. --json has more.
const shownShortfalls = 10

func doctorCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Go through the launch checklist against the live set-up",
		Long: "Go through the launch checklist against the live set-up, and say how to mend each finding. " +
			"It exits with 0 only if every check passes.",
		Example: `
duly doctor
duly doctor --skip deadlines,fallbacks`,
		Args: arguments,
	}
	skipped := cmd.Flags().StringSlice("skip", nil, "the `CHECKS` to leave out, as a,b")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		checklist, err := a.client().Checklist(cmd.Context())
		if err != nil {
			return err
		}
		var names []string
		for _, check := range checklist.Checks {
			names = append(names, check.Name)
		}
		for _, name := range *skipped {
			if !slices.Contains(names, name) {
				return usageErrorf("--skip: there is no check %q; choose %s", name, problem.Choices(names))
			}
		}
		checklist.Checks = slices.DeleteFunc(checklist.Checks, func(c wire.Check) bool { return slices.Contains(*skipped, c.Name) })
		text, failed := checklistText(checklist)
		if err := a.print(checklist, a.advice(text)); err != nil || failed == 0 {
			return err
		}
		return fmt.Errorf("%d of %d checks did not pass; mend them, or leave out any that you have decided against with --skip",
			failed, len(checklist.Checks))
	}
	return cmd
}

func checklistText(checklist wire.Checklist) (_ string, failed int) {
	var text strings.Builder
	for _, c := range checklist.Checks {
		if len(c.Shortfalls) == 0 {
			text.WriteString(linef("ok    %s", c.Title))
			continue
		}
		failed++
		text.WriteString(linef("FAIL  %s (%s)", c.Title, c.Name))
		shown := min(len(c.Shortfalls), shownShortfalls)
		for _, shortfall := range c.Shortfalls[:shown] {
			text.WriteString(linef("        - %s", shortfall))
		}
		if more := c.More + len(c.Shortfalls) - shown; more > 0 {
			text.WriteString(linef("        and %d more", more))
		}
		text.WriteString(linef("      %s", c.Remedy))
	}
	return text.String(), failed
}
