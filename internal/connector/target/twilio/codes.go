package twilio

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
)

var (
	badSender  = channel.BadSetup("the account cannot send from this number; check from")
	badService = channel.BadSetup(
		"the messaging service is unknown, or has no sender; check messaging_service_sid, and its pool of senders")
)

var codes = channel.Codes[int]{
	20429: channel.Throttled(time.Second, "too many requests at once; lower the target's concurrency"),
	21702: channel.Transient("the messaging service takes no messages just now"),
	21611: channel.Throttled(time.Minute, "the sender's queue at Twilio is full; lower the target's rate"),
	63038: channel.Throttled(15*time.Minute, "the account's daily limit is reached; ask Twilio to raise it"),

	20003: channel.BadSetup("the login was rejected; check account_sid, and auth_token or the API key"),
	20005: channel.BadSetup("the account is not active; see Twilio's console"),
	20404: channel.BadSetup("Twilio does not know the account or the service; check account_sid, messaging_service_sid and base_url"),
	21212: badSender,
	21601: badSender,
	21606: badSender,
	21659: badSender,
	21660: badSender,
	21661: badSender,
	21701: badService,
	21704: badService,
	21705: badService,
	21790: channel.BadSetup("the messaging service's pool is too large to choose a sender from; give from"),

	21211: channel.BadMessage("the number is not valid; correct the contact's phone"),
	21614: channel.BadMessage("the number is not a mobile's; correct the contact's phone"),
	21635: channel.BadMessage("the number is a landline's; correct the contact's phone"),
	21265: channel.BadMessage("the number is a short code; correct the contact's phone"),
	21266: channel.BadMessage("the number is the sender's own; correct the contact's phone"),
	21268: channel.BadMessage("the number is a premium service's; correct the contact's phone"),
	21408: channel.BadMessage("the account may not send to this region; enable it in Twilio's geo permissions"),
	21608: channel.BadMessage("a trial account sends only to verified numbers; verify this one, or upgrade"),
	21610: channel.BadMessage("the recipient has opted out; use another channel"),
	21612: channel.BadMessage("this sender cannot reach the number; use another sender or channel"),
	21703: channel.BadMessage("the messaging service has no sender that can reach the number; add one, or use another channel"),
	21617: channel.BadMessage("the message is too long; shorten it"),
}
