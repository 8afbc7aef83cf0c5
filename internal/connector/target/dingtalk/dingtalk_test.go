package dingtalk

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/wire"
)

func robot(address string) channeltest.Channel {
	return channeltest.Channel{
		New:         New,
		Settings:    `{"url": "http://$HOST:$PORT/robot/send?access_token=t0ken-of-robot", "secret": "SECexample"}`,
		Secrets:     []string{"t0ken-of-robot", "SECexample"},
		AddressKind: "dingtalk", Address: address, Group: true,
		Fake: channeltest.HTTP{Read: read, Replies: map[channeltest.Answer]channeltest.Reply{
			channeltest.Accept:   {Body: `{"errcode":0,"errmsg":"ok"}`},
			channeltest.Fail:     {Body: `{"errcode":-1,"errmsg":"系统繁忙"}`},
			channeltest.Throttle: {Body: `{"errcode":410100,"errmsg":"send too fast"}`},
			channeltest.Refuse:   {Body: `{"errcode":430102,"errmsg":"含有不合适的文本"}`},
		}},
	}
}

func read(r *http.Request, body []byte) channeltest.Received {
	var m struct {
		MsgType, MsgUUID string
		Text             struct{ Content string }
		At               struct {
			AtMobiles, AtUserIDs []string
			IsAtAll              bool
		}
	}
	err := json.Unmarshal(body, &m)
	mobiles, users := strings.Join(m.At.AtMobiles, ","), strings.Join(m.At.AtUserIDs, ",")
	got := channeltest.Received{Text: m.Text.Content, To: mobiles + users, Key: m.MsgUUID}
	query := r.URL.Query()
	millis, _ := strconv.ParseInt(query.Get("timestamp"), 10, 64)
	signedAt := time.UnixMilli(millis)
	got.Check(err == nil && m.MsgType == "text" && strings.HasPrefix(r.Header.Get("Content-Type"), "application/json"),
		"not a text message")
	got.Check(query.Get("access_token") == "t0ken-of-robot", "wrong token")
	got.Check(time.Since(signedAt).Abs() < time.Hour && query.Get("sign") == signature("SECexample", signedAt).Get("sign"),
		"wrong signature")
	got.Check(len(body) <= 20_000, "too long")
	got.Check(!m.At.IsAtAll, "everybody is mentioned")
	got.Check(got.To == "" || strings.Contains(got.Text, "@"+got.To), "the mention is not in the text")
	got.Check(users != "13800000000" && mobiles != "manager4220", "the mention is in the wrong list")
	return got
}

func TestConformance(t *testing.T) { channeltest.Run(t, robot("13800000000")) }

func TestMentionByUserID(t *testing.T) {
	c := robot("manager4220")
	s := c.Start(t)
	if s.Send(channeltest.Delivery(c.Reminder()), wire.OutcomeAccepted); s.Last().To != c.Address {
		t.Errorf("received %+v", s.Last())
	}
}

func TestSignatureVector(t *testing.T) {
	const want = "sign=YT7%2FFZACkFUlBiZXsLLxEy2viBHwqjxxCGDe%2B4v2PGc%3D&timestamp=1700000000002"
	if got := signature("SECexample", time.UnixMilli(1700000000002)).Encode(); got != want {
		t.Errorf("got %s", got)
	}
	if got := signature("", time.Now()); got != nil {
		t.Errorf("without a secret, got %s", got)
	}
}
