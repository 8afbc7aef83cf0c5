package dingtalk

import (
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

var (
	tooFast = channel.Throttled(10*time.Minute,
		"the robot is blocked for ten minutes for sending too fast; lower rate, and let nothing else use the robot")
	badToken   = channel.BadSetup("DingTalk does not know the robot; copy its webhook into url again")
	badRequest = channel.BadMessage("DingTalk could not read the request; check that nothing on the way changes it")
	badContent = channel.BadMessage("DingTalk does not allow the text or a link in it; reword the message")
)

var codes = channel.Codes[int]{
	0:      channel.Success(),
	-1:     channel.Transient("DingTalk is busy"),
	410100: tooFast,
	130101: tooFast,
	90030:  channel.Throttled(time.Hour, "the organisation's quota of webhook calls is used up; raise it with DingTalk, or wait"),
	310000: channel.BadSetup(
		"the robot's security check failed; check secret, the server's clock, and the robot's keywords and allowed IP addresses"),
	400101: badToken,
	300001: badToken,
	300005: badToken,
	400106: badToken,
	400102: channel.BadSetup("the robot is disabled; enable it in the group's settings"),
	400013: channel.BadSetup("the group has been dissolved; give the url of a robot in another"),
	40035:  badRequest,
	43004:  badRequest,
	400105: badRequest,
	430101: badContent,
	430102: badContent,
	430103: badContent,
	430104: badContent,
	460101: channel.BadMessage("the message is too long for DingTalk; shorten it"),
}

type answer struct {
	Code    *int   `json:"errcode"`
	Message string `json:"errmsg"`
}

func outcomeOf(reply outbound.Reply) target.Outcome {
	a := channel.Decode[answer](reply)
	return codes.Outcome(reply, a.Code, a.Message)
}
