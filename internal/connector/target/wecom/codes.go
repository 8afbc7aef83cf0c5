package wecom

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const (
	codeInvalidToken = 40014
	codeExpiredToken = 42001
)

var (
	staleToken = channel.Transient("WeCom does not take the access token that it has just given")
	badAgent   = channel.BadSetup("agent_id is not that of the app whose secret this is; copy both from the app's page")
	badUser    = channel.BadMessage(
		"WeCom does not know the recipient, or the app is not visible to them; check their wecom address and the app's range")
	badRequest = channel.BadMessage("WeCom could not read the request; check that nothing on the way changes it")
)

// codes serves both the robot and the app.
var codes = channel.Codes[int]{
	0:                channel.Success(),
	-1:               channel.Transient("WeCom is busy"),
	codeInvalidToken: staleToken,
	codeExpiredToken: staleToken,
	45009:            channel.Throttled(time.Minute, "WeCom's rate limit was passed; lower rate"),
	45033:            channel.Throttled(time.Second, "WeCom got too many calls at once; lower concurrency"),
	40001:            channel.BadSetup("secret is wrong; copy it from the app's page"),
	40013:            channel.BadSetup("corp_id is wrong; copy it from the company's page"),
	40056:            badAgent,
	301002:           badAgent,
	41001:            channel.BadSetup("WeCom got no access token; check the target's URL, and that nothing on the way drops the query"),
	48002:            channel.BadSetup("the app may not send messages; check its permissions"),
	60020:            channel.BadSetup("the app does not trust this server; add the server's public IP address to the app's trusted list"),
	93000:            channel.BadSetup("the webhook is wrong, or the robot was removed from its group; copy its webhook into url again"),
	93004:            channel.BadSetup("the robot is disabled; enable it in the group's settings"),
	40003:            badUser,
	81013:            badUser,
	82001:            badUser,
	40008:            badRequest,
	40058:            badRequest,
	44004:            badRequest,
	45002:            channel.BadMessage("the message is too long for WeCom; shorten it"),
}

// answer is the reply to any call.
type answer struct {
	Code    *int   `json:"errcode"`
	Message string `json:"errmsg"`

	Invalid    string `json:"invaliduser"`
	Unlicensed string `json:"unlicenseduser"`

	Token     string `json:"access_token"`
	ExpiresIn int    `json:"expires_in"`
}

func (a answer) outcome(reply outbound.Reply) target.Outcome {
	// A message has one recipient, so whoever is listed is that one, even under the code for success.
	switch {
	case a.Invalid != "":
		return badUser
	case a.Unlicensed != "":
		return channel.BadMessage("the recipient has no licence for the app; give them one in WeCom")
	}
	return codes.Outcome(reply, a.Code, a.Message)
}

func (a answer) stale() bool {
	return a.Code != nil && (*a.Code == codeInvalidToken || *a.Code == codeExpiredToken)
}
