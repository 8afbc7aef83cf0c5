package twilio

import (
	"time"

	"github.com/duly-scheduler/duly/internal/channel"
)

var codes = channel.Codes[int]{
	20429: channel.Throttled(time.Second, "too many requests at once; lower the target's concurrency"),

	20003: channel.BadSetup("the login was rejected; check account_sid, and auth_token or the API key"),
	21606: channel.BadSetup("the account cannot send from this number; check from"),

	21211: channel.BadMessage("the number is not valid; correct the contact's phone"),
	21614: channel.BadMessage("the number is not a mobile's; correct the contact's phone"),
	21408: channel.BadMessage("the account may not send to this region; enable it in Twilio's geo permissions"),
	21608: channel.BadMessage("a trial account sends only to verified numbers; verify this one, or upgrade"),
	21610: channel.BadMessage("the recipient has opted out; use another channel"),
	21612: channel.BadMessage("this sender cannot reach the number; use another sender or channel"),
	21617: channel.BadMessage("the message is too long; shorten it"),
}
