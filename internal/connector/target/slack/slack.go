// Package slack sends messages to a Slack channel through an incoming webhook.
package slack

import (
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

var webhook = channel.Webhook{
	AddressKind: "slack", Form: regexp.MustCompile(`^[UW][A-Z0-9]{2,20}$`),
	Limit: channel.Limit{
		Max: 3950, Size: channel.Characters, // of 4,000
		Escape: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace,
	},
	Request: request, Outcome: outcomeOf,
}

// Settings are those of a target of the type slack.
type Settings struct {
	URL secret.Hook `json:"url" doc:"The incoming webhook: https://hooks.slack.com/services/…"`
	outbound.Network
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is false: a webhook posts whatever it gets.
func (*Settings) Idempotent() bool { return false }

// TakesNoSignature implements target.Unsigned.
func (*Settings) TakesNoSignature() {}

// Vendor implements target.Channel.
func (*Settings) Vendor() target.Vendor {
	return target.Vendor{Rate: timeparse.Rate{Count: 1, Per: time.Second}, Splitter: webhook.Limit.GroupSplitter()}
}

// Open implements target.Settings.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	return webhook.Open(secret.URL(s.URL), s.Network, known)
}

// message has no blocks: in their plain text, the links of a digest could not be clicked.
type message struct {
	Text string `json:"text"`
	// Markdown is false, since *, _ and ~ have no escapes.
	Markdown bool `json:"mrkdwn"`
	// A preview is of no use to the reader of a reminder, and would have Slack fetch their page.
	UnfurlLinks bool `json:"unfurl_links"`
	UnfurlMedia bool `json:"unfurl_media"`
}

func request(post channel.Post) outbound.Request {
	m := message{Text: post.Text}
	if post.Mention != "" {
		m.Text += "\n<@" + post.Mention + ">"
	}
	return outbound.Request{Body: channel.Encode(m)}
}
