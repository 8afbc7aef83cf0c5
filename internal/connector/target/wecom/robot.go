// Package wecom sends messages through WeCom: to a group by its robot, or to one member by an app.
package wecom

import (
	"regexp"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const addressKind = "wecom"

var (
	// userID lets in neither @all nor a list.
	userID = regexp.MustCompile(`^[A-Za-z0-9][\w@.-]{0,63}$`)
	// Even plain text reads <@userid> and <a href>.
	limit = channel.Limit{Max: 2048, Size: channel.Bytes, Escape: channel.Widen}
)

// Robot holds the settings of a target of the type wecom.
type Robot struct {
	URL secret.URL `json:"url" doc:"The group robot's webhook, with its key."`
	outbound.Network
}

// NewRobot returns empty settings.
func NewRobot() target.Settings { return new(Robot) }

// Idempotent is false: a robot posts whatever it gets.
func (*Robot) Idempotent() bool { return false }

// TakesNoSignature implements target.Unsigned.
func (*Robot) TakesNoSignature() {}

// Vendor implements target.Channel.
func (*Robot) Vendor() target.Vendor {
	return target.Vendor{Rate: timeparse.Rate{Count: 20, Per: time.Minute}, Splitter: limit.GroupSplitter()}
}

// Open implements target.Settings.
func (r *Robot) Open(known *secret.Scrubber) (target.Sender, error) {
	return channel.Webhook{
		AddressKind: addressKind, Form: userID, Limit: limit, Request: robotRequest,
		Outcome: func(reply outbound.Reply) target.Outcome { return channel.Decode[answer](reply).outcome(reply) },
	}.Open(r.URL, r.Network, known)
}

type robotMessage struct {
	Type string `json:"msgtype"`
	Text text   `json:"text"`
}

type text struct {
	Content   string   `json:"content"`
	Mentioned []string `json:"mentioned_list,omitempty"`
}

func robotRequest(post channel.Post) outbound.Request {
	m := robotMessage{Type: "text", Text: text{Content: post.Text}}
	if post.Mention != "" {
		m.Text.Mentioned = []string{post.Mention}
	}
	return outbound.Request{Body: channel.Encode(m)}
}
