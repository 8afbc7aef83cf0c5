package email

import (
	"slices"
	"strings"

	"github.com/wneessen/go-mail/smtp"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// errToken says that the server did not take an access token.
var errToken = i18n.Errorf("could not log in with the access token")

// logIn uses the token if there is one, and else any password.
func (s server) logIn(client *smtp.Client, token string) error {
	if s.username == "" {
		return nil
	}
	inClear := s.mode == None // checkLogin has allowed this for loopback alone
	_, offer := client.Extension("AUTH")
	var auth smtp.Auth
	switch mechanisms := strings.Fields(strings.ToUpper(offer)); {
	case token != "" && !slices.Contains(mechanisms, "XOAUTH2"):
		return i18n.Errorf("the server does not offer XOAUTH2; check host, port and tls, or give password in place of oauth")
	case token != "":
		if err := client.Auth(smtp.XOAuth2Auth(s.username, token)); err != nil {
			return i18n.Errorf("%w (%s): %w", errToken, s.tokenRemedy, err)
		}
		return nil
	case slices.Contains(mechanisms, "PLAIN"):
		auth = smtp.PlainAuth("", s.username, s.password, s.host, inClear)
	case slices.Contains(mechanisms, "LOGIN"):
		auth = smtp.LoginAuth(s.username, s.password, s.host, inClear)
	case slices.Contains(mechanisms, "XOAUTH2"):
		return i18n.Errorf("the server takes tokens, and no passwords; give oauth in place of password")
	default:
		return i18n.Errorf("the server offers neither PLAIN nor LOGIN; check port and tls, or remove username and password")
	}
	if err := client.Auth(auth); err != nil {
		return i18n.Errorf("could not log in (check username and password): %w", err)
	}
	return nil
}
