package console

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/duly-scheduler/duly/wire"
)

func (c *console) routeAccess() {
	c.handle("GET /access", listUsers)
	c.handle("POST /access", addUser)
	c.handle("GET /access/users/{name}", showUser)
	c.handle("POST /access/users/{name}", editUser)
	c.handle("POST /access/users/{name}/delete", deleteUser)
	c.handle("GET /access/namespace", showNamespace)
	c.handle("POST /access/namespace", editNamespace)
	c.handle("GET /access/tokens", func(v *visit) error { return v.showTokens(nil) })
	c.handle("POST /access/tokens", makeToken)
	c.handle("POST /access/tokens/{name}/revoke", revokeToken)
}

// RoleChoices says what each role is for.
func (v *visit) RoleChoices() []option {
	choices := []option{
		{string(wire.Viewer), v.T("reads everything")}, {string(wire.Producer), v.T("makes tasks and reminders")},
		{string(wire.Editor), v.T("changes wording and parameters")}, {string(wire.Operator), v.T("makes, edits, replays and pauses")},
		{string(wire.Admin), v.T("does everything")},
	}
	for i, choice := range choices {
		choices[i].Label = v.Word(choice.Value) + " · " + choice.Label
	}
	return choices
}

// UserLink is the place of a user's page, or with more of one beneath it.
func (v *visit) UserLink(name, more string) string {
	return v.Link("access/users/" + url.PathEscape(name) + more)
}

type userList struct {
	wire.List[wire.User]
	SSO bool
}

func listUsers(v *visit) error {
	users, err := v.api.Users(v.ctx, v.page())
	if err != nil {
		return err
	}
	return v.show("users", v.T("Users"), userList{users, v.console.SSO != nil})
}

func addUser(v *visit) (err error) {
	request := wire.NewUser{
		Name: v.Value("name"), Role: wire.Role(v.Value("role")), Password: v.form.Get("password"), SSO: v.Value("sso") == "true",
	}
	if !request.SSO {
		err = v.checkPassword()
	}
	var user wire.User
	if err == nil {
		user, err = v.api.CreateUser(v.ctx, request)
	}
	if v.refused(err) {
		return listUsers(v)
	}
	return v.done(err, v.Link("access"), v.T("%s can now sign in.", user.Name))
}

func showUser(v *visit) error {
	user, err := v.api.User(v.ctx, v.name())
	if err != nil {
		return err
	}
	v.suggest("role", string(user.Role))
	return v.show("user", user.Name, user)
}

func editUser(v *visit) (err error) {
	edit := wire.UserEdit{Role: wire.Role(v.Value("role")), Password: v.form.Get("password")}
	notice := v.T("Saved.")
	if v.form.Has("password") {
		err = v.checkPassword()
		notice = v.T("The password is set, and the user is signed out everywhere.")
	}
	var user wire.User
	if err == nil {
		user, err = v.api.EditUser(v.ctx, v.name(), edit)
	}
	if v.refused(err) {
		return showUser(v)
	}
	if v.Who.User && user.Name == v.Who.Name && user.Role != wire.Admin { // this page is no longer theirs to see
		return v.done(err, v.Link(""), notice)
	}
	return v.done(err, v.Link("access"), notice)
}

func deleteUser(v *visit) error {
	return v.done(v.api.DeleteUser(v.ctx, v.name()), v.Link("access"), v.T("The user is deleted. Any tokens that they made still work."))
}

type tokenList struct {
	wire.List[wire.Token]
	// Made is the token that is shown this once, or nil.
	Made *wire.Token
	// Targets and Policies are those that a scope may name.
	Targets, Policies []string
}

func (v *visit) showTokens(made *wire.Token) error {
	tokens, err := v.api.Tokens(v.ctx, v.page())
	if err != nil && made == nil { // a token that has been made must be shown, with the list or without
		return err
	}
	v.suggest("role", string(wire.Producer))
	return v.show("tokens", v.T("Tokens"), tokenList{tokens, made, v.names(wire.KindTarget), v.names(wire.KindPolicy)})
}

// makeToken answers with the page itself, since a redirect would have to carry the token.
func makeToken(v *visit) error {
	token, err := v.api.CreateToken(v.ctx, wire.NewToken{
		Name: v.Value("name"), Role: wire.Role(v.Value("role")), Targets: namesIn(v.Value("targets")),
		Policies: namesIn(v.Value("policies")),
	})
	if v.refused(err) {
		return v.showTokens(nil)
	} else if err != nil {
		return err
	}
	clear(v.form)
	return v.showTokens(&token)
}

// namesIn splits a field that lists definitions. Only one that is left blank is nil: a stray comma must not pass for no scope.
func namesIn(text string) []string {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",，、;；", r) })
}

func revokeToken(v *visit) error {
	return v.done(v.api.RevokeToken(v.ctx, v.name()), v.Link("access/tokens"), v.T("The token is revoked."))
}
