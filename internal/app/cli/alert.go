package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/wire"
)

func alertCommand(a *app) *cobra.Command {
	return group("alert", "Route, test, acknowledge or turn off alerts", `
duly alert route ops-chat --fallback mail --to lin
duly alert test
duly alert ack missed`,
		alertRouteCommand(a), alertTestCommand(a), alertAckCommand(a),
		pauseCommand(a, wire.KindAlert, pauseAction{
			verb: "pause", short: "Turn an alert off", example: "lateness",
			done: "off", call: (*client.Client).PauseAlert,
		}),
		pauseCommand(a, wire.KindAlert, pauseAction{
			verb: "resume", short: "Turn an alert on again", example: "lateness",
			done: "on", call: (*client.Client).ResumeAlert,
		}))
}

// onAlert completes a command whose argument is an alert's name. Where that is optional, it is the default alert's.
func (a *app) onAlert(cmd *cobra.Command, run func(ctx context.Context, name string) error) *cobra.Command {
	cmd.Args = arguments
	cmd.ValidArgsFunction = firstArgument(a.completeNames(wire.KindAlert))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return run(cmd.Context(), append(args, alert.DefaultName)[0])
	}
	return cmd
}

func alertRouteCommand(a *app) *cobra.Command {
	var given alert.Notification
	cmd := &cobra.Command{
		Use:   "route TARGET",
		Short: "Send every alert that has no route of its own through a target",
		Long: "Send every alert that has no route of its own through a target. This saves the alert named default, " +
			"and keeps what you leave out.",
		Example: `
duly alert route ops-chat
duly alert route ops-chat --fallback mail --to lin --owner "Payments team" --language zh`,
		Args:              arguments,
		ValidArgsFunction: firstArgument(a.completeNames(wire.KindTarget)),
		RunE: func(cmd *cobra.Command, args []string) error {
			given.Via = args[0]
			saved, err := a.route(cmd.Context(), given)
			if err != nil {
				return err
			}
			return a.print(saved,
				a.advice(linef("Alerts go through %s. Try it with: duly alert test", routesText(fieldsOf[alert.Notification](saved)))))
		},
	}
	textFlag(cmd, &given.Fallback, "fallback", "the `TARGET` to use when the first fails")
	textFlag(cmd, &given.To, "to", "a `CONTACT` or an address, for a route that needs one")
	textFlag(cmd, &given.Owner, "owner", "the `NAME` of who is to see to alerts")
	choiceFlag(cmd, &given.Language, "language", "the `LANGUAGE` of the messages", []string{"en", "zh"})
	return cmd
}

func (a *app) route(ctx context.Context, given alert.Notification) (wire.Definition, error) {
	current, err := a.client().Definition(ctx, wire.KindAlert, alert.DefaultName)
	var conditions []client.Condition
	if p, ok := errors.AsType[*wire.Problem](err); err == nil {
		conditions = append(conditions, client.IfMatch(current.Version))
	} else if !ok || p.Status != http.StatusNotFound {
		return current, err
	}
	spec := fieldsOf[alert.Spec](current)
	if spec.Fallback == given.Via { // the two change places
		spec.Fallback = spec.Via
	}
	spec.Via = given.Via
	spec.Fallback = cmp.Or(given.Fallback, spec.Fallback)
	spec.To = cmp.Or(given.To, spec.To)
	spec.Owner = cmp.Or(given.Owner, spec.Owner)
	spec.Language = cmp.Or(given.Language, spec.Language)
	document, err := json.Marshal(spec)
	if err != nil {
		return current, err
	}
	return a.client().SaveDefinition(ctx, wire.KindAlert, alert.DefaultName, document, conditions...)
}

func routesText(t alert.Notification) string { return joinGiven(", or else ", t.Via, t.Fallback) }

func alertTestCommand(a *app) *cobra.Command {
	return a.onAlert(&cobra.Command{
		Use:   "test [NAME]",
		Short: "Send a real message through each route of an alert, or of the default one",
		Example: `
duly alert test
duly alert test backlog`,
	}, func(ctx context.Context, name string) error {
		results, err := a.client().TestAlert(ctx, name)
		if p, ok := errors.AsType[*wire.Problem](err); ok && p.Status == http.StatusNotFound && name == alert.DefaultName {
			return fmt.Errorf("%s\nalerts have no default route yet; give them one with: duly alert route TARGET", p.Detail)
		} else if err != nil {
			return err
		}
		var lines table
		var failed []string
		for _, result := range results.Items {
			lines.add(result.Via, string(result.Outcome), result.Detail)
			if result.Outcome != wire.OutcomeAccepted {
				failed = append(failed, result.Via)
			}
		}
		if err := a.print(results, lines.flush()); err != nil || failed == nil {
			return err
		}
		return fmt.Errorf("%s did not accept the message; check the target's settings, and the alert's to", strings.Join(failed, " and "))
	})
}

func alertAckCommand(a *app) *cobra.Command {
	var request wire.Acknowledgement
	cmd := &cobra.Command{
		Use:     "ack NAME",
		Aliases: []string{"acknowledge"},
		Short:   "Stop the repeats of an alert that is firing",
		Example: `
duly alert ack missed
duly alert ack backlog --subject orders`,
	}
	textFlag(cmd, &request.Subject, "subject", "only about the target, schedule or other subject of this `NAME`")
	return a.onAlert(cmd, func(ctx context.Context, name string) error {
		heeded, err := a.client().AcknowledgeAlert(ctx, name, request)
		if err != nil {
			return err
		}
		return a.print(heeded,
			linef("Alert %s is acknowledged for %s. It will still say when that clears, or something new happens.",
				name, counted(len(heeded.Items), "subject")))
	})
}

type alertFields struct {
	alert.Spec
	Status wire.AlertStatus `json:"status"`
}

func alertRow(d wire.Definition, z zone) []string {
	f := fieldsOf[alertFields](d)
	state := "quiet"
	switch {
	case f.Metric == "":
		state = ""
	case f.Paused:
		state = joinGiven(" ", "off", pauseText(d.Pause, z))
	case f.Status.Firing > 0:
		state = "firing"
	}
	scope := joinGiven("", prefixed("target ", f.Target), prefixed("schedule ", f.Schedule), prefixed("policy ", f.Policy),
		prefixed("scan ", f.Scan),
		prefixed("except ", strings.Join(f.Except, ",")))
	return []string{
		d.Name, string(f.Metric), strings.Trim(string(f.Threshold.RawMessage), `"`), string(f.Window), string(f.For), scope,
		routesText(f.Notification), state,
	}
}
