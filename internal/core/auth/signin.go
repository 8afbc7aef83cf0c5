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
	claimed, err := s.verify(ctx, attempt)
	if err != nil {
		return session, err
	}
	newHash, err := s.hashPassword(ctx, newPassword)
	if err != nil {
		return session, err
	}
	err = s.change(ctx, func(tx *store.Tx) error {
		u, err := findUser(tx, claimed.Name)
		if err != nil || u.password != claimed.password { // it was changed, or the user deleted, while the hash was worked out
			return cmp.Or(err, ErrWrongPassword)
		}
		forgiveGuess(tx, u.buckets(attempt))
		if newHash != "" {
			setPassword(tx, u.actor(), &u, newHash)
		}
		session = u.signIn(tx, attempt.From.String())
		return nil
	})
	return session, err
}

// verify counts the guess before it looks at it, so that guesses made at the same moment cannot pass a limit.
// It has its turn throughout, which also bounds what strangers can ask of the store.
func (s *Service) verify(ctx context.Context, attempt Attempt) (u user, err error) {
	done, err := s.turnToHash(ctx)
	if err != nil {
		return u, err
	}
	defer done()
	err = s.change(ctx, func(tx *store.Tx) (err error) {
		if u, err = findUser(tx, attempt.Name); err != nil {
			return err
		}
		return countGuess(tx, u.buckets(attempt))
	})
	if err != nil || s.matches(u.password, attempt.Password) {
		return u, err
	}
	// A name that nobody has is left out, since it may be a password.
	return u, cmp.Or(s.recordRefusal(ctx, u.namespace, u.Name, "wrong name or password, from "+attempt.From.String()), ErrWrongPassword)
}

func (s *Service) recordRefusal(ctx context.Context, namespace, name, why string) error {
	return s.db.Write(context.WithoutCancel(ctx), func(tx *store.Tx) error {
		stranger := audit.Actor{Namespace: cmp.Or(namespace, wire.DefaultNamespace), Name: "a stranger"}
		audit.Record(tx, stranger, audit.Entry{Action: audit.FailedSignIn, Kind: "User", Name: name, Detail: i18n.TODO(why)})
		return nil
	})
}
