package feishu

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

// App holds the settings of a target of the type feishu-app.
type App struct {
	AppID     string       `json:"app_id" doc:"The app's id, which begins with cli_."`
	AppSecret secret.Value `json:"app_secret"`
	BaseURL   secret.URL   `json:"base_url,omitzero" doc:"The default is https://open.feishu.cn. For Lark, give https://open.larksuite.com."`
	outbound.Network
}

// NewApp returns empty settings.
func NewApp() target.Settings { return new(App) }

// Idempotent is true: Feishu knows a repeat by its uuid.
func (*App) Idempotent() bool { return true }

// Vendor implements target.Channel. The rate keeps to both 50 a second and 1,000 a minute.
func (*App) Vendor() target.Vendor {
	usable := func(to string) bool {
		return idType(to) != ""
	}
	return target.Vendor{
		Rate: timeparse.Rate{Count: 50, Per: 3 * time.Second}, DedupWindow: time.Hour, Reads: true, Splitter: appLimit.Splitter(),
		Needs: &target.Address{Kinds: []string{addressKind, "email"}, Usable: usable},
	}
}

// Open implements target.Settings.
func (a *App) Open(known *secret.Scrubber) (target.Sender, error) {
	endpoint, err := outbound.NewService(a.BaseURL, "https://open.feishu.cn", a.Network, known)
	if a.AppID == "" {
		err = problem.Join(err, problem.Field("app_id", "is required; copy it from the app's credentials page"))
	}
	if a.AppSecret == "" {
		err = problem.Join(err, problem.Field("app_secret", "is required; copy it from the app's credentials page"))
	}
	if err != nil {
		return nil, err
	}
	s := &appSender{credentials: credentials{a.AppID, string(a.AppSecret)}, endpoint: endpoint, known: known}
	s.tokens = channel.NewTokens(s.fetchToken)
	return s, nil
}

type appSender struct {
	credentials credentials
	endpoint    *outbound.Endpoint
	tokens      *channel.Tokens
	known       *secret.Scrubber
}

type credentials struct {
	ID     string `json:"app_id"`
	Secret string `json:"app_secret"`
}

func (s *appSender) Close() { s.endpoint.Close() }

// call makes a request in the app's name.
func (s *appSender) call(ctx context.Context, request outbound.Request) (a answer, outcome target.Outcome) {
	outcome = s.tokens.Use(ctx, func(token string) (target.Outcome, bool) {
		request.Header = outbound.Header{}.With("Authorization", "Bearer "+token)
		reply, failure := channel.Call(ctx, s.endpoint, request)
		if failure != nil {
			return *failure, false
		}
		a = channel.Decode[answer](reply)
		return a.outcome(reply), a.stale()
	})
	return a, outcome
}

func (s *appSender) fetchToken(ctx context.Context) (channel.Token, target.Outcome) {
	// English only: the content type is not for people.
	reply, failure := channel.Call(ctx, s.endpoint, outbound.Request{
		Path: "/open-apis/auth/v3/tenant_access_token/internal", ContentType: outbound.JSON, Body: channel.Encode(s.credentials),
	})
	if failure != nil {
		return channel.Token{}, *failure
	}
	a := channel.Decode[answer](reply)
	reply.Body = nil // never quoted, since even an unreadable one may hold a token
	return channel.Token{Value: a.Token, Lifetime: time.Duration(a.Expire) * time.Second}, a.outcome(reply)
}
