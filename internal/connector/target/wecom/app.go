package wecom

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// duplicateWindow is the longest that WeCom offers.
const duplicateWindow = 4 * time.Hour

// appLimit leaves room for the mark.
var appLimit = channel.Limit{Max: limit.Max - len(markOf("")), Size: limit.Size, Escape: limit.Escape}

// App holds the settings of a target of the type wecom-app.
type App struct {
	CorpID  string       `json:"corp_id" doc:"The company's id."`
	AgentID int64        `json:"agent_id" doc:"The app's AgentId."`
	Secret  secret.Value `json:"secret" doc:"The app's secret."`
	BaseURL secret.URL   `json:"base_url,omitzero" doc:"The default is https://qyapi.weixin.qq.com."`
	outbound.Network
}

// NewApp returns empty settings.
func NewApp() target.Settings { return new(App) }

// Idempotent is true: WeCom drops a request that it has had before.
func (*App) Idempotent() bool { return true }

// Vendor implements target.Channel. The rate is that for one member, since WeCom drops the excess without a word.
func (*App) Vendor() target.Vendor {
	usable := func(to string) bool {
		return channel.OnePerson(to, userID)
	}
	return target.Vendor{
		Rate: timeparse.Rate{Count: 30, Per: time.Minute}, DedupWindow: duplicateWindow, Splitter: appLimit.Splitter(),
		Needs: &target.Address{Kinds: []string{addressKind}, Usable: usable},
	}
}

// Open implements target.Settings.
func (a *App) Open(known *secret.Scrubber) (target.Sender, error) {
	endpoint, err := outbound.NewService(a.BaseURL, "https://qyapi.weixin.qq.com", a.Network, known)
	if a.CorpID == "" {
		err = problem.Join(err, problem.Field("corp_id", "is required; copy it from the company's page in WeCom's admin console"))
	}
	if a.AgentID <= 0 {
		err = problem.Join(err, problem.Field("agent_id", "is required; give the number that the app's page calls AgentId"))
	}
	if a.Secret == "" {
		err = problem.Join(err, problem.Field("secret", "is required; copy it from the app's page"))
	}
	if err != nil {
		return nil, err
	}
	s := &appSender{app: *a, endpoint: endpoint}
	s.tokens = channel.NewTokens(s.fetchToken)
	return s, nil
}

type appSender struct {
	app      App
	endpoint *outbound.Endpoint
	tokens   *channel.Tokens
}

type appMessage struct {
	To                string `json:"touser"`
	AgentID           int64  `json:"agentid"`
	Type              string `json:"msgtype"`
	Text              text   `json:"text"`
	DuplicateCheck    int    `json:"enable_duplicate_check"`
	DuplicateInterval int    `json:"duplicate_check_interval"`
}

func (s *appSender) Close() { s.endpoint.Close() }

func (s *appSender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	body, failure := s.body(ctx, d)
	if failure != nil {
		return *failure
	}
	return s.tokens.Use(ctx, func(token string) (target.Outcome, bool) {
		// English only: the content type is not for people.
		reply, failure := channel.Call(ctx, s.endpoint, outbound.Request{
			Path: "/cgi-bin/message/send", Query: url.Values{"access_token": {token}}, ContentType: outbound.JSON, Body: body,
		})
		if failure != nil {
			return *failure, false
		}
		a := channel.Decode[answer](reply)
		return a.outcome(reply), a.stale()
	})
}

func (s *appSender) body(ctx context.Context, d target.Delivery) ([]byte, *target.Outcome) {
	m, failure := channel.Read(ctx, d)
	if failure != nil {
		return nil, failure
	}
	to := m.Address(addressKind)
	if to == "" {
		return nil, m.NoAddress(addressKind)
	}
	if !channel.OnePerson(to, userID) {
		return nil, channel.Refuse("%s is not a wecom address; give one member's user id", problem.Quote(to))
	}
	content, failure := m.Fit(appLimit)
	if failure != nil {
		return nil, failure
	}
	return channel.Encode(appMessage{
		To: to, AgentID: s.app.AgentID, Type: "text", Text: text{Content: content + markOf(d.ID)},
		DuplicateCheck: 1, DuplicateInterval: int(duplicateWindow.Seconds()),
	}), nil
}

// markOf is a message's last line. WeCom's duplicate check has no key, and would drop another task with the same text.
func markOf(deliveryID string) string {
	sum := sha256.Sum256([]byte(deliveryID))
	return fmt.Sprintf("\n#%x", sum[:4])
}

func (s *appSender) fetchToken(ctx context.Context) (channel.Token, target.Outcome) {
	reply, failure := channel.Call(ctx, s.endpoint, outbound.Request{
		Method: http.MethodGet, Path: "/cgi-bin/gettoken",
		Query: url.Values{"corpid": {s.app.CorpID}, "corpsecret": {string(s.app.Secret)}},
	})
	if failure != nil {
		return channel.Token{}, *failure
	}
	a := channel.Decode[answer](reply)
	reply.Body = nil // never quoted, since even an unreadable one may hold a token
	return channel.Token{Value: a.Token, Lifetime: time.Duration(a.ExpiresIn) * time.Second}, a.outcome(reply)
}
