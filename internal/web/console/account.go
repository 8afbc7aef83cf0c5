package console

import (
	"errors"
	"unicode/utf8"

	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

func (c *console) routeAccount() {
	c.handle("GET /account", showAccount)
	c.handle("POST /account", func(v *visit) error {
		if v.Who.User {
			return changePassword(v)
		}
		return makeOwnUser(v)
	})
}

func showAccount(v *visit) error {
	if v.Who.User {
		return v.show("account", v.T("Account"), nil)
	}
	users, _ := v.api.Users(v.ctx, wire.Page{Limit: 1}) // a failure only leaves out a hint
	return v.show("welcome", v.T("Make your own user"), len(users.Items) > 0)
}

// checkPassword checks a new password, and its repetition if the form has one.
func (v *visit) checkPassword() error {
	if n := utf8.RuneCountInString(v.form.Get("password")); n < auth.MinPassword || n > auth.MaxPassword {
		return problem.Field("password", "must be %d to %d characters", auth.MinPassword, auth.MaxPassword)
	}
	if v.form.Has("again") && v.form.Get("again") != v.form.Get("password") {
		return problem.Field("again", "is not the same as the new password")
	}
	return nil
}

func changePassword(v *visit) error {
	var session auth.Session
	err := v.checkPassword()
	if err == nil {
		session, err = v.console.Auth.ChangePassword(v.ctx, v.attempt(v.Who.Name, "current"), v.form.Get("password"))
	}
	if errors.Is(err, auth.ErrWrongPassword) {
		err = problem.Field("current", "is not your password")
	}
	if v.refused(v.wordWait(err)) {
		return showAccount(v)
	} else if err != nil {
		return err
	}
	v.keep(session)
	return v.done(nil, v.Link("account"), v.T("Your password is changed, and you are signed out everywhere else."))
}

// makeOwnUser turns someone who came by a link into a user.
func makeOwnUser(v *visit) error {
	err := v.checkPassword()
	if err == nil {
		_, err = v.api.CreateUser(v.ctx, wire.NewUser{Name: v.Value("name"), Role: wire.Admin, Password: v.form.Get("password")})
	}
	if v.refused(err) {
		return showAccount(v)
	} else if err != nil {
		return err
	}
	if err := v.console.Auth.SignOut(v.ctx, v.cookie(sessionCookie)); err != nil {
		return err
	}
	return signIn(v)
}
