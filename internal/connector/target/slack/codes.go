package slack

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

var (
	badHook    = channel.BadSetup("the webhook is wrong or has been removed; make a new one, and put it in url")
	noTeam     = channel.BadSetup("the workspace is gone or disabled; give the url of a webhook in another")
	forbidden  = channel.BadSetup("the workspace does not let this webhook post there; ask its admin, or choose another channel")
	badRequest = channel.BadMessage("Slack could not read the request; check that nothing on the way changes it")
)

var codes = channel.Codes[string]{
	"ok":                                channel.Success(),
	"invalid_token":                     badHook,
	"no_service":                        badHook,
	"no_service_id":                     badHook,
	"no_active_hooks":                   badHook,
	"no_team":                           noTeam,
	"team_disabled":                     noTeam,
	"action_prohibited":                 forbidden,
	"posting_to_general_channel_denied": forbidden,
	"channel_not_found":                 channel.BadSetup("the webhook's channel is gone; make a webhook for another"),
	"channel_is_archived":               channel.BadSetup("the webhook's channel is archived; restore it, or make a webhook for another"),
	"user_not_found": channel.BadMessage(
		"Slack does not know the user; check the contact's slack address, and that the webhook's own user is still there"),
	"invalid_payload":      badRequest,
	"no_text":              badRequest,
	"too_many_attachments": badRequest,
}

// word is the whole of any reply that is Slack's own.
var word = regexp.MustCompile(`^[a-z_]{1,64}$`)

func outcomeOf(reply outbound.Reply) target.Outcome {
	code := strings.TrimSpace(string(reply.Body))
	if !reply.Whole || !word.MatchString(code) {
		return channel.ByStatus(reply)
	}
	return codes.Outcome(reply, &code, "")
}
