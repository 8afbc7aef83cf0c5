package email

import (
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/url"
	"regexp"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// Provider is who gives out access tokens.
type Provider string

// The values of the setting "oauth.provider".
const (
	Microsoft Provider = "microsoft"
	Google    Provider = "google"
)

// OAuth is the setting "oauth". The fields that it has choose the flow.
type OAuth struct {
	Provider       Provider     `json:"provider" enum:"microsoft,google"`
	Tenant         string       `json:"tenant,omitzero" doc:"For Microsoft: the directory's id, or its domain."`
	ClientID       string       `json:"client_id,omitzero" doc:"The id of the app that you registered."`
	ClientSecret   secret.Value `json:"client_secret,omitzero"`
	RefreshToken   secret.Value `json:"refresh_token,omitzero" doc:"Signs in as the person who granted it. Without one, the app signs in as itself."`
	ServiceAccount secret.Value `json:"service_account,omitzero" doc:"For Google Workspace: the whole JSON key of a service account with domain-wide delegation."`
	TokenURL       string       `json:"token_url,omitzero" doc:"The default is the provider's own. A national cloud has another."`
	Scope          string       `json:"scope,omitzero" doc:"The default is the provider's scope for SMTP."`
	outbound.Network
}

// serviceAccount is what Duly needs of Google's key file.
type serviceAccount struct {
	Email string `json:"client_email"`
	Key   string `json:"private_key"`
	KeyID string `json:"private_key_id"`
}

var tenantForm = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9.-]*$`)

func (o *OAuth) tokenURL() string {
	if o.Provider == Google {
		return cmp.Or(o.TokenURL, "https://oauth2.googleapis.com/token")
	}
	return cmp.Or(o.TokenURL, "https://login.microsoftonline.com/"+cmp.Or(o.Tenant, "common")+"/oauth2/v2.0/token")
}

func (o *OAuth) scope() string {
	if o.Provider == Google {
		return cmp.Or(o.Scope, "https://mail.google.com/")
	}
	return cmp.Or(o.Scope, "https://outlook.office365.com/.default")
}

// check names fields from within the setting, as all of this file does.
func (o *OAuth) check() error {
	if o.Provider != Microsoft && o.Provider != Google {
		return problem.Field("provider", "must be %s", problem.Choices([]Provider{Microsoft, Google}))
	}
	return problem.Join(o.checkFlow(), o.checkEndpoint())
}

func (o *OAuth) checkFlow() error {
	switch {
	case o.ServiceAccount != "" && o.Provider != Google:
		return problem.Field("service_account", "goes only with the provider google; give client_id and client_secret")
	case o.ServiceAccount != "" && (o.ClientID != "" || o.ClientSecret != "" || o.RefreshToken != ""):
		return problem.Field("service_account", "takes the place of client_id, client_secret and refresh_token; give one or the other")
	case o.ServiceAccount != "":
		return nil
	case o.Provider == Google && o.RefreshToken == "":
		return problem.Field("refresh_token", "is required for Google, with client_id and client_secret; or else give service_account")
	case o.ClientID == "":
		return problem.Field("client_id", "is required; copy it from the app's registration")
	case o.ClientSecret == "" && (o.Provider == Google || o.RefreshToken == ""):
		return problem.Field("client_secret", "is required; give the value of one of the app's secrets")
	case o.RefreshToken != "" && o.Scope != "":
		return problem.Field("scope", "does nothing beside refresh_token, which has the scope that it was granted; remove it")
	}
	return nil
}

func (o *OAuth) checkEndpoint() error {
	switch {
	case o.Tenant != "" && (o.Provider != Microsoft || o.TokenURL != ""):
		return problem.Field("tenant", "goes only with the provider microsoft, and not beside token_url, which names it; remove it")
	case o.Tenant != "" && !tenantForm.MatchString(o.Tenant):
		return problem.Field("tenant", "must be the directory's id or its domain, such as example.onmicrosoft.com")
	case o.Provider == Microsoft && o.Tenant == "" && o.TokenURL == "" && o.RefreshToken == "":
		return problem.Field("tenant", "is required; copy the directory's id from the app's registration")
	}
	address, err := url.Parse(o.tokenURL())
	if err != nil || address.Hostname() == "" || address.User != nil || !isPrivate(address) {
		return problem.Field("token_url", "must be an https URL without a password, since credentials are sent to it")
	}
	if o.TLS != nil && address.Scheme == "http" {
		return problem.Field("tls", "is given, but token_url asks for no TLS; begin that with https://")
	}
	return outbound.CheckAddress("token_url", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "443")))
}

// isPrivate reports whether nobody on the network can read a request to the address.
func isPrivate(address *url.URL) bool {
	return address.Scheme == "https" || (address.Scheme == "http" && loopback(address.Hostname()))
}

// account reads service_account. Its error never quotes it.
func (o *OAuth) account() (account serviceAccount, err error) {
	if json.Unmarshal([]byte(o.ServiceAccount), &account) == nil && account.Email != "" {
		if block, _ := pem.Decode([]byte(account.Key)); block != nil {
			if _, err := x509.ParsePKCS8PrivateKey(block.Bytes); err == nil {
				return account, nil
			}
		}
	}
	return account, problem.Field("service_account",
		"must be the whole of the JSON key that Google gave; give its text or ${secret.NAME}, not a file's name")
}
