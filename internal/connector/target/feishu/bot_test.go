package feishu

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

func readPost(data []byte) (got channeltest.Received) {
	var p map[string]struct{ Content [][]map[string]string }
	got.Check(json.Unmarshal(data, &p) == nil, "not a post")
	for _, paragraph := range p["zh_cn"].Content {
		for _, n := range paragraph {
			got.Text, got.To = got.Text+n["text"], got.To+n["user_id"]
			got.Check(n["tag"] == "at" || n["text"] != "", "an empty node")
			got.Check(n["tag"] != "a" || strings.HasPrefix(n["href"], channeltest.Link), "a stranger's link")
		}
	}
	got.Check(!strings.Contains(got.Text, "<"), "the text has a tag")
	return got
}

func readBot(r *http.Request, body []byte) channeltest.Received {
	var m struct {
		Timestamp, Sign string
		Type            string `json:"msg_type"`
		Content         struct{ Post json.RawMessage }
	}
	err := json.Unmarshal(body, &m)
	got := readPost(m.Content.Post)
	seconds, _ := strconv.ParseInt(m.Timestamp, 10, 64)
	_, sign := signature("secret-of-bot", time.Unix(seconds, 0))
	got.Check(err == nil && m.Type == "post" && r.URL.Path == "/open-apis/bot/v2/hook/t0ken-of-bot", "not a post to the bot")
	got.Check(m.Sign == sign && time.Since(time.Unix(seconds, 0)).Abs() < time.Hour, "wrong signature")
	got.Check(len(body) <= 20_000, "too long")
	return got
}

var bot = channeltest.Channel{
	New: NewBot, Settings: `{"url": "http://$HOST:$PORT/open-apis/bot/v2/hook/t0ken-of-bot", "secret": "secret-of-bot"}`,
	Secrets: []string{"t0ken-of-bot", "secret-of-bot"}, AddressKind: "feishu", Address: "ou_7d8a6e6d", Group: true,
	Fake: channeltest.HTTP{Read: readBot, Replies: map[channeltest.Answer]channeltest.Reply{
		channeltest.Accept:   {Body: `{"StatusCode":0,"code":0,"data":{},"msg":"success"}`},
		channeltest.Fail:     {Body: `{"StatusCode":0,"code":19999,"data":null,"msg":"not in any table"}`},
		channeltest.Throttle: {Body: `{"code":11232,"msg":"frequency limited"}`},
		channeltest.Refuse:   {Status: 400, Body: `{"code":9499,"msg":"Bad Request","data":{}}`},
	}},
}

func TestBotConformance(t *testing.T) { channeltest.Run(t, bot) }

func TestTheLongestLinkFitsTwice(t *testing.T) {
	m := bot.Reminder()
	m.Link, m.Body = m.Link+strings.Repeat("x", 9400), strings.Repeat("长", 9000)
	got := bot.Start(t).SendWhole(m)
	if !strings.Contains(got[len(got)-1].Text, m.Link) {
		t.Errorf("the last of %d parts lacks the link", len(got))
	}
}

func TestSignatureVector(t *testing.T) {
	if timestamp, sign := signature("demo", time.Unix(1599360473, 0)); timestamp != "1599360473" ||
		sign != "l1N0gAcBjdwBvGm1xMjOF0XSyaLRpR7tuO5dHfhAYc8=" {
		t.Errorf("got %s, %s", timestamp, sign)
	}
}

func TestThrottlingInOtherWords(t *testing.T) {
	for _, body := range []string{`{"code":9499,"msg":"Too many request"}`, `{"code":99991400}`} {
		reply := outbound.Reply{Status: 400, Header: http.Header{"X-Ogw-Ratelimit-Reset": {"52"}}, Body: []byte(body), Whole: true}
		if got := channel.Decode[answer](reply).outcome(reply); got.Kind != wire.OutcomeThrottled || got.RetryAfter != 52*time.Second {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}
