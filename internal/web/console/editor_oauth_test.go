package console_test

import (
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAnAdminMovesMailFromNoLoginToOAuth(t *testing.T) {
	s := start(t)
	admin := s.as(wire.Admin)
	admin.editor("/new/targets?type=email").fill("name", "outlook", "host", "smtp.office365.com", "from", "duly@example.com").save()
	s.holds(wire.KindTarget, "outlook", 1, `{"type":"email","host":"smtp.office365.com","from":"duly@example.com"}`)
	admin.editor("/targets/outlook/edit").
		fill("oauth.provider", "microsoft", "oauth.client_id", "app", "oauth.client_secret", "app-secret").
		press("save", 422).marks("oauth.tenant").fill("oauth.tenant", "example.com", "oauth.client_secret", "app-secret").save()
	s.holds(wire.KindTarget, "outlook", 2, `{"type":"email","host":"smtp.office365.com","from":"duly@example.com",`+
		`"oauth":{"provider":"microsoft","tenant":"example.com","client_id":"app","client_secret":"********"}}`)
}
