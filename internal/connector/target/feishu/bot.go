package feishu

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// botLimit is of 20 KB for the request.
var botLimit = channel.Limit{Max: 9500, Size: channel.JSONBytes, Escape: channel.Widen}

// Bot holds the settings of a target of the type feishu.
type Bot struct {
	URL    secret.Hook  `json:"url" doc:"The custom bot's webhook: https://open.feishu.cn/open-apis/bot/v2/hook/…"`
	Secret secret.Value `json:"secret,omitzero" doc:"The bot's signing secret, if it has one."`
	outbound.Network
}

// NewBot returns empty settings.
func NewBot() target.Settings { return new(Bot) }

// Idempotent is false: a bot posts whatever it gets.
func (*Bot) Idempotent() bool { return false }

// Vendor implements target.Channel. The rate keeps to both 5 a second and 100 a minute.
func (*Bot) Vendor() target.Vendor {
	return target.Vendor{Rate: timeparse.Rate{Count: 5, Per: 3 * time.Second}, Splitter: botLimit.GroupSplitter()}
}

// Open implements target.Settings.
func (b *Bot) Open(known *secret.Scrubber) (target.Sender, error) {
	return channel.Webhook{
		AddressKind: addressKind, Form: id, Limit: botLimit,
		Request: b.request,
		Outcome: func(reply outbound.Reply) target.Outcome { return channel.Decode[answer](reply).outcome(reply) },
	}.Open(secret.URL(b.URL), b.Network, known)
}

type botMessage struct {
	Timestamp string `json:"timestamp,omitempty"`
	Sign      string `json:"sign,omitempty"`
	Type      string `json:"msg_type"`
	Content   struct {
		Post post `json:"post"`
	} `json:"content"`
}

func (b *Bot) request(p channel.Post) outbound.Request {
	m := botMessage{Type: "post"}
	m.Content.Post = newPost(p.Text, p.Link, p.Mention)
	if b.Secret != "" {
		m.Timestamp, m.Sign = signature(string(b.Secret), time.Now())
	}
	return outbound.Request{Body: channel.Encode(m)}
}

// signature puts the time in the key, and signs an empty message: that is Feishu's way.
func signature(key string, now time.Time) (timestamp, sign string) {
	timestamp = strconv.FormatInt(now.Unix(), 10)
	return timestamp, base64.StdEncoding.EncodeToString(hmac.New(sha256.New, []byte(timestamp+"\n"+key)).Sum(nil))
}
