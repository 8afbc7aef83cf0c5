package auth

import (
	"context"
	"net/http"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

var (
	validUser = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._@+'-]*$`)
	// validEmail is ASCII only, since some other letters fold to ASCII ones, and one address could then pass for another.
	validEmail = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+'-]*@[A-Za-z0-9.-]+$`)
)

// user is a row of the table. The zero value is nobody.
type user struct {
	wire.User
	namespace string
	// password is its hash, or empty for single sign-on.
	password string
	// account is the provider's lasting id for them, if it has given one.
	account string
}

func (u user) actor() audit.Actor {
	return audit.Actor{Namespace: u.namespace, Name: u.Name, As: wire.Acting{Kind: wire.ActorUser}}
}

func isUserName(name string) bool { return len(name) <= maxNameBytes && validUser.MatchString(name) }

func checkNewUser(request wire.NewUser) error {
	var name, password error
	switch {
	case !isUserName(strings.ToLower(request.Name)):
		name = problem.Field("name", "must be up to %d bytes of letters, digits and ._@+'-, and begin with a letter or a digit", maxNameBytes)
	case request.SSO && !validEmail.MatchString(request.Name):
		name = problem.Field("name", "must be the email address that the provider has, for a user of single sign-on")
	}
	if !request.SSO {
		password = checkPassword(request.Password)
	} else if request.Password != "" {
		password = errHasNoPassword
	}
	return problem.Join(name, checkRole(request.Role), password)
}

var errHasNoPassword = problem.Field("password", "a user of single sign-on has none here; leave it out")

// CreateUser makes a user in the actor's namespace.
func (s *Service) CreateUser(ctx context.Context, actor audit.Actor, request wire.NewUser) (wire.User, error) {
	if err := checkNewUser(request); err != nil {
		return wire.User{}, err
	}
	password, err := s.hashPassword(ctx, request.Password)
	if err != nil {
		return wire.User{}, err
	}
	var made user
	err = s.change(ctx, func(tx *store.Tx) (err error) {
		made, err = insertUser(tx, actor, strings.ToLower(request.Name), request.Role, password)
		return err
	})
	return made.User, err
}

func insertUser(tx *store.Tx, actor audit.Actor, name string, role wire.Role, password string) (user, error) {
	made, err := tx.Affect(`INSERT INTO users (name, namespace, role, password, created_at, created_by, signed_in_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0) {on conflict ignore}`, name, actor.Namespace, string(role), password, tx.Now(), actor.Signature())
	if err != nil || made == 0 {
		return user{}, problem.Join(err, problem.FieldStatus(http.StatusConflict, "name", "is taken, in this namespace or another; choose another name"))
	}
	audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "User", Name: name, Detail: i18n.TODO(string(role))})
	tx.Exec(`DELETE FROM sessions WHERE kind = $1`, kindFirstLink)
	return findUser(tx, name)
}

// Users lists a namespace's users by name.
func (s *Service) Users(ctx context.Context, namespace string, page wire.Page) (wire.List[wire.User], error) {
	var after string
	size, err := store.ReadPage(page, &after)
	if err != nil {
		return wire.List[wire.User]{}, err
	}
	var users []wire.User
	err = s.db.Read(ctx, func(tx *store.Tx) error {
		return eachUser(tx, `namespace = $1 AND name > $2 ORDER BY name LIMIT $3`, store.Args{namespace, after, size + 1},
			func(u user) { users = append(users, u.User) })
	})
	return store.NewList(users, size, func(i int) string { return users[i].Name }), err
}

// User returns one of a namespace's users.
func (s *Service) User(ctx context.Context, namespace, name string) (wire.User, error) {
	var found user
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = member(tx, namespace, name)
		return err
	})
	return found.User, err
}

// EditUser changes a user's role, which holds in their sessions at once, or their password, which ends those.
func (s *Service) EditUser(ctx context.Context, actor audit.Actor, name string, edit wire.UserEdit) (wire.User, error) {
	var err error
	if edit == (wire.UserEdit{}) {
		err = problem.New(http.StatusUnprocessableEntity, "there is nothing to change; give a role or a password")
	}
	if edit.Role != "" {
		err = checkRole(edit.Role)
	}
	if edit.Password != "" {
		err = problem.Join(err, checkPassword(edit.Password))
	}
	if err != nil {
		return wire.User{}, err
	}
	password, err := s.hashPassword(ctx, edit.Password)
	if err != nil {
		return wire.User{}, err
	}
	var u user
	err = s.change(ctx, func(tx *store.Tx) (err error) {
		if u, err = member(tx, actor.Namespace, name); err != nil {
			return err
		}
		if password != "" && u.SSO {
			return errHasNoPassword
		} else if password != "" {
			setPassword(tx, actor, &u, password)
		}
		if edit.Role != "" && edit.Role != u.Role {
			tx.Exec(`UPDATE users SET role = $2 WHERE name = $1`, u.Name, string(edit.Role))
			audit.Record(tx, actor, audit.Entry{Action: "update", Kind: "User", Name: u.Name, Detail: i18n.TODO("role " + string(u.Role) + " to " + string(edit.Role))})
			endGuestsOf(tx, u.actor())
			was := u
			u.Role = edit.Role
			return s.keepAnAdminAfterUser(tx, actor, was)
		}
		return nil
	})
	return u.User, err
}

func setPassword(tx *store.Tx, actor audit.Actor, u *user, password string) {
	u.password = password
	tx.Exec(`UPDATE users SET password = $2 WHERE name = $1`, u.Name, password)
	audit.Record(tx, actor, audit.Entry{Action: "update", Kind: "User", Name: u.Name, Detail: i18n.TODO("password")})
	endSessions(tx, *u)
}

// DeleteUser removes a user, and ends their sessions.
func (s *Service) DeleteUser(ctx context.Context, actor audit.Actor, name string) error {
	return s.change(ctx, func(tx *store.Tx) error {
		u, err := member(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		tx.Exec(`DELETE FROM users WHERE name = $1`, u.Name)
		audit.Record(tx, actor, audit.Entry{Action: "delete", Kind: "User", Name: u.Name})
		endSessions(tx, u)
		return s.keepAnAdminAfterUser(tx, actor, u)
	})
}

// member is findUser for one who must be in a namespace.
func member(tx *store.Tx, namespace, name string) (user, error) {
	u, err := findUser(tx, name)
	if err == nil && u.namespace != namespace {
		return user{}, problem.NotFound("this namespace has no user %s; see them with: duly user list", problem.Quote(name))
	}
	return u, err
}

// findUser takes any text, and may return nobody.
func findUser(tx *store.Tx, name string) (found user, err error) {
	if name = strings.ToLower(name); isUserName(name) {
		err = eachUser(tx, `name = $1`, store.Args{name}, func(u user) { found = u })
	}
	return found, err
}

func eachUser(tx *store.Tx, condition string, args store.Args, each func(user)) error {
	return tx.Query(`SELECT name, namespace, role, password, created_at, created_by, signed_in_at, account FROM users WHERE `+condition, args,
		func(row store.Row) error {
			var u user
			var created, signedIn int64
			err := row.Scan(&u.Name, &u.namespace, &u.Role, &u.password, &created, &u.CreatedBy, &signedIn, &u.account)
			if u.SSO, u.CreatedAt = u.password == "", wire.UnixMilli(created); signedIn != 0 {
				u.SignedInAt = wire.UnixMilli(signedIn)
			}
			u.CreatedBy, u.CreatedAs = audit.Signer(u.CreatedBy)
			each(u)
			return err
		})
}
