package twilio

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/duly-scheduler/duly/internal/core/channel/channeltest"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

const (
	account  = "AC" + "00000000000000000000000000000001"
	token    = "twilio-auth-token"
	from     = "+15005550006"
	messages = "/2010-04-01/Accounts/" + account + "/Messages.json"
)

// vendor expects this login, and this field beside those of every message.
func vendor(settings, user, field, value string) channeltest.Channel {
	return channeltest.Channel{
		New: New, AddressKind: "phone", Address: "+14155550100",
		Secrets:  []string{token, base64.StdEncoding.EncodeToString([]byte(user + ":" + token))},
		Settings: `{"base_url": "http://$HOST:$PORT", "account_sid": "` + account + `", ` + settings + `}`,
		Fake: channeltest.HTTP{
			Read: func(r *http.Request, body []byte) channeltest.Received {
				form, _ := url.ParseQuery(string(body))
				name, password, _ := r.BasicAuth()
				got := channeltest.Received{To: form.Get("To"), Text: form.Get("Body")}
				got.Check(r.Method == http.MethodPost && r.URL.Path == messages &&
					r.Header.Get("Content-Type") == "application/x-www-form-urlencoded", "a wrong call")
				got.Check(name == user && password == token, "a wrong login")
				got.Check(len(form) == 4 && form.Get(field) == value && form.Get("ValidityPeriod") == "3600", "wrong fields")
				got.Check(len(utf16.Encode([]rune(got.Text))) <= 1600, "too long")
				return got
			},
			Replies: map[channeltest.Answer]channeltest.Reply{
				channeltest.Accept: {Status: http.StatusCreated, Body: `{"sid": "SM1", "status": "queued", "error_code": null}`},
				channeltest.Fail: {
					Status: http.StatusBadRequest, Body: `{"code": 29999, "message": "not in the table", "status": 400}`,
				},
				channeltest.Throttle: {
					Status: http.StatusTooManyRequests, Body: `{"code": 20429, "message": "Too Many Requests", "status": 429}`,
				},
				channeltest.Refuse: {Status: http.StatusBadRequest, Body: `{"code": 21610, "message": "unsubscribed", "status": 400}`},
			},
		},
	}
}

func byNumber() channeltest.Channel {
	return vendor(`"auth_token": "`+token+`", "from": "`+from+`"`, account, "From", from)
}

func TestConformance(t *testing.T) { channeltest.Run(t, byNumber()) }

func TestAnAPIKeyAndAMessagingService(t *testing.T) {
	c := vendor(`"api_key_sid": "SK1", "api_key_secret": "`+token+`", "messaging_service_sid": "MG1"`, "SK1", "MessagingServiceSid", "MG1")
	if got := c.Start(t).Send(channeltest.Delivery(c.Reminder()), wire.OutcomeAccepted).Result; string(got) != `{"sid":"SM1"}` {
		t.Errorf("kept %s", got)
	}
}

func TestAServerErrorIsUnknown(t *testing.T) {
	c := byNumber()
	c.Fake.(channeltest.HTTP).Replies[channeltest.Fail] = channeltest.Reply{Status: http.StatusInternalServerError, Body: `{"code": 20500}`}
	s := c.Start(t)
	s.Set(channeltest.Fail)
	s.Send(channeltest.Delivery(c.Reminder()), wire.OutcomeUnknown)
}

func TestSettingsAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*Settings){
		"32 hexadecimal":        func(s *Settings) { s.AccountSID = "AC1/../x" },
		"or else api_key_sid":   func(s *Settings) { s.AuthToken = "" },
		"remove one":            func(s *Settings) { s.APIKeySID = "SK1" },
		"with api_key_sid":      func(s *Settings) { s.AuthToken, s.APIKeySID = "", "SK1" },
		"with api_key_secret":   func(s *Settings) { s.AuthToken, s.APIKeySecret = "", token },
		"messaging_service_sid": func(s *Settings) { s.From = "" },
		"1s to 10h":             func(s *Settings) { s.ValidFor = "11h" },
	} {
		settings := &Settings{AccountSID: account, AuthToken: token, From: from}
		spoil(settings)
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestReceipt(t *testing.T) {
	sentAt := time.Date(2027, 3, 1, 0, 0, 0, 9e8, time.UTC)
	equal := func(status string, after time.Duration) record {
		return record{"SM1", "Contract ends\nRenew it by Friday.\n" + channeltest.Link, status, sentAt.Add(after).Format(time.RFC1123Z)}
	}
	others := func(n int, then ...record) []record {
		return append(slices.Repeat([]record{{"SM2", "Another text", "sent", sentAt.Format(time.RFC1123Z)}}, n), then...)
	}
	for name, c := range map[string]struct {
		records []record
		want    wire.Outcome
	}{
		"on the third page":       {others(2*pageSize, equal("delivered", 0)), wire.OutcomeAccepted},
		"undelivered":             {others(1, equal("undelivered", time.Second)), wire.OutcomeRefused},
		"an earlier equal one":    {others(1, equal("delivered", -3*time.Second)), wire.OutcomeUnknown},
		"failed after an earlier": {others(1, equal("failed", 0), equal("delivered", -time.Minute)), wire.OutcomeRefused},
		"empty":                   {[]record{}, wire.OutcomeUnknown},
		"no list":                 {nil, wire.OutcomeUnknown},
		"too many":                {others(maxPages*pageSize, equal("sent", 0)), wire.OutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			fake := channeltest.HTTP{Aside: func(w http.ResponseWriter, r *http.Request) bool {
				query := r.URL.Query()
				if r.Method != http.MethodGet || r.URL.Path != messages || query.Get("To") != "+14155550100" || query.Get("From") != from ||
					query.Get("DateSent>") != "2027-02-28" {
					t.Errorf("a wrong call: %s", r.URL)
				}
				number, _ := strconv.Atoi(query.Get("Page"))
				listed := page{Records: c.records[number*pageSize:]}
				if query.Set("Page", strconv.Itoa(number+1)); len(listed.Records) > pageSize {
					listed = page{listed.Records[:pageSize], messages + "?" + query.Encode()}
				}
				_ = json.NewEncoder(w).Encode(listed)
				return true
			}}
			settings := Settings{AccountSID: account, AuthToken: token, From: from, BaseURL: secret.URL("http://" + fake.Serve(t, nil))}
			sender, err := settings.Open(new(secret.Scrubber))
			if err != nil {
				t.Fatal(err)
			}
			defer sender.Close()
			d := channeltest.Delivery(byNumber().Reminder())
			d.SentAt = sentAt
			if got := sender.(target.Receipter).Receipt(t.Context(), d); got.Kind != c.want {
				t.Errorf("got %+v, want %s", got, c.want)
			}
		})
	}
}
