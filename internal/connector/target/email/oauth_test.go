package email_test

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/emersion/go-smtp"
	"golang.org/x/oauth2/jws" //nolint:staticcheck // it checks what package jwt signs

	"github.com/duly-scheduler/duly/internal/connector/target/email"
	"github.com/duly-scheduler/duly/internal/core/sealing"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

// bearer is the server's side of XOAUTH2. It refuses as Gmail does, after a challenge, and quotes what it was sent.
type bearer struct {
	takes   func(mailbox, token string) bool
	refused string
}

var bearerForm = regexp.MustCompile("^user=(.+)\x01auth=Bearer (.+)\x01\x01$")

func (b *bearer) Next(response []byte) (challenge []byte, done bool, err error) {
	if b.refused != "" {
		return nil, true, &smtp.SMTPError{Code: 535, EnhancedCode: smtp.EnhancedCode{5, 7, 8}, Message: "not accepted: " + b.refused}
	}
	parts := bearerForm.FindStringSubmatch(string(response))
	if b.takes(parts[1], parts[2]) {
		return nil, true, nil
	}
	b.refused = parts[2] + " " + base64.StdEncoding.EncodeToString(response)
	return []byte(`{"status":"401"}`), false, nil
}

// provider is a token service behind a private authority, and a mail server that takes its tokens from the oldest on.
type provider struct {
	lifetime int
	rotates  bool
	// refuse, unless it is nil, answers in place of a token.
	refuse http.HandlerFunc
	oldest atomic.Int32

	mu    sync.Mutex
	forms []url.Values
}

func (p *provider) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	_ = request.ParseForm()
	p.mu.Lock()
	p.forms = append(p.forms, request.PostForm)
	number := len(p.forms)
	p.mu.Unlock()
	reply.Header().Set("Content-Type", "application/json")
	if p.refuse != nil {
		p.refuse(reply, request)
		return
	}
	token := map[string]any{"access_token": fmt.Sprint("access-", number), "token_type": "Bearer", "expires_in": p.lifetime}
	if p.rotates {
		token["refresh_token"] = fmt.Sprint("refresh-", number)
	}
	must(reply.Write(must(json.Marshal(token))))
}

func (p *provider) asked() []url.Values {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.forms
}

func (p *provider) open(t *testing.T, oauth email.OAuth) *email.Settings {
	service := httptest.NewTLSServer(p)
	t.Cleanup(service.Close)
	o := &office{mechanism: "XOAUTH2", takes: func(mailbox, token string) bool {
		return mailbox == "duly@example.com" && token >= fmt.Sprint("access-", p.oldest.Load())
	}}
	plain := o.open(t, email.StartTLS)
	settings := email.New(sealing.Renewals{DB: storetest.Open(t, storetest.SQLite(t), nil)})().(*email.Settings)
	settings.Host, settings.Port, settings.CA, settings.From, settings.OAuth = plain.Host, plain.Port, plain.CA, plain.From, &oauth
	oauth.TokenURL, oauth.TLS = service.URL+"/token", &outbound.TLS{CA: plain.CA}
	return settings
}

var (
	asApp    = email.OAuth{Provider: email.Microsoft, ClientID: "app", ClientSecret: "app-secret"}
	asPerson = email.OAuth{Provider: email.Microsoft, ClientID: "app", RefreshToken: "refresh-0"}

	accountKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })
)

func asAccount() email.OAuth {
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(accountKey()))})
	file := map[string]string{"type": "service_account", "client_email": "duly@project.example", "private_key": string(key)}
	return email.OAuth{Provider: email.Google, ServiceAccount: secret.Value(must(json.Marshal(file)))}
}

func TestAnAppsTokenServesManySessionsAndIsReplacedOnceRefused(t *testing.T) {
	p := &provider{lifetime: 3600}
	sender := open(t, p.open(t, asApp))
	for range 20 { // two sessions' worth
		send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	}
	const want = "[map[client_id:[app] client_secret:[app-secret] grant_type:[client_credentials] " +
		"scope:[https://outlook.office365.com/.default]]]"
	if got := fmt.Sprint(p.asked()); got != want {
		t.Errorf("it asked %s", got)
	}
	p.oldest.Store(2)
	send(t.Context(), t, sender, note, wire.OutcomeAccepted)
}

func TestARotatedRefreshTokenIsUsedNextAndOutlivesItsSender(t *testing.T) {
	p := &provider{lifetime: -1, rotates: true} // each token has expired by the next send
	settings := p.open(t, asPerson)
	first := open(t, settings)
	for i, sender := range []target.Sender{first, first, open(t, settings)} {
		send(t.Context(), t, sender, note, wire.OutcomeAccepted)
		if form := p.asked()[i]; form.Get("grant_type") != "refresh_token" || form.Get("refresh_token") != fmt.Sprint("refresh-", i) {
			t.Errorf("call %d was %v", i, form)
		}
	}
}

func TestGooglesRefreshTokenStaysTheSame(t *testing.T) {
	p := &provider{lifetime: -1}
	sender := open(t,
		p.open(t, email.OAuth{Provider: email.Google, ClientID: "app", ClientSecret: "app-secret", RefreshToken: "refresh-0"}))
	send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	send(t.Context(), t, sender, note, wire.OutcomeAccepted)
	if form := p.asked()[1]; form.Get("refresh_token") != "refresh-0" || form.Get("client_secret") != "app-secret" {
		t.Errorf("it asked %v", form)
	}
}

func TestAServiceAccountActsForTheMailbox(t *testing.T) {
	p := &provider{lifetime: 3600}
	send(t.Context(), t, open(t, p.open(t, asAccount())), note, wire.OutcomeAccepted)
	assertion := p.asked()[0].Get("assertion")
	claims := must(jws.Decode(assertion))
	if err := jws.Verify(assertion, &accountKey().PublicKey); err != nil ||
		claims.Iss != "duly@project.example" || claims.Sub != "duly@example.com" || claims.Scope != "https://mail.google.com/" {
		t.Errorf("got %+v, %v", claims, err)
	}
}

func TestTheTokenCallGoesThroughTheProxy(t *testing.T) {
	var tunnels atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		tunnels.Add(1)
		far := must(net.Dial("tcp", request.Host))
		defer far.Close()
		near, _, _ := http.NewResponseController(reply).Hijack()
		defer near.Close()
		must(io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"))
		go func() { _, _ = io.Copy(near, far) }()
		_, _ = io.Copy(far, near)
	}))
	t.Cleanup(proxy.Close)
	settings := (&provider{lifetime: 3600}).open(t, asAccount())
	settings.OAuth.Proxy = secret.URL(proxy.URL)
	if send(t.Context(), t, open(t, settings), note, wire.OutcomeAccepted); tunnels.Load() != 1 {
		t.Errorf("%d tunnels", tunnels.Load())
	}
}

func TestARefusedTokenCallGivesTheRemedyAndNoSecret(t *testing.T) {
	for _, c := range []struct {
		oauth  email.OAuth
		status int
		code   string
		want   wire.Outcome
		remedy string
	}{
		{asApp, 401, "invalid_client", wire.OutcomeRefused, "oauth.client_secret"},
		{asApp, 400, "unauthorized_client", wire.OutcomeRefused, "oauth.client_id"},
		{asPerson, 400, "invalid_grant", wire.OutcomeRefused, "sign in again"},
		{asAccount(), 401, "unauthorized_client", wire.OutcomeRefused, "domain-wide delegation"},
		{asAccount(), 400, "invalid_grant", wire.OutcomeRefused, "clock"},
		{asPerson, 400, "temporarily_unavailable", wire.OutcomeFailed, "no access token"},
		{asApp, 502, "", wire.OutcomeFailed, "502"},
		{asApp, 429, "slow_down", wire.OutcomeThrottled, "429"},
	} {
		p := &provider{refuse: func(reply http.ResponseWriter, request *http.Request) {
			reply.WriteHeader(c.status)
			fmt.Fprintf(reply, `{"error": %q, "error_description": %q}`, c.code,
				request.FormValue("refresh_token")+request.FormValue("assertion"))
		}}
		sender := open(t, p.open(t, c.oauth))
		send(t.Context(), t, sender, note, c.want)
		got := send(t.Context(), t, sender, note, c.want)
		if !strings.Contains(got.Detail.String(), c.remedy) || strings.Contains(got.Detail.String(), "refresh-0") ||
			strings.Contains(got.Detail.String(), "eyJ") || got.TaskOnly {
			t.Errorf("%s: %+v", c.code, got)
		}
		if calls := len(p.asked()); (calls == 1) != (c.want == wire.OutcomeRefused) {
			t.Errorf("%s: %d calls", c.code, calls)
		}
	}
}

func TestATokenCallEndsWithItsSend(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	p := &provider{refuse: func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done()
	}}
	send(ctx, t, open(t, p.open(t, asAccount())), note, wire.OutcomeFailed)
}

func TestAMailServerThatTakesNoTokenGivesTheRemedyAndNoSecret(t *testing.T) {
	p := &provider{lifetime: 3600}
	p.oldest.Store(9)
	got := send(t.Context(), t, open(t, p.open(t, asApp)), note, wire.OutcomeRefused)
	if !strings.Contains(got.Detail.String(), "SMTP.SendAsApp") ||
		!strings.HasSuffix(got.Detail.String(), "not accepted: "+wire.Masked+" "+wire.Masked) || len(p.asked()) != 2 {
		t.Errorf("after %d calls: %+v", len(p.asked()), got)
	}
}

func TestALoginThatTheServerDoesNotOfferNamesTheOther(t *testing.T) {
	withPassword := (&office{mechanism: "XOAUTH2"}).open(t, email.StartTLS)
	withToken := (&provider{lifetime: 3600}).open(t, asApp)
	withToken.Port = new(office).open(t, email.StartTLS).Port
	for remedy, settings := range map[string]*email.Settings{"give oauth": withPassword, "give password": withToken} {
		if got := send(t.Context(), t, open(t, settings), note, wire.OutcomeFailed); !strings.Contains(got.Detail.String(), remedy) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestOAuthSettingsAreChecked(t *testing.T) {
	for want, spoil := range map[string]func(*email.Settings){
		"oauth.provider":        func(s *email.Settings) { s.OAuth.Provider = "" },
		"oauth.tenant":          func(s *email.Settings) { s.OAuth.Tenant = "" },
		"or its domain":         func(s *email.Settings) { s.OAuth.Tenant = "a/b" },
		"oauth.client_id":       func(s *email.Settings) { s.OAuth.ClientID = "" },
		"oauth.client_secret":   func(s *email.Settings) { s.OAuth.ClientSecret = "" },
		"oauth.refresh_token":   func(s *email.Settings) { s.OAuth.Provider = email.Google },
		"oauth.scope":           func(s *email.Settings) { s.OAuth.RefreshToken, s.OAuth.Scope = "refresh-0", "mail" },
		"oauth.token_url":       func(s *email.Settings) { s.OAuth.Tenant, s.OAuth.TokenURL = "", "http://login.example.com/token" },
		"oauth.tls.ca":          func(s *email.Settings) { s.OAuth.TLS = &outbound.TLS{CA: "ca.pem"} },
		"oauth.service_account": func(s *email.Settings) { s.OAuth = &email.OAuth{Provider: email.Google, ServiceAccount: "key.json"} },
		"provider google":       func(s *email.Settings) { s.OAuth.ServiceAccount = "{}" },
		"beside oauth":          func(s *email.Settings) { s.Password = password },
		"in clear":              func(s *email.Settings) { s.TLS = email.None },
	} {
		oauth := asApp
		oauth.Tenant = "example.onmicrosoft.com"
		settings := &email.Settings{Host: "smtp.example.com", From: "a@example.com", OAuth: &oauth}
		open(t, settings)
		spoil(settings)
		if _, err := settings.Open(new(secret.Scrubber)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
