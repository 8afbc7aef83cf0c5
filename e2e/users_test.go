package e2e

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

// newBrowser keeps cookies, which every port of loopback shares.
func newBrowser(t *testing.T) *http.Client {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}
}

// browse gets a page, or posts a form to it, and returns where that leads.
func browse(t *testing.T, browser *http.Client, address string, form url.Values) string {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := browser.Do(request)
	must(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	return string(body)
}

func TestFromTheFirstLinkToAUserInABackup(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const logged, password = `"link":"([^"]+)"`, "four plain words here"
		n := s.start()
		stale := n.prints(logged)
		n.stop()
		n.restart()
		browser, form := newBrowser(t), url.Values{"name": {"lin"}, "password": {password}, "again": {password}}
		contains(t, browse(t, browser, n.prints(logged), nil), "Make your own user")
		contains(t, browse(t, browser, n.url+"/account", form), "lin · admin")
		contains(t, browse(t, newBrowser(t), stale, nil), "That link has been used")
		n.duly("user", "role", "lin", "editor")
		contains(t, n.duly("user", "list"), "lin", "editor", "password")
		contains(t, n.command("user", "add", "wu", "--role", "viewer").exits(1), "standard input")
		lacks(t, n.output()+n.get("/v1/users").body+n.get("/v1/audit").body, password, "argon2")
		file := filepath.Join(s.home, "duly.backup")
		n.duly("backup", file)

		storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
			other := newSite(t, kind)
			other.run("duly", "restore", file, "--db", other.db).exits(0)
			restored := other.start()
			lacks(t, restored.output(), "/sign-in/link/")
			contains(t, browse(t, browser, restored.url, nil), "lin · editor")
			contains(t, browse(t, newBrowser(t), restored.url+"/sign-in", form), "lin · editor")
			restored.duly("user", "delete", "lin")
			contains(t, browse(t, browser, restored.url, nil), "Sign in to Duly")
			contains(t, browse(t, newBrowser(t), strings.TrimSpace(restored.duly("user", "link")), nil), "Make your own user")
		})
	})
}
