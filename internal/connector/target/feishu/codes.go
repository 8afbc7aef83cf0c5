package feishu

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

const codeMalformed = 9499

var staleTokenCodes = []int{99991663, 99991664, 99991665, 99991671}

var (
	tooFast = channel.Throttled(5*time.Second,
		"Feishu's rate limit was passed, or it is congested, as it may be on the hour and half hour")
	badCredentials = channel.BadSetup("app_id or app_secret is wrong; copy both from the app's credentials page")
	noPermission   = channel.BadSetup("the app lacks a permission; grant it in the developer console, and publish a new version")
	appDisabled    = channel.BadSetup("the app is disabled, or not installed for the company; enable it in the admin console")
	badRequest     = channel.BadMessage(
		"Feishu could not read the request; check the recipient's address, and that nothing on the way changes the request")
	badRecipient = channel.BadMessage(
		"Feishu does not know the recipient; check their feishu address, and mind that an open id is good for one app only")
)

// codes serves both the bot and the app.
var codes = channel.Codes[int]{
	0: channel.Success(),

	11232:         tooFast,
	codeMalformed: badRequest,
	19001:         channel.BadSetup("Feishu does not know the bot; copy its webhook into url again"),
	19021:         channel.BadSetup("the signature does not match; check secret and the server's clock"),
	19022:         channel.BadSetup("the bot does not allow this server; add the server's public IP address to the bot's list"),
	19024:         channel.BadSetup("the message has none of the bot's keywords; put one in it, or use a signing secret instead"),

	10003:    badCredentials,
	10014:    badCredentials,
	99991400: tooFast,
	99991672: noPermission,
	10015:    badCredentials,
	99991543: badCredentials,
	99991662: appDisabled,
	99991673: appDisabled,
	99991401: channel.BadSetup("the app does not allow this server; add the server's public IP address to the app's list"),
	99991403: channel.Throttled(time.Hour, "the company's calls for this month are used up; raise its plan with Feishu, or wait"),
	99991661: channel.BadSetup("Feishu got no access token; check that nothing on the way drops the Authorization header"),
	99992402: badRequest,
	99992351: badRecipient,
	99992352: badRecipient,
	99992353: badRecipient,
	99992354: badRecipient,
	99992355: badRecipient,
	99992356: badRecipient,
	99992359: badRecipient,
	99992360: badRecipient,
	99992361: badRecipient,
	99992363: badRecipient,
	99992364: badRecipient,
	99992381: badRecipient,
	230020:   tooFast,
	230049:   {Kind: wire.OutcomeUnknown, Detail: i18n.Say("Feishu is still sending the message")},
	230006:   channel.BadSetup("the app has no bot; turn that feature on, and publish a new version"),
	230027:   noPermission,
	230035:   channel.BadMessage("the app may not write to this recipient or group; ask the group's owner or the company's admin"),
	230002:   channel.BadMessage("the app's bot is not in the group; add it"),
	230013:   channel.BadMessage("the app is not available to the recipient; add them to its scope"),
	230029:   channel.BadMessage("the recipient has left the company; choose another"),
	230053:   channel.BadMessage("the recipient has blocked the bot; ask them to allow its messages"),
	232009:   channel.BadMessage("the group has been dissolved; choose another"),
	230034:   badRecipient,
	230001:   badRequest,
	230099:   badRequest,
	230022:   channel.BadMessage("Feishu does not allow the text; reword the message"),
	230025:   channel.BadMessage("the message is too long for Feishu; shorten it"),
	230028:   channel.BadMessage("the company's data-leak filter stopped the message; take phone numbers and email addresses out of it"),
	230033:   channel.BadMessage("Feishu tells who has read a message for seven days only"),
}

// answer is the reply to any call.
type answer struct {
	Code    *int   `json:"code"`
	Message string `json:"msg"`
	Data    struct {
		MessageID string `json:"message_id"`
		Readers   []struct {
			Timestamp string `json:"timestamp"`
		} `json:"items"`
	} `json:"data"`

	Token  string `json:"tenant_access_token"`
	Expire int    `json:"expire"`
}

func (a answer) outcome(reply outbound.Reply) target.Outcome {
	outcome := codes.Outcome(reply, a.Code, a.Message)
	switch {
	case a.stale():
		detail := i18n.Say("Feishu does not take the access token that it has just given: %s", a.Message)
		outcome = target.Outcome{Kind: wire.OutcomeFailed, Detail: detail}
	case a.Code != nil && *a.Code == codeMalformed && strings.Contains(strings.ToLower(a.Message), "too many request"):
		outcome = tooFast
	}
	seconds, err := strconv.ParseUint(reply.Header.Get("X-Ogw-Ratelimit-Reset"), 10, 32)
	if err == nil && outcome.Kind == wire.OutcomeThrottled {
		outcome.RetryAfter = time.Duration(seconds) * time.Second
	}
	return outcome
}

func (a answer) stale() bool { return a.Code != nil && slices.Contains(staleTokenCodes, *a.Code) }
