package auth

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ErrWrongPassword is also the answer for a name that nobody has.
//
// English only: the console has its own words for it.
var ErrWrongPassword = errors.New("the name or the password is wrong")

// Attempt is someone's claim to be a user.
type Attempt struct {
	Name, Password string
	From           netip.Addr
	// Mark is what the browser kept from an earlier Session, if anything.
	Mark string
}

// SignIn opens a session. It may fail with ErrWrongPassword, ErrBusy or Throttled.
func (s *Service) SignIn(ctx context.Context, attempt Attempt) (Session, error) {
	return s.signIn(ctx, attempt, "")
}

// ChangePassword is SignIn, which first sets a new password and so ends the user's other sessions.
func (s *Service) ChangePassword(ctx context.Context, attempt Attempt, password string) (Session, error) {
	if err := checkPassword(password); err != nil {
		return Session{}, err
	}
	return s.signIn(ctx, attempt, password)
}

func (s *Service) signIn(ctx context.Context, attempt Attempt, newPassword string) (session Session, err error) {
	attempt.Name = strings.ToLower(attempt.Name)
	verified, err := s.verify(ctx, attempt)
	if err != nil {
		return session, err
	}
	newHash, err := s.hashPassword(ctx, newPassword)
	if err != nil {
		return session, err
	}
	err = s.writeInTurn(ctx, func(tx *store.Tx) error {
		u, err := findUser(tx, verified.Name)
		if err != nil {
			return err
		}
		// The password may have been changed, or the user deleted, while the hash was worked out.
		if u.password != verified.password {
			return ErrWrongPassword
		}
		uncountGuess(tx, u.buckets(attempt))
		if newHash != "" {
			setPassword(tx, u.actor(), &u, newHash)
		}
		session = u.signIn(tx, attempt.From)
		return nil
	})
	return session, err
}

// verify returns the user whose password an attempt has. It counts the guess before it checks it, so that guesses made at the same
// moment cannot pass a limit. It holds a hash slot throughout, which also limits the writes that strangers can cause.
func (s *Service) verify(ctx context.Context, attempt Attempt) (user, error) {
	release, err := s.acquireHashSlot(ctx)
	if err != nil {
		return user{}, err
	}
	defer release()
	var u user
	err = s.writeInTurn(ctx, func(tx *store.Tx) (err error) {
		u, err = findUser(tx, attempt.Name)
		if err != nil {
			return err
		}
		return countGuess(tx, u.buckets(attempt))
	})
	if err != nil {
		return user{}, err
	}
	if s.matches(u.password, attempt.Password) {
		return u, nil
	}
	// A name that nobody has is not logged, since it may be a password that was typed into the wrong field.
	if err := s.recordRefusal(ctx, u.namespace, u.Name, i18n.Say("wrong name or password, from %s", attempt.From)); err != nil {
		return user{}, err
	}
	return user{}, ErrWrongPassword
}

// recordRefusal logs a failed sign-in, even if the browser has gone away.
//
// English only: the actor is a stored name, and the action is a fixed value of the API.
func (s *Service) recordRefusal(ctx context.Context, namespace, name string, why i18n.Text) error {
	return s.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		stranger := audit.Actor{Namespace: cmp.Or(namespace, wire.DefaultNamespace), Name: "a stranger"}
		audit.Record(tx, stranger, audit.Entry{Action: audit.FailedSignIn, Kind: "User", Name: name, Detail: why})
		return nil
	})
}
