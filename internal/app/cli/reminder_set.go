package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/wire"
)

func reminderSetCommand(a *app) *cobra.Command {
	var request wire.NewReminder
	cmd := &cobra.Command{
		Use:   "set ID",
		Short: "Set a reminder, or plan it anew, and show its steps",
		Long: `Set a reminder, or plan it anew, and show its steps.

Give all of it each time: what you leave out is removed. The same call again changes nothing.
Here --url is the reminder's URL. The server's is --server, or DULY_URL.`,
		Example: `
duly reminder set lease-12 --policy renewal --due 2027-03-31 --zone Asia/Shanghai --to lin --title "Office lease" --dry-run
duly reminder set lease-12 --policy renewal --due "2027-03-31 18:00" --zone Asia/Shanghai --to lin,wu --escalate-to chen \
  --title "Office lease" --url https://erp.example.com/leases/12 --data '{"lease": 12}'`,
		Args: arguments,
	}
	a.nameFlag(cmd, wire.KindPolicy, &request.Policy, "the `NAME` of the policy that gives its steps")
	textFlag(cmd, &request.DueAt, "due", "the due `TIME`: RFC 3339, or with --zone a wall time or a date, which means that day's end")
	a.zoneFlag(cmd)
	cmd.Flag("zone").Usage = "the IANA `ZONE` of wall times, given and shown, and of recipients who have none"
	a.recipientsFlag(cmd, &request.To, "to", "the `PERSON` who must act: a contact, an email address or a phone number")
	a.recipientsFlag(cmd, &request.EscalateTo, "escalate-to", "a `PERSON` who also gets the steps that escalate")
	textFlag(cmd, &request.Title, "title", "the `TEXT` that says what is due (default the ID)")
	// This hides the global --url. Left alone, that would send the token to the site that was meant for the reminder.
	textFlag(cmd, &request.URL, "url", "the http or https `URL` at which to act")
	textFlag(cmd, &a.url, "server", "the server's `URL` (default $DULY_URL, or "+defaultURL+")")
	cmd.Flags().String("data", "", "for templates, guards and http targets: `JSON`, @FILE, or - for standard input")
	a.encodingFlag(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "only show the plan")
	for _, name := range []string{"policy", "due", "to"} {
		must(cmd.MarkFlagRequired(name))
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		request.ID = args[0]
		request.Title = cmp.Or(request.Title, args[0])
		request.Zone = a.zone.beside(request.DueAt)
		request.Data, err = a.readJSON(cmd, "data")
		if err != nil {
			return err
		}
		set, ending := a.client().SetReminder, ""
		if *dryRun {
			set, ending = a.client().PlanReminder, "\nNothing was set. This was a dry run.\n"
		}
		reminder, err := set(cmd.Context(), request)
		if err != nil {
			return err
		}
		return a.print(reminder, reminderText(reminder, a.zone)+a.advice(missedStepText(reminder))+ending)
	}
	return cmd
}

// missedStepText warns of what a due time in the past leads to.
func missedStepText(r wire.Reminder) string {
	i := slices.IndexFunc(r.Steps, func(s wire.ReminderStep) bool { return s.State == wire.Expired })
	if i < 0 {
		return ""
	}
	return "\nAn expired step is not sent. It counts as missed, and fires the alert of that name.\n" +
		linef("Send it all the same with: duly task retry %s", r.Steps[i].Task) + linef("Or dismiss it with: duly task cancel %s",
		r.Steps[i].Task)
}

func (a *app) recipientsFlag(cmd *cobra.Command, into *[]wire.Recipient, name, usage string) {
	cmd.Flags().Var(setter(func(value string) error {
		if slices.Contains(strings.Split(value, ","), "") { // such as a shell variable that is not set
			return errors.New("a name is empty; give contacts as lin,wu")
		}
		list, err := people.Split(name, wire.To(value))
		*into = append(*into, list...)
		return err
	}), name, usage+"; repeat it, or use commas, for several")
	completeFlag(cmd, name, a.completeNames(wire.KindContact))
}
