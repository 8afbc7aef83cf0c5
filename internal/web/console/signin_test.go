package console_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/wire"
)

const password = " four plain words "

func (s *site) addUser(name string, role wire.Role) {
	must(s.api.CreateUser(s.t.Context(), wire.NewUser{Name: name, Role: role, Password: password}))
}

func (s *site) signedIn(name string) *visitor {
	s.t.Helper()
	v := s.stranger()
	v.post("/sign-in", "name", name, "password", password).is(200).at("/")
	return v
}

// at wants the place where the visitor has ended up.
func (p page) at(place string) page {
	p.t.Helper()
	if p.place != place {
		p.t.Errorf("it led to %s, want %s", p.place, place)
	}
	return p
}

func (s *site) signInLink() string {
	return must(url.Parse(must(s.api.CreateSignInLink(s.t.Context())).URL)).Path
}

func TestFromALinkToAUserOfOnesOwn(t *testing.T) {
	s := start(t)
	v, link := s.stranger(), s.signInLink()
	v.get("/").is(200, "duly user link").at("/sign-in").lacks("single sign-on", "demo")
	v.send(must(http.NewRequest(http.MethodHead, s.url+link, nil)))
	v.get(link).is(200, "Make your own user").at("/account")
	s.stranger().get(link).is(200, "That link has been used").at("/sign-in")

	v.post("/account", "name", "Lin", "password", password, "again", "something else").
		is(422, `value="Lin"`, `name="again" required aria-invalid`).lacks(password, "something else")
	v.post("/account", "name", "Lin", "password", password, "again", password).is(200, "lin · admin").at("/")

	phone := s.signedIn("lin")
	change := []string{"current", "not my password", "password", "a newer password", "again", "a newer password"}
	v.post("/account", change...).is(422, `name="current" required aria-invalid`)
	change[1] = password
	v.post("/account", change...).is(200, "Your password is changed").at("/account")
	phone.get("/").at("/sign-in")

	for _, cookie := range v.http.Jar.Cookies(must(url.Parse(s.url))) {
		phone.with(cookie.Name, cookie.Value)
	}
	phone.get("/").at("/")
	v.post("/sign-out").is(200, "You are signed out.").at("/sign-in")
	phone.get("/").at("/sign-in")
}

func TestSigningInKeepsThePlaceAskedFor(t *testing.T) {
	s := start(t)
	s.addUser("lin", wire.Viewer)
	proxy := httptest.NewServer(http.StripPrefix("/duly", httputil.NewSingleHostReverseProxy(must(url.Parse(s.url)))))
	t.Cleanup(proxy.Close)
	v := (&site{t, proxy.URL + "/duly", s.api}).stranger()
	form := v.get("/attention?state=dead").is(200).linkTo(`sign-in\?`)
	for _, name := range []string{"lin", `<b>"nobody`} {
		refused := v.post(form, "name", name, "password", "not the password").
			is(422, "The name or the password is wrong.", name).lacks("not the password")
		if form = refused.linkTo(`sign-in\?`); strings.Contains(refused.body, "<b>") {
			t.Error("the name became markup")
		}
	}
	v.post(form, "name", " Lin ", "password", password).is(200).at("/duly/attention?state=dead")
	for _, next := range []string{"https://example.invalid/", "//example.invalid", `\\example.invalid`, "\t//example.invalid"} {
		v.get("/sign-in?next=" + url.QueryEscape(next)).at("/duly/")
	}
	v.get(s.signInLink()).at("/duly/account")
}

func TestCookiesAreGuarded(t *testing.T) {
	s := start(t, func(c *server.Config) { c.PublicURL = "https://duly.example.invalid" })
	s.addUser("lin", wire.Viewer)
	v := s.stranger()
	v.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	lines := v.post("/sign-in", "name", "lin", "password", password).is(303).header.Values("Set-Cookie")
	for _, line := range lines {
		if cookie := must(http.ParseSetCookie(line)); !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
			t.Error(line)
		}
	}
	if len(lines) != 2 {
		t.Errorf("the cookies are %q", lines)
	}
	elsewhere := must(http.NewRequest(http.MethodPost, s.url+"/sign-in", nil))
	elsewhere.Header.Set("Sec-Fetch-Site", "cross-site")
	v.send(elsewhere).is(403)
}

func TestGuessesAreCountedByTheAddressThatAProxyGives(t *testing.T) {
	for proxy, another := range map[string]int{"127.0.0.1": 422, "10.0.0.0/8": 429} {
		t.Run(proxy, func(t *testing.T) {
			s := start(t, func(c *server.Config) { c.TrustedProxies = []string{proxy} })
			s.addUser("lin", wire.Viewer)
			known := s.signedIn("lin")
			guess := func(forwardedFor string) page {
				request := must(http.NewRequest(http.MethodPost, s.url+"/sign-in", strings.NewReader("name=lin&password=guess")))
				request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {forwardedFor}}
				return s.stranger().send(request)
			}
			for range 5 {
				guess("192.0.2.1").is(422)
			}
			guess("192.0.2.2, 192.0.2.1:4000").is(429, "too many wrong passwords", `value="lin"`)
			guess("192.0.2.2").is(another)
			known.post("/sign-out")
			known.post("/sign-in", "name", "lin", "password", password).at("/")
		})
	}
}

func TestTheDemosLinkWorksInEveryBrowser(t *testing.T) {
	s := start(t, func(c *server.Config) { c.DemoCode, c.Program = "the-demo", "./bin/duly" })
	s.stranger().get("/sign-in/link/another").is(200, "This is the demo", "./bin/duly user link --url "+s.url)
	for range 2 {
		s.stranger().get("/sign-in/link/the-demo").is(200, "admin · admin").at("/")
	}
}

func TestAnAdminManagesUsers(t *testing.T) {
	s := start(t)
	v := s.as(wire.Admin)
	v.get("/access").is(200, "No users yet", "duly user add")
	v.post("/access", "name", "o'neil <b>", "role", "editor", "password", password).
		is(422, `name="name" required aria-invalid`, "o'neil <b>", `value="editor" selected`).lacks(password)
	v.post("/access", "name", "o'neil", "role", "editor", "password", "short").is(422, `name="password" required aria-invalid`)
	user := v.post("/access", "name", "O'Neil", "role", "editor", "password", password).
		is(200, "o'neil can now sign in.").linkTo("access/users/")
	v.get(user).is(200, `value="editor" selected`, "added by admin")

	theirs := s.signedIn("o'neil")
	theirs.get("/access").is(403, "you have the role editor")
	for _, place := range []string{"/access", user, user + "/delete", "/access/tokens", "/access/tokens/admin/revoke"} {
		theirs.post(place, "name", "mine", "role", "admin", "password", password).is(403)
	}
	v.post(user, "role", "admin").is(200, "Saved.")
	theirs.post(user, "role", "viewer").is(409, "the last admin")
	successor := v.post("/access", "name", "ada", "role", "admin", "password", password).is(200).linkTo("access/users/ada")
	theirs.post(user, "role", "viewer").is(200, "o'neil · viewer").at("/")
	v.post(successor+"/delete").is(200, "The user is deleted.")
	v.post(user, "password", "").is(422, `name="password" required aria-invalid`)
	v.post(user, "password", "a newer password").is(200, "signed out everywhere")
	theirs.get("/").at("/sign-in")
	theirs.post("/sign-in", "name", "o'neil", "password", "a newer password").at("/")
	v.post(user+"/delete").is(200, "The user is deleted.", "No users yet")
	theirs.get("/").at("/sign-in")
	v.get(user).is(404)
}

func TestATokenIsShownOnceAndRevoked(t *testing.T) {
	s := start(t)
	must(s.api.CreateNamespace(t.Context(), wire.NewNamespace{Name: "shop"}))
	v := s.stranger().with("duly_session", adminToken)
	form := v.get("/access/tokens?namespace=shop").is(200, "No tokens yet", "duly --namespace shop token create").linkTo("access/tokens")
	v.post(form, "name", " ", "role", "viewer").is(422, `name="name" required aria-invalid`, `value="viewer" selected`)
	made := v.post(form, "name", "<b>till", "role", "viewer").is(200, "not shown again")
	if strings.Contains(made.body, "<b>") {
		t.Error("the name became markup")
	}
	token := regexp.MustCompile(`duly_[a-z0-9]{26}`).FindString(made.body)
	till := client.New(s.url, token, client.WithNamespace("shop"))
	must(till.Tasks(t.Context(), wire.Filter{}, wire.Page{}))
	v.post(v.get(form).is(200, "<b>till").lacks(token).linkTo("access/tokens/")).is(200, "The token is revoked.", "No tokens yet")
	if _, err := till.Tasks(t.Context(), wire.Filter{}, wire.Page{}); err == nil {
		t.Error("the token still works")
	}
}
