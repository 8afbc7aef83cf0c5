package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/wire"
)

func targetCommand(a *app) *cobra.Command {
	return group("target", "Pause, resume or test a target", `
duly target pause orders
duly target resume orders
duly target test mail --to lin`,
		pauseCommand(a, wire.KindTarget, pauseAction{
			verb: "pause", short: "Stop deliveries to a target; its tasks wait", example: "orders",
			done: "paused, and its tasks wait", call: (*client.Client).PauseTarget,
		}),
		pauseCommand(a, wire.KindTarget, pauseAction{
			verb: "resume", short: "Let deliveries to a paused target go on", example: "orders",
			done: "resumed", call: (*client.Client).ResumeTarget,
		}),
		targetTestCommand(a))
}

func targetTestCommand(a *app) *cobra.Command {
	var message wire.TestMessage
	cmd := &cobra.Command{
		Use:   "test NAME",
		Short: "Send one real message through a channel now, and say how that went",
		Example: `
duly target test team-chat
duly target test mail --to lin@example.com --title Hello --body "Does this arrive?"`,
		Args:              arguments,
		ValidArgsFunction: firstArgument(a.completeNames(wire.KindTarget)),
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.client().TestTarget(cmd.Context(), args[0], message)
			if err != nil {
				return err
			}
			if err := a.print(result, linef("%s", joinGiven(": ", string(result.Outcome), result.Detail))); err != nil ||
				result.Outcome == wire.OutcomeAccepted {
				return err
			}
			if result.Outcome == wire.OutcomeUnknown {
				return fmt.Errorf("%s gave no clear answer; see whether the message arrived before you send another", args[0])
			}
			return fmt.Errorf("%s did not accept the message; check %sits settings with: duly get target %[1]s",
				args[0], wordIf(cmd.Flags().Changed("to"), "--to, and "))
		},
	}
	textFlag(cmd, &message.To, "to", "a `CONTACT` or an address; a group chat needs none")
	textFlag(cmd, &message.Title, "title", "the `TEXT` of the title")
	textFlag(cmd, &message.Body, "body", "the `TEXT` of the body")
	return cmd
}
