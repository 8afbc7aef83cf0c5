// Package dingtalk sends messages to a DingTalk group through its custom robot.
package dingtalk

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"regexp"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

var (
	mobile         = regexp.MustCompile(`^(1\d{10}|\+\d{1,4}-?\d{5,14})$`)
	mobileOrUserID = regexp.MustCompile(mobile.String() + `|^[\w-]{1,64}$`)
	limit          = channel.Limit{Max: 19_500, Size: channel.JSONBytes} // of 20,000 for the request
)

// Settings are those of a target of the type dingtalk.
type Settings struct {
	URL    secret.URL   `json:"url" doc:"The robot's webhook, with its access_token."`
	Secret secret.Value `json:"secret,omitzero" doc:"The robot's signing secret, with its SEC, if it has one."`
	outbound.Network
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is true: DingTalk knows a repeat by its msgUuid.
func (*Settings) Idempotent() bool { return true }

// Vendor implements target.Channel. DingTalk does not say for how long it keeps a msgUuid, so little is counted on.
func (*Settings) Vendor() target.Vendor {
	return target.Vendor{Rate: timeparse.Rate{Count: 20, Per: time.Minute}, DedupWindow: 10 * time.Minute, Splitter: limit.GroupSplitter()}
}

// Open implements target.Settings.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	return channel.Webhook{
		AddressKind: "dingtalk", Form: mobileOrUserID, Limit: limit,
		Request: s.request, Outcome: outcomeOf,
	}.Open(s.URL, s.Network, known)
}

// message is of the type text, which has no markup, and mentions only those in At.
type message struct {
	Type string `json:"msgtype"`
	UUID string `json:"msgUuid"`
	Text struct {
		Content string `json:"content"`
	} `json:"text"`
	At struct {
		Mobiles []string `json:"atMobiles,omitempty"`
		UserIDs []string `json:"atUserIds,omitempty"`
	} `json:"at,omitzero"`
}

func (s *Settings) request(post channel.Post) outbound.Request {
	m := message{Type: "text", UUID: post.ID}
	m.Text.Content = post.Text
	if post.Mention != "" {
		m.Text.Content += "\n@" + post.Mention
		if mobile.MatchString(post.Mention) {
			m.At.Mobiles = []string{post.Mention}
		} else {
			m.At.UserIDs = []string{post.Mention}
		}
	}
	return outbound.Request{Query: signature(string(s.Secret), time.Now()), Body: channel.Encode(m)}
}

func signature(key string, now time.Time) url.Values {
	if key == "" {
		return nil
	}
	timestamp := strconv.FormatInt(now.UnixMilli(), 10)
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(timestamp + "\n" + key))
	return url.Values{"timestamp": {timestamp}, "sign": {base64.StdEncoding.EncodeToString(mac.Sum(nil))}}
}
