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

// user is a row of the table users. The zero value is nobody.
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
	var nameErr, passwordErr error
	switch {
	case !isUserName(strings.ToLower(request.Name)):
		nameErr = problem.Field("name",
			"must be up to %d bytes of letters, digits and ._@+'-, and begin with a letter or a digit", maxNameBytes)
	case request.SSO && !validEmail.MatchString(request.Name):
		nameErr = problem.Field("name", "must be the email address that the provider has, for a user of single sign-on")
	}
	if !request.SSO {
		passwordErr = checkPassword(request.Password)
	} else if request.Password != "" {
		passwordErr = errHasNoPassword
	}
	return problem.Join(nameErr, checkRole(request.Role), passwordErr)
}

var errHasNoPassword = problem.Field("password", "a user of single sign-on has none here; leave it out")

// CreateUser makes a user in the actor's namespace.
func (s *Service) CreateUser(ctx context.Context, actor audit.Actor, request wire.NewUser) (wire.User, error) {
	if err := checkNewUser(request); err != nil {
		return wire.User{}, err
	}
	passwordHash, err := s.hashPassword(ctx, request.Password)
	if err != nil {
		return wire.User{}, err
	}
	var made user
	err = s.writeInTurn(ctx, func(tx *store.Tx) (err error) {
		made, err = insertUser(tx, actor, strings.ToLower(request.Name), request.Role, passwordHash)
		return err
	})
	return made.User, err
}

// insertUser is given no hash for a user of single sign-on.
func insertUser(tx *store.Tx, actor audit.Actor, name string, role wire.Role, passwordHash string) (user, error) {
	inserted, err := tx.Affect(`
		INSERT INTO users (name, namespace, role, password, created_at, created_by, signed_in_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0) {on conflict ignore}`,
		name, actor.Namespace, string(role), passwordHash, tx.Now(), actor.Signature())
	if err != nil {
		return user{}, err
	}
	if inserted == 0 {
		return user{}, problem.FieldStatus(http.StatusConflict, "name", "is taken, in this namespace or another; choose another name")
	}
	audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "User", Name: name, Detail: i18n.Value(role)})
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
	var found []user
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = loadUsers(tx, `namespace = $1 AND name > $2 ORDER BY name LIMIT $3`, namespace, after, size+1)
		return err
	})
	if err != nil {
		return wire.List[wire.User]{}, err
	}
	var users []wire.User
	for _, u := range found {
		users = append(users, u.User)
	}
	return store.NewList(users, size, func(i int) string { return users[i].Name }), nil
}

// User returns one of a namespace's users.
func (s *Service) User(ctx context.Context, namespace, name string) (wire.User, error) {
	var found user
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = findMember(tx, namespace, name)
		return err
	})
	return found.User, err
}

// EditUser changes a user's role or password. A new role holds in their sessions at once. A new password ends their sessions.
func (s *Service) EditUser(ctx context.Context, actor audit.Actor, name string, edit wire.UserEdit) (wire.User, error) {
	if err := checkUserEdit(edit); err != nil {
		return wire.User{}, err
	}
	passwordHash, err := s.hashPassword(ctx, edit.Password)
	if err != nil {
		return wire.User{}, err
	}
	var u user
	err = s.writeInTurn(ctx, func(tx *store.Tx) (err error) {
		u, err = findMember(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		if passwordHash != "" {
			if u.SSO {
				return errHasNoPassword
			}
			setPassword(tx, actor, &u, passwordHash)
		}
		if edit.Role == "" || edit.Role == u.Role {
			return nil
		}
		return s.setRole(tx, actor, &u, edit.Role)
	})
	return u.User, err
}

func checkUserEdit(edit wire.UserEdit) error {
	if edit == (wire.UserEdit{}) {
		return problem.New(http.StatusUnprocessableEntity, "there is nothing to change; give a role or a password")
	}
	var faults problem.List
	if edit.Role != "" {
		faults.Add(checkRole(edit.Role))
	}
	if edit.Password != "" {
		faults.Add(checkPassword(edit.Password))
	}
	return faults.Err()
}

func (s *Service) setRole(tx *store.Tx, actor audit.Actor, u *user, role wire.Role) error {
	before := *u
	u.Role = role
	tx.Exec(`UPDATE users SET role = $2 WHERE name = $1`, u.Name, string(role))
	detail := i18n.Say("audit|role %s to %s", i18n.Value(before.Role), i18n.Value(role))
	audit.Record(tx, actor, audit.Entry{Action: "update", Kind: "User", Name: u.Name, Detail: detail})
	endGuestsOf(tx, u.actor())
	return s.keepAnAdminAfterUser(tx, actor, before)
}

func setPassword(tx *store.Tx, actor audit.Actor, u *user, passwordHash string) {
	u.password = passwordHash
	tx.Exec(`UPDATE users SET password = $2 WHERE name = $1`, u.Name, passwordHash)
	audit.Record(tx, actor, audit.Entry{Action: "update", Kind: "User", Name: u.Name, Detail: i18n.Say("audit|password")})
	endSessions(tx, *u)
}

// DeleteUser removes a user, and ends their sessions.
func (s *Service) DeleteUser(ctx context.Context, actor audit.Actor, name string) error {
	return s.writeInTurn(ctx, func(tx *store.Tx) error {
		u, err := findMember(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		tx.Exec(`DELETE FROM users WHERE name = $1`, u.Name)
		audit.Record(tx, actor, audit.Entry{Action: "delete", Kind: "User", Name: u.Name})
		endSessions(tx, u)
		return s.keepAnAdminAfterUser(tx, actor, u)
	})
}

// findMember is findUser for one who must be in a namespace.
func findMember(tx *store.Tx, namespace, name string) (user, error) {
	u, err := findUser(tx, name)
	if err != nil {
		return user{}, err
	}
	if u.namespace != namespace {
		return user{}, problem.NotFound("this namespace has no user %s; see them with: duly user list", problem.Quote(name))
	}
	return u, nil
}

// findUser takes any text. It returns the zero user if nobody has that name.
func findUser(tx *store.Tx, name string) (user, error) {
	name = strings.ToLower(name)
	if !isUserName(name) {
		return user{}, nil
	}
	return loadUser(tx, `name = $1`, name)
}

// loadUser returns the zero user if nobody meets the condition.
func loadUser(tx *store.Tx, condition string, args ...any) (user, error) {
	found, err := loadUsers(tx, condition, args...)
	if err != nil || len(found) == 0 {
		return user{}, err
	}
	return found[0], nil
}

func loadUsers(tx *store.Tx, condition string, args ...any) (users []user, err error) {
	err = tx.Query(`
		SELECT name, namespace, role, password, created_at, created_by, signed_in_at, account FROM users
		WHERE `+condition, args,
		func(row store.Row) error {
			var u user
			var createdAt, signedInAt int64
			var signature string
			if err := row.Scan(&u.Name, &u.namespace, &u.Role, &u.password, &createdAt, &signature, &signedInAt, &u.account); err != nil {
				return err
			}
			u.SSO = u.password == ""
			u.CreatedAt = wire.UnixMilli(createdAt)
			u.CreatedBy, u.CreatedAs = audit.Signer(signature)
			if signedInAt != 0 {
				u.SignedInAt = wire.UnixMilli(signedInAt)
			}
			users = append(users, u)
			return nil
		})
	return users, err
}
