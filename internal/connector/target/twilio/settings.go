// Package twilio sends messages to people as text messages through Twilio.
package twilio

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

var accountSID = regexp.MustCompile(`^AC[0-9a-fA-F]{32}$`)

// Settings are those of a target of the type twilio.
type Settings struct {
	AccountSID          string        `json:"account_sid"`
	AuthToken           secret.Value  `json:"auth_token,omitzero" doc:"The account's own token. Give this, or an API key."`
	APIKeySID           string        `json:"api_key_sid,omitzero"`
	APIKeySecret        secret.Value  `json:"api_key_secret,omitzero"`
	From                string        `json:"from,omitzero" doc:"One of the account's numbers or sender ids. Give this, or messaging_service_sid."`
	MessagingServiceSID string        `json:"messaging_service_sid,omitzero"`
	ValidFor            wire.Duration `json:"valid_for,omitzero" doc:"How long a message may wait in Twilio's queue, up to 10h. The default is 1h."`
	BaseURL             secret.URL    `json:"base_url,omitzero" doc:"The default is https://api.twilio.com."`
	outbound.Network
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is false: the call has no idempotency key.
func (*Settings) Idempotent() bool { return false }

// Vendor implements target.Channel. The rate suits one ordinary number, the slowest kind of sender: a faster one
// would only move the backlog to Twilio's queue, where a reminder that is done can no longer be stopped.
func (*Settings) Vendor() target.Vendor {
	usable := func(to string) bool {
		return e164.MatchString(separators.Replace(to))
	}
	return target.Vendor{
		Rate: timeparse.Rate{Count: 1, Per: time.Second}, Concurrency: 10, Timeout: 30 * time.Second, Receipts: true,
		Needs: &target.Address{Kinds: []string{addressKind}, Usable: usable}, Splitter: limit.Splitter(),
	}
}

// Open implements target.Settings.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	endpoint, urlErr := outbound.NewService(s.BaseURL, "https://api.twilio.com", s.Network, known)
	authorization, loginErr := s.authorization()
	errs := []error{urlErr, loginErr}
	if !accountSID.MatchString(s.AccountSID) {
		errs = append(errs, problem.Field("account_sid", "must be AC and 32 hexadecimal digits; copy it from Twilio's console"))
	}
	if strings.TrimSpace(s.From+s.MessagingServiceSID) == "" {
		errs = append(errs, problem.Field("from", "is required; give one of the account's numbers, or else messaging_service_sid"))
	}
	validFor, err := timeparse.Duration(cmp.Or(s.ValidFor, "1h"))
	if err != nil || validFor < time.Second || validFor > 10*time.Hour {
		errs = append(errs, problem.Field("valid_for", "must be a duration from 1s to 10h, such as 30m"))
	}
	if err := problem.Join(errs...); err != nil {
		return nil, err
	}
	known.Add(authorization)
	return &sender{
		endpoint: endpoint, path: "/2010-04-01/Accounts/" + s.AccountSID + "/Messages.json", authorization: authorization,
		from: s.From, service: s.MessagingServiceSID, validFor: validFor,
	}, nil
}

func (s *Settings) authorization() (string, error) {
	switch hasKey := s.APIKeySID != "" || s.APIKeySecret != ""; {
	case hasKey && s.AuthToken != "":
		return "", problem.Field("auth_token", "is given beside an API key; remove one of them")
	case !hasKey && s.AuthToken == "":
		return "", problem.Field("auth_token", "is required; give it, or else api_key_sid and api_key_secret")
	case hasKey && s.APIKeySID == "":
		return "", problem.Field("api_key_sid", "is required with api_key_secret")
	case hasKey && s.APIKeySecret == "":
		return "", problem.Field("api_key_secret", "is required with api_key_sid")
	}
	login := cmp.Or(s.APIKeySID, s.AccountSID) + ":" + string(cmp.Or(s.APIKeySecret, s.AuthToken))
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login)), nil
}
