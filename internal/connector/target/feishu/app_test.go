package feishu

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

var (
	idTypes = map[string]string{
		"ou_7d8a6e6d": "open_id", "on_8ed6": "union_id", "oc_a055": "chat_id", "e33ggbyz": "user_id", "lin@example.com": "email",
	}
	readers = map[string]string{
		"/open-apis/im/v1/messages/om_1/read_users": `{"code":0,"data":{"items":[{"timestamp":"1700000009000"},` +
			`{"timestamp":"1700000005000"}]}}`,
		"/open-apis/im/v1/messages/om_unread/read_users": `{"code":0,"data":{"items":[],"has_more":false}}`,
		"/open-apis/im/v1/messages/om_old/read_users":    `{"code":230033,"msg":"too old for derived-1"}`,
	}
)

// service gives numbered tokens, takes those up to expired for stale, and tells of readers.
type service struct{ fetches, expired atomic.Int32 }

func (s *service) aside(w http.ResponseWriter, r *http.Request) bool {
	var number int32
	_, _ = fmt.Sscanf(r.Header.Get("Authorization"), "Bearer derived-%d", &number)
	switch {
	case r.URL.Path == "/open-apis/auth/v3/tenant_access_token/internal":
		var given map[string]string
		if json.NewDecoder(r.Body).Decode(&given) != nil || given["app_id"] != "cli_1" || given["app_secret"] != "secret-of-app" {
			fmt.Fprint(w, `{"code":10014,"msg":"app secret invalid"}`)
		} else {
			fmt.Fprintf(w, `{"code":0,"tenant_access_token":"derived-%d","expire":7200}`, s.fetches.Add(1))
		}
	case number <= s.expired.Load():
		channeltest.Reply{Status: 400, Body: `{"code":99991663,"msg":"invalid access token"}`}.Write(w)
	case r.Method == http.MethodGet && r.URL.Query().Get("user_id_type") == "open_id":
		fmt.Fprint(w, readers[r.URL.Path])
	default:
		return false
	}
	return true
}

func readApp(r *http.Request, body []byte) channeltest.Received {
	var m map[string]string
	err := json.Unmarshal(body, &m)
	got := readPost([]byte(m["content"]))
	got.To, got.Key = got.To+m["receive_id"], m["uuid"]
	got.Check(err == nil && m["msg_type"] == "post" && r.URL.Path == "/open-apis/im/v1/messages", "not a post")
	got.Check(r.URL.Query().Get("receive_id_type") == idTypes[got.To], "wrong type of id")
	got.Check(len(body) <= 30_000 && len(got.Key) <= 50, "too long")
	return got
}

func app(s *service) channeltest.Channel {
	return channeltest.Channel{
		New: NewApp, Settings: `{"base_url": "http://$HOST:$PORT", "app_id": "cli_1", "app_secret": "secret-of-app"}`,
		Secrets: []string{"secret-of-app", "derived-"}, AddressKind: "feishu", Address: "ou_7d8a6e6d",
		Fake: channeltest.HTTP{Aside: s.aside, Read: readApp, Replies: map[channeltest.Answer]channeltest.Reply{
			channeltest.Accept:   {Body: `{"code":0,"msg":"success","data":{"message_id":"om_1"}}`},
			channeltest.Fail:     {Status: 400, Body: `{"code":230999,"msg":"not in any table"}`},
			channeltest.Throttle: {Status: 400, Body: `{"code":230020,"msg":"frequency limit"}`},
			channeltest.Refuse:   {Status: 400, Body: `{"code":230013,"msg":"Bot has NO availability to this user."}`},
		}},
	}
}

func TestAppConformance(t *testing.T) { channeltest.Run(t, app(new(service))) }

func TestEachTypeOfAddress(t *testing.T) {
	c := app(new(service))
	s, m := c.Start(t), c.Reminder()
	for address, kind := range idTypes {
		m.Addresses = map[string]string{"email": "lin@example.com"}
		if kind != "email" {
			m.Addresses["feishu"] = address
		}
		if s.Send(channeltest.Delivery(m), wire.OutcomeAccepted); s.Last().To != address {
			t.Errorf("%v: it went to %s", m.Addresses, s.Last().To)
		}
	}
}

func TestAStaleTokenIsRenewed(t *testing.T) {
	var vendor service
	vendor.expired.Store(1)
	c := app(&vendor)
	outcome := c.Start(t).Send(channeltest.Delivery(c.Reminder()), wire.OutcomeAccepted)
	if string(outcome.Result) != `{"message_id":"om_1"}` || vendor.fetches.Load() != 2 {
		t.Errorf("got %s after %d fetches", outcome.Result, vendor.fetches.Load())
	}
}

func TestAWrongSecretIsRefused(t *testing.T) {
	c := app(new(service))
	c.Settings = strings.Replace(c.Settings, "secret-of-app", "another", 1)
	if got := c.Start(t).Send(channeltest.Delivery(c.Reminder()), wire.OutcomeRefused); got.TaskOnly ||
		!strings.Contains(got.Detail.String(), "app_secret") {
		t.Errorf("got %+v", got)
	}
}

func TestReadStatus(t *testing.T) {
	address := app(new(service)).Fake.Serve(t, new(channeltest.Script))
	sender, err := (&App{AppID: "cli_1", AppSecret: "secret-of-app", BaseURL: secret.URL("http://" + address)}).Open(new(secret.Scrubber))
	if err != nil {
		t.Fatal(err)
	}
	defer sender.Close()
	for result, want := range map[string]struct {
		at    time.Time
		fails bool
	}{
		`{"message_id":"om_1"}`:      {at: time.UnixMilli(1700000005000)},
		`{"message_id":"om_unread"}`: {},
		`{"message_id":"om_old"}`:    {fails: true},
		`{"message_id":"../om_1"}`:   {fails: true},
		``:                           {fails: true},
	} {
		at, err := sender.(target.ReadReporter).ReadAt(t.Context(), []byte(result))
		if !at.Equal(want.at) || (err != nil) != want.fails || strings.Contains(fmt.Sprint(err), "derived-") {
			t.Errorf("%s: got %s, %v", result, at, err)
		}
	}
}
