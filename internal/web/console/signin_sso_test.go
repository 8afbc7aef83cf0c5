package console_test

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/oauth2-proxy/mockoidc"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

func startWithProvider(t *testing.T, allow ...string) (*site, *mockoidc.MockOIDC) {
	provider := must(mockoidc.Run())
	t.Cleanup(func() { _ = provider.Shutdown() })
	return start(t, func(c *server.Config) {
		c.SSO = auth.SSOConfig{Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, Allow: allow}
	}), provider
}

func verified(email string) *mockoidc.MockUser {
	return &mockoidc.MockUser{Subject: "1", Email: email, EmailVerified: true}
}

// toldApart is someone whose ID token does not say that their address is verified, and whose user info does.
type toldApart struct {
	*mockoidc.MockUser
	subject string
}

func (u toldApart) Userinfo([]string) ([]byte, error) {
	return json.Marshal(map[string]string{"sub": u.subject, "email": u.Email, "email_verified": "true"})
}

func TestSingleSignOnLetsInOnlyThoseNamed(t *testing.T) {
	s, provider := startWithProvider(t, "Example.com=viewer")
	must(s.api.CreateUser(t.Context(), wire.NewUser{Name: "kim@partner.example", Role: wire.Operator, SSO: true}))
	s.addUser("local@example.com", wire.Admin)
	for _, c := range []struct {
		who  mockoidc.User
		want string
	}{
		{verified("Kim@partner.example"), "kim@partner.example · operator"},
		{verified("ada@example.com"), "ada@example.com · viewer"},
		{toldApart{&mockoidc.MockUser{Subject: "2", Email: "wu@example.com"}, "2"}, "wu@example.com · viewer"},
		{toldApart{&mockoidc.MockUser{Subject: "2", Email: "wu@example.com"}, "3"}, "Single sign-on failed."},
		{verified("lee@partner.example"), "lee@partner.example is not a user"},
		{verified("ada@sub.example.com"), "ada@sub.example.com is not a user"},
		{verified("local@example.com"), "local@example.com is not a user"},
		{verified("\u212aim@partner.example"), "no verified email"}, // the Kelvin sign, whose lower case is k
		{verified(""), "no verified email"},
		{&mockoidc.MockUser{Subject: "1", Email: "kim@partner.example"}, "no verified email"},
	} {
		provider.QueueUser(c.who)
		v := s.stranger()
		end := v.get(v.get("/attention?state=dead").linkTo(`sign-in/sso`)).is(200, c.want)
		if strings.Contains(c.want, "·") {
			end.at("/attention?state=dead")
			v.get("/account").is(200, "Single sign-on").lacks("Change your password")
		} else {
			end.at("/sign-in?next=attention%3Fstate%3Ddead")
		}
	}
	must(s.api.EditUser(t.Context(), "ada@example.com", wire.UserEdit{Role: wire.Editor}))
	provider.QueueUser(verified("ada@example.com"))
	s.stranger().get("/sign-in/sso").is(200, "ada@example.com · editor")
}

func TestAnAnswerMustBeToThisBrowsersOwnQuestion(t *testing.T) {
	s, provider := startWithProvider(t)
	provider.QueueError(&mockoidc.ServerError{Code: http.StatusServiceUnavailable, Error: "away"})
	s.stranger().get("/sign-in/sso").is(200, "Single sign-on failed.")
	s.stranger().get("/sign-in/sso").is(200, "jane.doe@example.com is not a user")
	s.as(wire.Admin).post("/access", "name", "jane.doe@example.com", "role", "viewer", "sso", "true").is(200, "can now sign in")

	for changed, want := range map[string]string{
		"nothing": "jane.doe@example.com · viewer", "state": "began at another address",
		"nonce": "Single sign-on failed.", "code_challenge": "Single sign-on failed.",
	} {
		v := s.stranger()
		v.http.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if query := r.URL.Query(); r.URL.Path == mockoidc.AuthorizationEndpoint && query.Has(changed) {
				query.Set(changed, "of-another-sign-in")
				r.URL.RawQuery = query.Encode()
			}
			return nil
		}
		v.get("/sign-in/sso").is(200, want)
	}
	s.stranger().get(auth.CallbackPath+"?code=x&state=").is(200, "began at another address")
	s.stranger().get(auth.CallbackPath+"?error="+url.QueryEscape("call this number")).
		is(200, "did not sign you in").lacks("call this number")
}

func TestBadSettingsForSigningInAreNamed(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite(t)
	allowing := func(rules ...string) server.Config {
		return server.Config{SSO: auth.SSOConfig{Issuer: "https://id.example.invalid", ClientID: "duly", Allow: rules}}
	}
	for want, config := range map[string]server.Config{
		"--oidc-issuer: must":          {SSO: auth.SSOConfig{Allow: []string{"example.com=viewer"}}},
		"provider's https URL":         {SSO: auth.SSOConfig{Issuer: "http://id.example.invalid", ClientID: "duly"}},
		auth.CallbackPath:              {SSO: auth.SSOConfig{Issuer: "https://id.example.invalid"}},
		`"example.com" must be`:        allowing("example.com"),
		`"*=viewer" must be`:           allowing("*=viewer"),
		`"example.com=king" must be`:   allowing("example.com=king"),
		`there is no namespace "shop"`: allowing("example.com=shop/viewer"),
		"given twice":                  allowing("example.com=viewer", "example.com=admin"),
		"--trusted-proxies":            {TrustedProxies: []string{"nginx"}},
	} {
		config.DB, config.Listen, config.AdminToken, config.Log = db, "127.0.0.1:0", adminToken, slog.New(slog.DiscardHandler)
		if _, err := server.Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
