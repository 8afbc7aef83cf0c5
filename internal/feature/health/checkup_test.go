package health

import (
	"slices"
	"testing"

	"github.com/duly-scheduler/duly/internal/feature/alert"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestLinksThatOnlyThisHostCanOpenAreFound(t *testing.T) {
	for address, local := range map[string]bool{
		"http://127.0.0.1:7700": true, "http://[::1]:7700": true, "http://0.0.0.0:7700": true, "http://[::]:7700": true,
		"http://LocalHost": true, "https://duly.localhost": true,
		"https://duly.example.com": false, "http://192.0.2.1:7700": false, "http://notlocalhost": false,
	} {
		e := examination{Monitor: Monitor{Alerts: alert.NewService(alert.Config{PublicURL: address})}}
		if found, err := e.linksLocal(); err != nil || (found != nil) != local {
			t.Errorf("%s gave %q, %v", address, found, err)
		}
	}
}

func TestTwoInboxesAreOneRoute(t *testing.T) {
	e := examination{routings: []alert.Routing{
		{Name: "none"}, {Name: "one", Types: []string{"http"}},
		{Name: "inboxes", Types: []string{"inbox", "inbox"}}, {Name: "two", Types: []string{"inbox", "http"}},
	}}
	if found, err := e.alertsWithOneRoute(); err != nil || !slices.Equal(found, []string{"one", "inboxes"}) {
		t.Errorf("it found %q, %v", found, err)
	}
}

func TestACheckIsWordedForItsReader(t *testing.T) {
	alerts := alert.NewService(alert.Config{PublicURL: "http://localhost"})
	e := examination{Monitor: Monitor{Alerts: alerts}, language: i18n.Chinese}
	links := slices.IndexFunc(checks, func(c check) bool { return c.name == "links" })
	result, err := e.run(checks[links])
	shortfalls := []string{"链接以 http://localhost 开头，只有本机能打开"}
	if err != nil || result.Title != "消息中的链接能打开本服务" || !slices.Equal(result.Shortfalls, shortfalls) {
		t.Errorf("it gave %+v, %v", result, err)
	}
}
