package aliyunsms

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

const keySecret = "aliyun-key-secret"

// signed checks a request as it arrived, apart from the code that signs.
func signed(r *http.Request) bool {
	names := []string{"host"}
	for name := range r.Header {
		if name = strings.ToLower(name); strings.HasPrefix(name, "x-acs-") || name == "content-type" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	canonical := r.Method + "\n" + r.URL.Path + "\n" + r.URL.RawQuery + "\n"
	for _, name := range names {
		canonical += name + ":" + cmp.Or(r.Header.Get(name), r.Host) + "\n"
	}
	canonical += fmt.Sprintf("\n%s\n%x", strings.Join(names, ";"), sha256.Sum256(nil))
	mac := hmac.New(sha256.New, []byte(keySecret))
	fmt.Fprintf(mac, "ACS3-HMAC-SHA256\n%x", sha256.Sum256([]byte(canonical)))
	return strings.HasSuffix(r.Header.Get("Authorization"), fmt.Sprintf("Signature=%x", mac.Sum(nil)))
}

func code(name string) channeltest.Reply {
	return channeltest.Reply{Body: fmt.Sprintf(`{"Code": %q, "Message": "said", "BizId": "9^0"}`, name)}
}

func vendor(refusal string) channeltest.Channel {
	return channeltest.Channel{
		New: New, Secrets: []string{keySecret}, AddressKind: "phone", Address: "+8613800000000", Templated: true,
		Settings: `{"base_url": "http://$HOST:$PORT", "access_key_id": "id", "access_key_secret": "` + keySecret +
			`", "sign_name": "提醒", "template_code": "SMS_1",
			"params": {"what": "{{ payload.about }}", "left": "{{ payload.time_left }}", "token": "{{ payload.link_token }}"}}`,
		Fake: channeltest.HTTP{
			Read: func(r *http.Request, _ []byte) channeltest.Received {
				query := r.URL.Query()
				got := channeltest.Received{To: query.Get("PhoneNumbers"), Text: query.Get("TemplateParam"), Key: query.Get("OutId")}
				var values map[string]string
				got.Check(json.Unmarshal([]byte(got.Text), &values) == nil && len(values) == 3, "TemplateParam is not three texts")
				got.Check(channel.Characters(values["what"]) <= 35, "a variable is too long")
				got.Check(r.Header.Get("X-Acs-Action") == "SendSms" && query.Get("SignName") == "提醒" &&
					query.Get("TemplateCode") == "SMS_1", "a wrong call")
				got.Check(signed(r), "a wrong signature")
				return got
			},
			Replies: map[channeltest.Answer]channeltest.Reply{
				channeltest.Accept: code("OK"), channeltest.Fail: code("isp.SYSTEM_ERROR"),
				channeltest.Throttle: code("isv.DAY_LIMIT_CONTROL"), channeltest.Refuse: code(refusal),
			},
		},
	}
}

func TestConformance(t *testing.T) { channeltest.Run(t, vendor("isv.MOBILE_NUMBER_ILLEGAL")) }

func TestTheCall(t *testing.T) {
	c := vendor("isv.BUSINESS_LIMIT_CONTROL")
	s, d := c.Start(t), channeltest.Delivery(c.Reminder())
	outcome := s.Send(d, wire.OutcomeAccepted)
	if got := s.Last(); got.Key != d.ID || got.Text != `{"left":"3 days","token":"AbC_123?a=1&b=2","what":"Contract ends"}` ||
		string(outcome.Result) != `{"biz_id":"9^0"}` {
		t.Errorf("received %+v, and kept %s", got, outcome.Result)
	}
	if s.Set(channeltest.Refuse); !s.Send(d, wire.OutcomeRefused).TaskOnly {
		t.Error("one number's limit counts against the target")
	}
}

func TestAnUnexplainedServerErrorIsUnknown(t *testing.T) {
	c := vendor("")
	c.Fake.(channeltest.HTTP).Replies[channeltest.Fail] = channeltest.Reply{
		Status: http.StatusInternalServerError, Body: `{"Code": "InternalError"}`,
	}
	s := c.Start(t)
	s.Set(channeltest.Fail)
	s.Send(channeltest.Delivery(c.Reminder()), wire.OutcomeUnknown)
}

func TestASignedLinksTokenIsSentInLettersAndDigits(t *testing.T) {
	const token = "AQEEoMIeab-_cdefghijklmn"
	spelt := plain.Alphanumeric(token)
	c := vendor("")
	c.Fake.(channeltest.HTTP).Replies[channeltest.Refuse] = channeltest.Reply{
		Body: `{"Code": "isv.TEMPLATE_PARAMS_ILLEGAL", "Message": "` + spelt + `"}`,
	}
	s, m := c.Start(t), c.Reminder()
	m.Link = "https://d.example/r/" + token
	s.Set(channeltest.Refuse)
	outcome := s.Send(channeltest.Delivery(m), wire.OutcomeRefused)
	if sent := s.Last().Text; spelt == token || !strings.Contains(sent, `"token":"`+spelt+`"`) ||
		strings.Contains(outcome.Detail.String(), spelt) || !outcome.TaskOnly {
		t.Errorf("sent %s, and got %+v", sent, outcome)
	}
}

func TestNumbers(t *testing.T) {
	for address, want := range map[string]string{
		"13800000000": "13800000000", "+86 138-0000-0000": "13800000000", "008613800000000": "13800000000", "8613800000000": "13800000000",
		"+85261234567": "85261234567", "+1 (415) 555-0100": "", "1380000": "", "13800000000 13800000001": "",
	} {
		got, failure := number(channel.Message{Message: wire.Message{To: "li", Addresses: map[string]string{"phone": address}}})
		if got != want || (failure == nil) != (want != "") {
			t.Errorf("%s gives %q and %+v, want %q", address, got, failure, want)
		}
	}
}

func TestShorteningKeepsLinks(t *testing.T) {
	const token = "0123456789abcdef"
	m := payload{Message: wire.Message{Link: "https://d.example/r/" + token}, LinkToken: token}
	for _, c := range []struct {
		length     int
		text, want string
	}{
		{5, "合同即将到期", "合同即将…"}, {6, "合同即将到期", "合同即将到期"},
		{5, token, token}, {5, "r/" + token, "r/" + token}, {5, m.Link, m.Link},
		{19, "合同即将到期" + token, "合同…" + token},
		{5, "Open d.example/r/" + token, "d.example/r/" + token},
		{19, "见" + token + "，请尽快处理", "见" + token},
		{22, "See the page https://e.example/", "See the page …"}, {5, "https://e.example/", "https://e.example/"},
	} {
		if got := (params{length: c.length}).shorten(c.text, m); got != c.want {
			t.Errorf("%q in %d gives %q, want %q", c.text, c.length, got, c.want)
		}
	}
}

func TestSettingsAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*Settings){
		"approved signature": func(s *Settings) { s.SignName = "" },
		"never closed":       func(s *Settings) { s.Params = map[string]string{"a": "{{ payload.about"} },
		"payload.abut":       func(s *Settings) { s.Params = map[string]string{"a": "{{payload.due + payload.abut}}"} },
		"2 or more":          func(s *Settings) { s.MaxParamLength = -1 },
		"http or https":      func(s *Settings) { s.BaseURL = "dysmsapi" },
	} {
		settings := &Settings{AccessKeyID: "id", AccessKeySecret: keySecret, SignName: "a", TemplateCode: "b"}
		spoil(settings)
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDaysAreChinas(t *testing.T) {
	at := func(day, hour, minute int) time.Time { return time.Date(2027, 3, day, hour, minute, 0, 0, china).UTC() }
	for _, c := range []struct {
		sent, now time.Time
		want      string
	}{
		{at(2, 7, 0), at(2, 7, 1), "20270302"},
		{at(1, 23, 59), at(1, 23, 59), "20270301 20270302"},
		{at(2, 0, 0), at(2, 0, 1), "20270301 20270302"},
		{at(1, 18, 0), at(3, 9, 0), "20270301 20270302 20270303"},
	} {
		if got := strings.Join(daysSince(c.sent, c.now), " "); got != c.want {
			t.Errorf("from %s to %s: got %s, want %s", c.sent, c.now, got, c.want)
		}
	}
}

func TestReceipt(t *testing.T) {
	others := func(n int, then ...record) []record {
		return append(slices.Repeat([]record{{OutID: "other", SendStatus: delivered}}, n), then...)
	}
	for name, c := range map[string]struct {
		code    string
		records []record
		want    wire.Outcome
	}{
		"on the third page":  {"OK", others(2*pageSize, record{"ours", delivered, ""}), wire.OutcomeAccepted},
		"waiting":            {"OK", others(0, record{"ours", waiting, ""}), wire.OutcomeAccepted},
		"failed":             {"OK", others(1, record{"ours", failed, "MK:0001"}), wire.OutcomeRefused},
		"a later attempt":    {"OK", others(0, record{"ours", failed, ""}, record{"ours", delivered, ""}), wire.OutcomeAccepted},
		"only others":        {"OK", others(3), wire.OutcomeUnknown},
		"empty":              {"OK", nil, wire.OutcomeUnknown},
		"too many":           {"OK", others(maxQueries*pageSize, record{"ours", delivered, ""}), wire.OutcomeUnknown},
		"the query is wrong": {"isp.RAM_PERMISSION_DENY", nil, wire.OutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			sentAt := time.Now().Add(-24 * time.Hour)
			fake := channeltest.HTTP{Aside: func(w http.ResponseWriter, r *http.Request) bool {
				query, reply := r.URL.Query(), queryReply{status: status{Code: &c.code}}
				if r.Header.Get("X-Acs-Action") != "QuerySendDetails" || query.Get("PhoneNumber") != "13800000000" || !signed(r) {
					t.Errorf("a wrong call: %s", r.URL)
				}
				if page, _ := strconv.Atoi(query.Get("CurrentPage")); query.Get("SendDate") == sentAt.In(china).Format("20060102") {
					reply.Details.Records = c.records[min((page-1)*pageSize, len(c.records)):min(page*pageSize, len(c.records))]
				}
				_ = json.NewEncoder(w).Encode(reply)
				return true
			}}
			settings := Settings{
				AccessKeyID: "id", AccessKeySecret: keySecret, SignName: "a", TemplateCode: "b",
				BaseURL: secret.URL("http://" + fake.Serve(t, nil)),
			}
			sender, err := settings.Open(new(secret.Scrubber))
			if err != nil {
				t.Fatal(err)
			}
			defer sender.Close()
			d := channeltest.Delivery(vendor("").Reminder())
			d.ID, d.SentAt = "ours", sentAt
			if got := sender.(target.Receipter).Receipt(t.Context(), d); got.Kind != c.want {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}

func TestWhatAMessageTellsIsNotShortened(t *testing.T) {
	room := func(template string) target.Splitter {
		return (&Settings{Params: map[string]string{"text": template}}).Vendor().Splitter
	}
	digest := wire.Message{Title: "2 reminders", Body: "1. a\n2. b", About: "a", Items: make([]wire.DigestItem, 2)}
	if room("{{ payload.about }}").Fits(digest) || !room("{{ payload.body }}").Fits(digest) {
		t.Error("a digest fits only a template that names each of its reminders")
	}

	long := wire.Message{Title: "合同", Body: strings.Repeat("续", 70)}
	p, err := newParams(map[string]string{"text": "{{ payload.body }}"}, 0)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, part := range room("{{ payload.body }}").Split(channel.Encode(long)) {
		m, _ := channel.Read(t.Context(), target.Delivery{Payload: part})
		values, err := p.render(target.Delivery{}, m)
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, values)
	}
	value := func(part, length int) string {
		return fmt.Sprintf(`{"text":"(%d/3)%s"}`, part, strings.Repeat("续", length))
	}
	if want := []string{value(1, 30), value(2, 30), value(3, 10)}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
