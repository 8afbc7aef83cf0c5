package e2e

import (
	_ "embed" // for the inspection
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/internal/web/browsertest"
	"github.com/duly-scheduler/duly/wire"
)

// showroom is a running demo.
type showroom struct {
	caller
	url, link string
}

func startDemo(t *testing.T) showroom {
	s := newSite(t, storetest.SQLite)
	s.env = nil
	demo := s.run("duly", "demo", "--listen", "127.0.0.1:0")
	address := demo.prints(`DULY_URL=(\S+) `)
	demo.prints(`booking-4`)
	r := showroom{
		newCaller(t, address, &http.Transport{}).as(demo.prints(`DULY_TOKEN=(\S+)\n`)), address, demo.prints(`(\S+/sign-in/link/\S+)`),
	}
	eventually(t, "the coupon's miss to be noticed", func() bool {
		return slices.ContainsFunc(decode[wire.Status](r.get("/v1/status")).Alerts, func(f wire.Firing) bool {
			return f.Subject.Name == "sms"
		})
	})
	return r
}

// tab is someone at the console, who finds things by the words on the screen.
type tab struct {
	*browsertest.Browser
	t   *testing.T
	url string
}

func openTab(t *testing.T, url string) tab { return tab{browsertest.Start(t), t, url} }

func (b tab) open(place string) {
	b.t.Helper()
	b.Do(chromedp.Navigate(b.url + place))
}

func (b tab) holds(format string, args ...any) bool {
	b.t.Helper()
	return browsertest.Get(b.Browser, chromedp.Evaluate[bool]("Boolean("+fmt.Sprintf(format, args...)+")"))
}

func (b tab) text() string {
	return browsertest.Get(b.Browser, chromedp.Evaluate[string](`document.body.innerText`))
}

// sees waits, without reloading, for the page to show some words.
func (b tab) sees(words ...string) {
	b.t.Helper()
	defer func() {
		if b.t.Failed() {
			b.t.Log(b.text())
		}
	}()
	for _, want := range words {
		eventually(b.t, fmt.Sprintf("the page to show %q", want), func() bool { return strings.Contains(b.text(), want) })
	}
}

// focus moves to the first visible element of a selector whose text or label has some words. Any question that follows is answered yes.
func (b tab) focus(selector, words string) {
	b.t.Helper()
	if !b.holds(`(() => {
		window.confirm = () => true;
		const named = (e) => [e.ariaLabel, e.matches("a, button") && e.innerText,
		...[...(e.labels ?? [])].map((l) => l.innerText)].join(" ").includes(%q);
		const found = [...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && named(e));
		found?.focus();
		found?.select?.();
		return found && document.activeElement === found;
	})()`, words, selector) {
		b.t.Fatalf("no %s is called %q, and takes the keyboard, in:\n%s", selector, words, b.text())
	}
}

// press follows a link or sends a form, by the keyboard.
func (b tab) press(words string) { b.t.Helper(); b.pressIn("main", words) }

func (b tab) goTo(section string) { b.t.Helper(); b.pressIn(".menu", section) }

func (b tab) pressIn(part, words string) {
	b.t.Helper()
	b.focus(part+" :is(a, button)", words)
	b.Follow(chromedp.KeyEvent("\r"))
}

// fill types over a field's value.
func (b tab) fill(label, value string) {
	b.t.Helper()
	b.focus("main :is(input, textarea)", label)
	b.Do(chromedp.KeyEvent(value))
}

const consolePassword = "a few unrelated words"

// signInAs makes a user who is named after a role, and signs in as them.
func (b tab) signInAs(admin caller, role wire.Role) {
	b.t.Helper()
	admin.call(http.StatusCreated, "POST /v1/users", fmt.Sprintf(`{"name": %[1]q, "role": %[1]q, "password": %q}`, role, consolePassword))
	b.open("/account")
	if b.holds(`document.querySelector(".popover")`) {
		b.holds(`document.querySelector(".popover").open = true`)
		b.pressIn(".popover", "Sign out")
	}
	b.open("/")
	b.fill("User name", string(role))
	b.fill("Password", consolePassword)
	b.press("Sign in")
}

//go:embed inspect_page.js
var inspection string

// sighting is what the inspection found on one page.
type sighting struct {
	Place  string
	Faults []string
	Links  []string
	// English are the texts outside code that have Latin words.
	English []string
	Posts   []post
	Text    string
}

// post is what a button would send.
type post struct{ Place, Form string }

// tour follows every link from some places, to at most so many pages of each shape.
func (b tab) tour(ofEachShape int, places ...string) (seen []sighting) {
	b.t.Helper()
	known, shapes := map[string]bool{}, map[string]int{}
	for ; len(places) > 0; places = places[1:] {
		place := places[0]
		if known[place] || shapes[shapeOf(place)] == ofEachShape {
			continue
		}
		known[place] = true
		shapes[shapeOf(place)]++
		b.open(place)
		page := browsertest.Get(b.Browser, chromedp.Evaluate[sighting](inspection))
		for _, fault := range page.Faults {
			b.t.Errorf("%s: %s", place, fault)
		}
		page.Place = place
		seen, places = append(seen, page), append(places, page.Links...)
	}
	return seen
}

// shapeOf leaves out of a place what is not the choice of a page: a definition's name, and the query.
func shapeOf(place string) string {
	address, _ := url.Parse(place) // a browser wrote it
	parts := strings.Split(address.EscapedPath(), "/")
	if len(parts) > 2 && (parts[1] == "runbooks" || slices.ContainsFunc(wire.Kinds(), func(k wire.Kind) bool {
		return k.Collection() == parts[1]
	})) {
		parts[2] = "NAME"
	}
	return strings.Join(parts, "/")
}
