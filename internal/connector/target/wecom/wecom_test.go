package wecom

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/wire"
)

func replies(refusal string) map[channeltest.Answer]channeltest.Reply {
	return map[channeltest.Answer]channeltest.Reply{
		channeltest.Accept:   {Body: `{"errcode":0,"errmsg":"ok","invaliduser":""}`},
		channeltest.Fail:     {Body: `{"errcode":-1,"errmsg":"system busy"}`},
		channeltest.Throttle: {Body: `{"errcode":45009,"errmsg":"api freq out of limit"}`},
		channeltest.Refuse:   {Body: refusal},
	}
}

func read(r *http.Request, body []byte) channeltest.Received {
	var m struct {
		MsgType, ToUser string
		AgentID         int
		Text            struct {
			Content   string
			Mentioned []string `json:"mentioned_list"`
		}
		Check    int `json:"enable_duplicate_check"`
		Interval int `json:"duplicate_check_interval"`
	}
	err := json.Unmarshal(body, &m)
	got := channeltest.Received{Text: m.Text.Content, To: m.ToUser + strings.Join(m.Text.Mentioned, "|")}
	got.Check(err == nil && m.MsgType == "text", "not a text message")
	got.Check(len(got.Text) <= 2048, "too long")
	got.Check(!strings.Contains(got.Text, "<"), "the text has a tag")
	got.Check(r.URL.RawQuery == "key=key-of-robot" || (r.URL.Path == "/cgi-bin/message/send" && m.AgentID == 1000002), "wrong robot or app")
	if m.Check == 1 && m.Interval == 4*3600 {
		got.Key = string(body)
	}
	return got
}

func TestRobotConformance(t *testing.T) {
	channeltest.Run(t, channeltest.Channel{
		New: NewRobot, Settings: `{"url": "http://$HOST:$PORT/cgi-bin/webhook/send?key=key-of-robot"}`, Secrets: []string{"key-of-robot"},
		AddressKind: "wecom", Address: "LinMei", Group: true,
		Fake: channeltest.HTTP{Read: read, Replies: replies(`{"errcode":40058,"errmsg":"invalid param"}`)},
	})
}

// issuer gives numbered tokens, and takes those up to expired for stale.
type issuer struct {
	fetches, expired atomic.Int32
	// reply, unless it is empty, is given in place of a token.
	reply string
}

func (i *issuer) aside(w http.ResponseWriter, r *http.Request) bool {
	query := r.URL.Query()
	if r.Method == http.MethodGet && r.URL.Path == "/cgi-bin/gettoken" && query.Get("corpid") == "ww1" &&
		query.Get("corpsecret") == "secret-of-app" {
		fmt.Fprint(w, cmp.Or(i.reply, fmt.Sprintf(`{"errcode":0,"access_token":"derived-%d","expires_in":7200}`, i.fetches.Load()+1)))
		i.fetches.Add(1)
		return true
	}
	var number int32
	if _, err := fmt.Sscanf(query.Get("access_token"), "derived-%d", &number); err != nil || number <= i.expired.Load() {
		fmt.Fprintf(w, `{"errcode":42001,"errmsg":"%s expired"}`, query.Get("access_token"))
		return true
	}
	return false
}

func app(i *issuer, refusal string) channeltest.Channel {
	return channeltest.Channel{
		New: NewApp, Settings: `{"base_url": "http://$HOST:$PORT/", "corp_id": "ww1", "agent_id": 1000002, "secret": "secret-of-app"}`,
		Secrets: []string{"secret-of-app", "derived-"}, AddressKind: "wecom", Address: "LinMei",
		Fake: channeltest.HTTP{Aside: i.aside, Read: read, Replies: replies(refusal)},
	}
}

func TestAppConformance(t *testing.T) {
	channeltest.Run(t, app(new(issuer), `{"errcode":0,"errmsg":"ok","invaliduser":"linmei"}`))
}

func TestAnUnlicensedRecipientIsRefused(t *testing.T) {
	c := app(new(issuer), `{"errcode":0,"errmsg":"ok","unlicenseduser":"LinMei"}`)
	s := c.Start(t)
	s.Set(channeltest.Refuse)
	s.Send(channeltest.Delivery(c.Reminder()), wire.OutcomeRefused)
}

func TestAStaleTokenIsRenewedOnce(t *testing.T) {
	var i issuer
	c := app(&i, "")
	s := c.Start(t)
	for _, step := range []struct {
		expired, fetches int32
		want             wire.Outcome
	}{{0, 1, wire.OutcomeAccepted}, {0, 1, wire.OutcomeAccepted}, {1, 2, wire.OutcomeAccepted}, {99, 3, wire.OutcomeFailed}} {
		i.expired.Store(step.expired)
		if s.Send(channeltest.Delivery(c.Reminder()), step.want); i.fetches.Load() != step.fetches {
			t.Errorf("%+v: %d fetches", step, i.fetches.Load())
		}
	}
}

func TestNoToken(t *testing.T) {
	for reply, want := range map[string]struct {
		outcome wire.Outcome
		fetches int32
	}{
		`{"errcode":40001,"errmsg":"invalid credential secret-of-app"}`: {wire.OutcomeRefused, 1},
		`{"errcode":0}`: {wire.OutcomeFailed, 2},
		`{"errcode":0,"access_token":"derived-1","expires_in":"soon"}`: {wire.OutcomeFailed, 2},
	} {
		i := issuer{reply: reply}
		c := app(&i, "")
		s := c.Start(t)
		for range 2 {
			s.Send(channeltest.Delivery(c.Reminder()), want.outcome)
		}
		if i.fetches.Load() != want.fetches {
			t.Errorf("%s: %d fetches", reply, i.fetches.Load())
		}
	}
}

func TestAppSettingsAreChecked(t *testing.T) {
	_, _, err := app(nil, "").Kind().Check(wire.DefaultNamespace, []byte(`{"type": "channel", "base_url": "qyapi"}`), nil)
	for _, field := range []string{"base_url", "corp_id", "agent_id", "secret"} {
		if err == nil || !strings.Contains(err.Error(), field+":") {
			t.Errorf("got %v, want an error about %s", err, field)
		}
	}
}
