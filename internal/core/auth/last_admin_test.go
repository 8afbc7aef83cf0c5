package auth

import (
	"net/http"
	"slices"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/wire"
)

// in returns the holder of a token or a session, at work in a namespace.
func (w *world) in(namespace, secret string) audit.Actor {
	who := must(w.Identify(w.ctx, secret))
	return audit.Actor{Namespace: namespace, Name: who.Name, As: who.As}
}

func (w *world) shopOwner() audit.Actor {
	_, _, err := w.CreateNamespace(w.ctx, boss, wire.NewNamespace{Name: "shop"})
	w.fails(err, nil)
	return w.in("shop", "configured")
}

func (w *world) adminUser(maker audit.Actor, name string) audit.Actor {
	must(w.CreateUser(w.ctx, maker, wire.NewUser{Name: name, Role: wire.Admin, Password: right}))
	return w.in(maker.Namespace, w.enter(name).Secret)
}

func (w *world) adminToken(maker audit.Actor, name string) audit.Actor {
	return w.in(maker.Namespace, must(w.CreateToken(w.ctx, maker, wire.NewToken{Name: name, Role: wire.Admin})).Token)
}

func TestTheLastAdminCannotLockTheNamespace(t *testing.T) {
	inEachWorld(t, func(w *world) {
		owner := w.shopOwner()
		refused := func(what string, err error) {
			w.t.Helper()
			if status(err) != http.StatusConflict {
				w.t.Errorf("%s: got %v", what, err)
			}
		}
		ci := w.adminToken(owner, "ci")
		refused("the last token revokes itself", w.RevokeToken(w.ctx, ci, "ci"))
		refused("its guest revokes it", w.RevokeToken(w.ctx, w.in("shop", w.guest(ci).Secret), "ci"))

		lin := w.adminUser(ci, "lin")
		must(w.CreateUser(w.ctx, lin, wire.NewUser{Name: "mistyped@example.com", Role: wire.Admin, SSO: true}))
		refused("the last user deletes themselves", w.DeleteUser(w.ctx, lin, "lin"))
		refused("they demote themselves", second(w.EditUser(w.ctx, lin, "lin", wire.UserEdit{Role: wire.Operator})))
		refused("their guest deletes them", w.DeleteUser(w.ctx, w.in("shop", w.guest(lin).Secret), "lin"))
		w.is(w.enter("lin"), wire.Admin)

		w.fails(w.DeleteUser(w.ctx, ci, "lin"), nil)
		wu := w.adminUser(ci, "wu")
		w.fails(w.RevokeToken(w.ctx, ci, "ci"), nil)
		w.adminUser(wu, "kim")
		w.fails(w.DeleteUser(w.ctx, wu, "wu"), nil)
		w.fails(w.DeleteUser(w.ctx, owner, "kim"), nil)

		root := w.adminUser(boss, "root")
		refused("the last user of default deletes themselves", w.DeleteUser(w.ctx, root, "root"))
	})
}

func TestOfTwoAdminsWhoRemoveEachOtherOneStays(t *testing.T) {
	inEachWorld(t, func(w *world) {
		owner := w.shopOwner()
		race := func(one, other func() error) {
			var errs [2]error
			var nodes sync.WaitGroup
			nodes.Go(func() { errs[0] = one() })
			nodes.Go(func() { errs[1] = other() })
			if nodes.Wait(); (errs[0] == nil) == (errs[1] == nil) {
				w.t.Errorf("got %v", errs)
			}
		}
		ci, kim := w.adminToken(owner, "ci"), w.adminUser(owner, "kim")
		race(func() error { return w.DeleteUser(w.ctx, ci, "kim") }, func() error { return w.other.RevokeToken(w.ctx, kim, "ci") })

		lin, wu := w.adminUser(boss, "lin"), w.adminUser(boss, "wu")
		race(func() error { return w.DeleteUser(w.ctx, lin, "wu") },
			func() error { return second(w.other.EditUser(w.ctx, wu, "lin", wire.UserEdit{Role: wire.Viewer})) })
	})
}

func TestNamesakesAreToldApart(t *testing.T) {
	inEachWorld(t, func(w *world) {
		user, token, twin := w.adminUser(boss, "eddie"), w.adminToken(boss, "eddie"), w.adminToken(boss, "eddie")
		usersGuest, tokensGuest := w.guest(user), w.guest(token)
		actors := []audit.Actor{user, token, twin, w.in(boss.Namespace, usersGuest.Secret), w.in(boss.Namespace, tokensGuest.Secret)}
		want := []string{"user", "token " + token.As.Token, "token " + twin.As.Token, "link from user", "link from token " + token.As.Token}
		for i, actor := range actors {
			must(w.CreateToken(w.ctx, actor, wire.NewToken{Name: "made", Role: wire.Viewer}))
			last := must(audit.List(w.ctx, w.db, boss.Namespace, wire.AuditQuery{Actor: "eddie"}, wire.Page{Limit: 1})).Items[0]
			if last.Actor != "eddie" || last.As.String() != want[i] {
				w.t.Errorf("logged %s as %s, want %s", last.Actor, last.As, want[i])
			}
		}
		tokens := must(w.Tokens(w.ctx, boss.Namespace, wire.Page{})).Items
		id := tokens[slices.IndexFunc(tokens, func(t wire.Token) bool { return asToken(t.ID) == token.As })].ID
		for as, entries := range map[string]int{"user": 1, "token": 2, "link": 2, "token:" + id: 1, "token:" + twin.As.Token: 1} {
			got := must(audit.List(w.ctx, w.db, boss.Namespace, wire.AuditQuery{Name: "made", As: as}, wire.Page{})).Items
			if len(got) != entries {
				w.t.Errorf("as %s: %v", as, got)
			}
		}
		err := second(audit.List(w.ctx, w.db, boss.Namespace, wire.AuditQuery{As: "%"}, wire.Page{}))
		if status(err) != http.StatusUnprocessableEntity {
			w.t.Errorf("a bad filter gave %v", err)
		}

		w.fails(w.RevokeToken(w.ctx, user, id), nil)
		w.is(tokensGuest, "")
		w.is(usersGuest, wire.Admin)
	})
}
