package auth

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/argon2"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const right, wrong = "four plain words here", "not the password"

var (
	boss = audit.Actor{Namespace: wire.DefaultNamespace, Name: "boss", As: asToken(wire.ConfiguredToken)}
	home = netip.MustParseAddr("192.0.2.200")
)

// world is two services on one store, as two nodes are. Their hashes are cheap.
type world struct {
	*Service
	other *Service
	t     *testing.T
	ctx   context.Context
	clock storetest.Clock
}

func inEachWorld(t *testing.T, test func(*world)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		w := &world{t: t, ctx: t.Context()}
		db := storetest.Open(t, kind(t), &w.clock)
		w.Service, w.other = New(db, "configured"), New(db, "configured")
		w.cost, w.other.cost = cost{8, 1}, cost{16, 1}
		must(w.Install(w.ctx, nil))
		test(w)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func second[T any](_ T, err error) error { return err }

func (w *world) add(name string, role wire.Role) {
	must(w.CreateUser(w.ctx, boss, wire.NewUser{Name: name, Role: role, Password: right}))
}

func (w *world) enter(name string) Session {
	return must(w.SignIn(w.ctx, Attempt{Name: name, Password: right, From: home}))
}

func (w *world) guest(maker audit.Actor) Session {
	return must(w.UseLink(w.ctx, path.Base(must(w.CreateLink(w.ctx, maker)).URL), home))
}

// is asks the other node who holds a session. No role means that it has ended.
func (w *world) is(session Session, role wire.Role) {
	w.t.Helper()
	if who, err := w.other.Identify(w.ctx, session.Secret); who.Role != role || (role == "") != (status(err) == http.StatusUnauthorized) {
		w.t.Errorf("the session is of %+v, %v; want the role %q", who, err, role)
	}
}

func (w *world) fails(err, want error) {
	w.t.Helper()
	if !errors.Is(err, want) {
		w.t.Errorf("got %v, want %v", err, want)
	}
}

func status(err error) int {
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		return p.Status
	}
	return 0
}

func TestAHashIsSaltedArgon2id(t *testing.T) {
	s := &Service{cost: usualCost, hashSlots: New(storetest.Open(t, storetest.SQLite(t), nil), "").hashSlots}
	stored := must(s.hashPassword(t.Context(), right))
	rest, found := strings.CutPrefix(stored, "$argon2id$v=19$m=19456,t=2,p=1$")
	salt, key, _ := strings.Cut(rest, "$")
	want := argon2.IDKey([]byte(right), must(base64.RawStdEncoding.DecodeString(salt)), 2, 19456, 1, 32)
	if !found || key != base64.RawStdEncoding.EncodeToString(want) {
		t.Errorf("the hash is %s", stored)
	}
	s.cost = cost{8, 1}
	stored = must(s.hashPassword(t.Context(), right))
	if stored == must(s.hashPassword(t.Context(), right)) {
		t.Error("two hashes have one salt")
	}
	if !s.matches(stored, "ｆour plain words here") || s.matches(stored, right+" ") || s.matches("", "") {
		t.Error("it must match the same password in full-width letters, and no other")
	}
}

func TestOnlyAFewHashesRunAtOnce(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("lin", wire.Viewer)
		var turns []func()
		for range hashesAtOnce {
			turns = append(turns, must(w.acquireHashSlot(w.ctx)))
		}
		if w.hashSlots.TryAcquire(1) {
			w.t.Fatal("there is room for another")
		}
		impatient, cancel := context.WithCancel(w.ctx)
		cancel()
		w.fails(second(w.SignIn(impatient, Attempt{Name: "lin", Password: right})), ErrBusy)
		turns[0]()
		w.is(w.enter("lin"), wire.Viewer)
	})
}

func TestABadUserIsRefusedByItsField(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("林", wire.Viewer)
		w.add("lin", wire.Viewer)
		must(w.CreateUser(w.ctx, boss, wire.NewUser{Name: "ada@example.com", Role: wire.Viewer, SSO: true}))
		for request, field := range map[wire.NewUser]string{
			{Name: "LIN", Role: wire.Viewer, Password: right}:                       "name",
			{Name: "..", Role: wire.Viewer, Password: right}:                        "name",
			{Name: "a\x00", Role: wire.Viewer, Password: right}:                     "name",
			{Name: strings.Repeat("a", 101), Role: wire.Viewer, Password: right}:    "name",
			{Name: "wu", Role: wire.Viewer, SSO: true}:                              "name",
			{Name: "wu", Password: right}:                                           "role",
			{Name: "wu", Role: wire.Viewer}:                                         "password",
			{Name: "wu", Role: wire.Viewer, Password: "九个字的密码还不够"}:                  "password",
			{Name: "wu", Role: wire.Viewer, Password: strings.Repeat("a", 201)}:     "password",
			{Name: "wu@example.com", Role: wire.Viewer, Password: right, SSO: true}: "password",
		} {
			p, _ := errors.AsType[*wire.Problem](second(w.CreateUser(w.ctx, boss, request)))
			if p == nil || len(p.Errors) != 1 || p.Errors[0].Field != field {
				w.t.Errorf("%+v: %v", request, p)
			}
		}
		for _, edit := range []wire.UserEdit{{}, {Role: "king"}, {Password: "short"}, {Role: wire.Admin, Password: right}} {
			if err := second(w.EditUser(w.ctx, boss, "ada@example.com", edit)); status(err) != http.StatusUnprocessableEntity {
				w.t.Errorf("%+v: %v", edit, err)
			}
		}
		for _, name := range []string{"ada@example.com", "nobody", "", "a\x00\xff"} {
			w.fails(second(w.SignIn(w.ctx, Attempt{Name: name, From: home})), ErrWrongPassword)
		}
		first := must(w.Users(w.ctx, wire.DefaultNamespace, wire.Page{Limit: 2}))
		rest := must(w.Users(w.ctx, wire.DefaultNamespace, wire.Page{Cursor: first.Next}))
		if first.Items[0].Role != wire.Viewer || len(rest.Items) != 1 || rest.Items[0].Name != "林" {
			w.t.Errorf("the users are %+v and %+v", first, rest)
		}
	})
}

func TestASessionFollowsItsUser(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("Lin", wire.Operator)
		w.add("wu", wire.Viewer)
		desk, phone, bystander := w.enter("lin"), w.enter("LIN"), w.enter("wu")
		w.is(desk, wire.Operator)
		must(w.EditUser(w.ctx, boss, "lin", wire.UserEdit{Role: wire.Viewer}))
		w.is(desk, wire.Viewer)
		w.fails(w.SignOut(w.ctx, desk.Secret), nil)
		w.is(desk, "")
		w.is(phone, wire.Viewer)

		w.fails(second(w.ChangePassword(w.ctx, Attempt{Name: "lin", Password: wrong, From: home}, "another password")), ErrWrongPassword)
		desk = must(w.ChangePassword(w.ctx, Attempt{Name: "lin", Password: right, From: home}, "another password"))
		w.is(phone, "")
		w.is(desk, wire.Viewer)
		must(w.EditUser(w.ctx, boss, "lin", wire.UserEdit{Password: right}))
		w.is(desk, "")
		desk = w.enter("lin")
		w.is(desk, wire.Viewer)
		w.fails(w.DeleteUser(w.ctx, boss, "lin"), nil)
		w.add("lin", wire.Admin)
		w.is(desk, "")

		w.clock.Step(passwordSessionLasts - time.Millisecond)
		w.is(bystander, wire.Viewer)
		w.clock.Step(time.Millisecond)
		w.is(bystander, "")

		var log []string
		entries := must(audit.List(w.ctx, w.db, wire.DefaultNamespace, wire.AuditQuery{Name: "lin"}, wire.Page{})).Items
		for _, e := range slices.Backward(entries) {
			log = append(log, e.Actor+" "+e.Action)
		}
		const want = "boss create, lin sign in, lin sign in, boss update, lin sign out, a stranger fail to sign in, " +
			"lin update, lin sign in, boss update, lin sign in, boss delete, boss create"
		if got := strings.Join(log, ", "); got != want {
			w.t.Errorf("the audit log has %s", got)
		}
	})
}

func TestUsersKeepToTheirNamespace(t *testing.T) {
	inEachWorld(t, func(w *world) {
		_, _, err := w.CreateNamespace(w.ctx, boss, wire.NewNamespace{Name: "shop"})
		w.fails(err, nil)
		lead := audit.Actor{Namespace: "shop", Name: "lead"}
		w.add("lin", wire.Admin)
		must(w.CreateUser(w.ctx, lead, wire.NewUser{Name: "wu", Role: wire.Admin, Password: right}))
		for _, err := range []error{
			second(w.User(w.ctx, "shop", "lin")),
			second(w.EditUser(w.ctx, lead, "lin", wire.UserEdit{Password: wrong})),
			w.DeleteUser(w.ctx, lead, "lin"),
		} {
			if status(err) != http.StatusNotFound {
				w.t.Error(err)
			}
		}
		must(w.Authorize(w.ctx, w.enter("lin").Secret, "shop", wire.RightAdminister))
		for _, session := range []Session{w.enter("wu"), w.guest(lead)} {
			must(w.Authorize(w.ctx, session.Secret, "shop", wire.RightAdminister))
			err := second(w.Authorize(w.ctx, session.Secret, wire.DefaultNamespace, wire.RightRead))
			if status(err) != http.StatusForbidden {
				w.t.Error(err)
			}
		}
		if users := must(w.Users(w.ctx, "shop", wire.Page{})).Items; len(users) != 1 {
			w.t.Error(users)
		}
	})
}

func TestALinkWorksOnceAndNotForLong(t *testing.T) {
	inEachWorld(t, func(w *world) {
		first := func() string { return path.Base(must(w.FirstLink(w.ctx)).URL) }
		code, late := first(), first()
		w.is(Session{Secret: code}, "")
		var guests atomic.Int32
		var browsers sync.WaitGroup
		for _, node := range []*Service{w.Service, w.other, w.Service, w.other} {
			browsers.Go(func() {
				if session, err := node.UseLink(w.ctx, code, home); !errors.Is(err, ErrSpentLink) {
					guests.Add(1)
					w.is(session, wire.Admin)
					w.fails(second(w.UseLink(w.ctx, session.Secret, home)), ErrSpentLink)
				}
			})
		}
		if browsers.Wait(); guests.Load() != 1 {
			w.t.Errorf("it let in %d", guests.Load())
		}
		w.clock.Step(LinkLasts)
		w.fails(second(w.UseLink(w.ctx, late, home)), ErrSpentLink)
		w.fails(second(w.UseLink(w.ctx, "", home)), ErrSpentLink)

		unused := first()
		w.add("lin", wire.Admin)
		w.fails(second(w.UseLink(w.ctx, unused, home)), ErrSpentLink)
		if link := must(w.FirstLink(w.ctx)); link.URL != "" {
			w.t.Error("a store with a user gave", link)
		}
	})
}

func TestAGuestGoesWithWhoeverMadeTheLink(t *testing.T) {
	inEachWorld(t, func(w *world) {
		makers := map[string]audit.Actor{
			"deploy": w.adminToken(boss, "deploy"), "lin": w.adminUser(boss, "lin"), "wu": w.adminUser(boss, "wu"),
		}
		bystander := w.guest(boss)
		for name, end := range map[string]func() error{
			"deploy": func() error { return w.RevokeToken(w.ctx, boss, "deploy") },
			"lin":    func() error { return w.DeleteUser(w.ctx, boss, "lin") },
			"wu":     func() error { return second(w.EditUser(w.ctx, boss, "wu", wire.UserEdit{Role: wire.Viewer})) },
		} {
			maker := audit.Actor{Namespace: "elsewhere", Name: name, As: makers[name].As}
			guest, link := w.guest(maker), must(w.CreateLink(w.ctx, maker))
			w.is(guest, wire.Admin)
			w.fails(end(), nil)
			w.is(guest, "")
			w.fails(second(w.UseLink(w.ctx, path.Base(link.URL), home)), ErrSpentLink)
		}
		w.is(bystander, wire.Admin)
		w.clock.Step(briefSessionLasts)
		w.is(bystander, "")
	})
}

// guess makes wrong attempts at once, on both nodes, and returns how many were looked at.
func (w *world) guess(times int, attempt func(i int) Attempt) int {
	var taken atomic.Int32
	var all sync.WaitGroup
	for i := range times {
		all.Go(func() {
			if _, err := []*Service{w.Service, w.other}[i%2].SignIn(w.ctx, attempt(i)); errors.Is(err, ErrWrongPassword) {
				taken.Add(1)
			} else {
				w.fails(err, Throttled{guessWindow})
			}
		})
	}
	all.Wait()
	return int(taken.Load())
}

func TestGuessesAreLimitedAcrossNodes(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("lin", wire.Viewer)
		for _, c := range []struct {
			what    string
			limit   int
			attempt func(i int) Attempt
		}{
			{"one name from one address", 5, func(i int) Attempt { return Attempt{Name: []string{"lin", "LIN"}[i%2], From: home} }},
			{"a name that nobody has", 5, func(int) Attempt { return Attempt{Name: "nobody", From: home} }},
			{"marks that were never given", 5, func(i int) Attempt {
				return Attempt{Name: "nobody", From: home, Mark: user{}.mark(fmt.Sprint(i))}
			}},
			{"one name from many addresses", 20, func(i int) Attempt {
				return Attempt{Name: "lin", From: netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})}
			}},
			{"many names from one IPv6 network", 30, func(i int) Attempt {
				return Attempt{Name: fmt.Sprint("u", i), From: netip.MustParseAddr(fmt.Sprint("2001:db8::", i))}
			}},
		} {
			if taken := w.guess(c.limit+3, c.attempt); taken != c.limit {
				w.t.Errorf("%s: %d guesses were taken, want %d", c.what, taken, c.limit)
			}
			w.clock.Step(guessWindow)
		}
		w.enter("lin")
		w.fails(w.db.Read(w.ctx, func(tx *store.Tx) error {
			if rows := must(store.Column[int64](tx, `SELECT made FROM guesses`)); !slices.Equal(rows, []int64{0, 0, 0}) {
				w.t.Errorf("old guesses are kept, or a right one counts: %v", rows)
			}
			return nil
		}), nil)
	})
}

func TestStrangersCannotKeepAUserOutForLong(t *testing.T) {
	inEachWorld(t, func(w *world) {
		w.add("lin", wire.Viewer)
		w.add("wu", wire.Viewer)
		from := func(i int) Attempt { return Attempt{Name: "lin", From: netip.AddrFrom4([4]byte{192, 0, 2, byte(i)})} }
		w.guess(guessesPerName, func(int) Attempt { return from(0) })
		known := Attempt{Name: "lin", Password: right, From: home, Mark: w.enter("lin").Mark}

		w.guess(guessesPerName, from)
		must(w.SignIn(w.ctx, known))
		if taken := w.guess(7, func(int) Attempt { return Attempt{Name: "lin", Mark: known.Mark} }); taken != guessesPerBrowser {
			w.t.Errorf("a marked browser had %d guesses", taken)
		}
		w.clock.Step(guessWindow - time.Minute)
		known.Mark = w.enter("wu").Mark
		w.fails(second(w.SignIn(w.ctx, known)), Throttled{time.Minute})
		w.clock.Step(time.Minute)
		must(w.SignIn(w.ctx, known))
	})
}
