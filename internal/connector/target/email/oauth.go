package email

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/oauth2/jwt"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// unstatedLifetime is how long a token is used whose provider does not say when it expires.
const unstatedLifetime = 5 * time.Minute

// grant gets access tokens for one mailbox. channel.Tokens makes its calls one at a time.
type grant struct {
	*OAuth
	mailbox  string
	account  serviceAccount
	client   *http.Client
	renewals Renewals
}

// open names fields from within the setting "oauth".
func (o *OAuth) open(mailbox string, renewals Renewals, known *secret.Scrubber) (*grant, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	g := &grant{OAuth: o, mailbox: mailbox, renewals: renewals}
	var err error
	if o.ServiceAccount != "" {
		g.account, err = o.account()
		known.Add(g.account.Key)
		if err != nil {
			return nil, err
		}
	}
	g.client, err = o.Client(known)
	if err != nil {
		return nil, err
	}
	return g, nil
}

// within ties each request to a context, which not every flow of package oauth2 does.
type within struct {
	ctx       context.Context //nolint:containedctx // see above
	transport http.RoundTripper
}

func (w within) RoundTrip(r *http.Request) (*http.Response, error) {
	return w.transport.RoundTrip(r.WithContext(w.ctx))
}

func (g *grant) fetch(ctx context.Context) (channel.Token, target.Outcome) {
	client := *g.client
	client.Transport = within{ctx, client.Transport}
	var used secret.Scrubber
	token, err := g.ask(context.WithValue(ctx, oauth2.HTTPClient, &client), &used)
	if err != nil {
		outcome := g.failure(err)
		outcome.Detail = outcome.Detail.Map(func(words string) string { return assertion.ReplaceAllString(used.Scrub(words), wire.Masked) })
		return channel.Token{}, outcome
	}
	lifetime := unstatedLifetime
	if !token.Expiry.IsZero() {
		lifetime = time.Until(token.Expiry)
	}
	return channel.Token{Value: token.AccessToken, Lifetime: lifetime}, channel.Transient("the reply holds none; check oauth.token_url")
}

// ask names the way to send the client's secret, since oauth2 would otherwise try one and then the other.
func (g *grant) ask(ctx context.Context, used *secret.Scrubber) (*oauth2.Token, error) {
	switch {
	case g.ServiceAccount != "":
		return (&jwt.Config{
			Email: g.account.Email, PrivateKey: []byte(g.account.Key), PrivateKeyID: g.account.KeyID,
			Subject: g.mailbox, Scopes: []string{g.scope()}, TokenURL: g.tokenURL(),
		}).TokenSource(ctx).Token()
	case g.RefreshToken != "":
		return g.refresh(ctx, used)
	}
	return (&clientcredentials.Config{
		ClientID: g.ClientID, ClientSecret: string(g.ClientSecret), Scopes: []string{g.scope()}, TokenURL: g.tokenURL(),
		AuthStyle: oauth2.AuthStyleInParams,
	}).Token(ctx)
}

// refresh keeps the refresh token that comes back. Each of Microsoft's lasts 90 days, so the one in the settings would not do for long.
// It revokes none when it gives the next, so nodes need not take turns.
func (g *grant) refresh(ctx context.Context, used *secret.Scrubber) (*oauth2.Token, error) {
	service := g.tokenURL() + " " + g.ClientID
	given := string(g.RefreshToken)
	current, err := g.renewals.Latest(ctx, service, given)
	if err != nil {
		return nil, i18n.Errorf("the newest refresh token could not be read: %w", err)
	}
	used.Add(current)
	config := oauth2.Config{
		ClientID: g.ClientID, ClientSecret: string(g.ClientSecret),
		Endpoint: oauth2.Endpoint{TokenURL: g.tokenURL(), AuthStyle: oauth2.AuthStyleInParams},
	}
	token, err := config.TokenSource(ctx, &oauth2.Token{RefreshToken: current}).Token()
	if err != nil || token.RefreshToken == current {
		return token, err
	}
	if err := g.renewals.Keep(ctx, service, given, token.RefreshToken); err != nil {
		return nil, i18n.Errorf("the new refresh token could not be stored: %w", err)
	}
	return token, nil
}

// assertion matches a signed token, such as the one by which a service account proves itself.
var assertion = regexp.MustCompile(`eyJ[\w-]+\.[\w.-]+`)

// tokenError is a provider's refusal.
type tokenError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func (g *grant) failure(err error) target.Outcome {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		return target.RequestFailed(err)
	}
	reply := outbound.Reply{Status: refusal.Response.StatusCode, Header: refusal.Response.Header, Body: refusal.Body, Whole: true}
	said := channel.Decode[tokenError](reply)
	isPassing := said.Code == "temporarily_unavailable" || said.Code == "server_error" || reply.Status >= http.StatusTooManyRequests
	if said.Code != "" && !isPassing {
		detail := i18n.Say("%s (%s: %s)", g.remedy(said.Code), said.Code, said.Description)
		return target.Outcome{Kind: wire.OutcomeRefused, Detail: detail}
	}
	reply.Body = []byte(cmp.Or(said.Description, said.Code)) // the whole body could hold a token
	outcome := channel.ByStatus(reply)
	if len(reply.Body) == 0 {
		outcome.Detail = i18n.Say("%s: no word of OAuth's; check oauth.token_url and oauth.proxy", outcome.Detail)
	}
	return outcome
}

func (g *grant) remedy(code string) i18n.Text {
	switch {
	case g.ServiceAccount != "" && code == "invalid_grant":
		return i18n.Say(
			"Google does not take the key, or does not know the mailbox; check oauth.service_account, username and this node's clock")
	case g.ServiceAccount != "":
		return i18n.Say("the service account may not act for the mailbox; "+
			"in Google's admin console, give it domain-wide delegation with the scope %s", g.scope())
	case code == "invalid_client":
		return i18n.Say("the app's secret is wrong or has expired; make a new one, and put its value in oauth.client_secret")
	case g.RefreshToken != "" && (code == "invalid_grant" || code == "interaction_required"):
		return i18n.Say("the refresh token has expired or was revoked; sign in again, and put the new one in oauth.refresh_token")
	}
	return i18n.Say("the provider refused the app; check oauth.client_id, its tenant and scope, and that an admin has consented")
}

// tokenRemedy is what to do when a mail server refuses a fresh token.
func (g *grant) tokenRemedy() i18n.Text {
	switch {
	case g.Provider == Google:
		return i18n.Say("check that username is the mailbox that the token is for, and that the scope %s was granted", g.scope())
	case g.RefreshToken != "":
		return i18n.Say("check that username is the mailbox that the token is for, that SMTP.Send was granted, " +
			"and that the mailbox has Authenticated SMTP on")
	}
	return i18n.Say("grant the app SMTP.SendAsApp, register its service principal in Exchange with access to the mailbox, " +
		"and turn Authenticated SMTP on for that")
}
