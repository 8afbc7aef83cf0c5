package auth

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// sessionPrefix tells a session's secret from a token's.
const sessionPrefix = "duly_session_"

const (
	passwordSessionLasts = 14 * 24 * time.Hour
	// briefSessionLasts is for guests, whom no list shows, and for single sign-on, whose provider may have shut someone out since.
	briefSessionLasts = 12 * time.Hour
)

// The kinds of rows in sessions.
const (
	kindUser      = "user"
	kindGuest     = "guest" // an admin who came by a link
	kindLink      = "link"
	kindFirstLink = "first link"
)

// Session is what a browser keeps. Its secret is used as a token is.
type Session struct {
	Secret string
	Lasts  time.Duration
	// Mark, if not empty, is to be kept for good, and shown with the next Attempt.
	Mark string
}

func insertSession(tx *store.Tx, secret, kind string, holder audit.Actor, lasts time.Duration) {
	sum, name := hashOf(secret), holder.Signature()
	if kind == kindUser {
		name = holder.Name // it joins the table of users
	}
	tx.Exec(`DELETE FROM sessions WHERE expires_at <= $1`, tx.Now())
	tx.Exec(`INSERT INTO sessions (hash, kind, name, namespace, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		sum[:], kind, name, holder.Namespace, tx.Now()+lasts.Milliseconds())
}

// holderOf reads the name that insertSession kept.
func holderOf(kind, signature string) (name string, as wire.Acting) {
	name, as = audit.Signer(signature)
	if as.Kind = wire.ActorLink; kind == kindUser {
		as.Kind = wire.ActorUser
	}
	return name, as
}

func openSession(tx *store.Tx, kind string, holder audit.Actor, lasts time.Duration, how string) Session {
	session := Session{Secret: sessionPrefix + strings.ToLower(rand.Text()), Lasts: lasts}
	insertSession(tx, session.Secret, kind, holder, lasts)
	audit.Record(tx, holder, audit.Entry{Action: "sign in", Kind: "User", Name: holder.Name, Detail: i18n.TODO(how)})
	return session
}

func (u user) signIn(tx *store.Tx, from string) Session {
	tx.Exec(`UPDATE users SET signed_in_at = $2 WHERE name = $1`, u.Name, tx.Now())
	if u.SSO {
		return openSession(tx, kindUser, u.actor(), briefSessionLasts, "by single sign-on, from "+from)
	}
	session := openSession(tx, kindUser, u.actor(), passwordSessionLasts, "by password, from "+from)
	session.Mark = u.mark(rand.Text())
	return session
}

// readSession takes a user's role from the user, so that a change holds at once.
func readSession(tx *store.Tx, sum hash, into *trust) (found bool, err error) {
	var kind string
	found, err = tx.Get(`
		SELECT s.kind, s.name, s.namespace, s.expires_at, coalesce(u.role, $4), coalesce(u.password = '', FALSE)
		FROM sessions s LEFT JOIN users u ON u.name = s.name AND s.kind = $2
		WHERE s.hash = $1 AND (s.kind = $3 OR u.name IS NOT NULL)`, store.Args{sum[:], kindUser, kindGuest, string(wire.Admin)},
		&kind, &into.identity.Name, &into.identity.Namespace, &into.expiresAt, &into.identity.Role, &into.identity.SSO)
	into.identity.Name, into.identity.As = holderOf(kind, into.identity.Name)
	into.identity.User = kind == kindUser
	return found && into.expiresAt > tx.Now(), err
}

// hasSession is asked before a write, so that a made-up secret costs only a read.
func (s *Service) hasSession(ctx context.Context, sum hash) (found bool, err error) {
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = tx.Get(`SELECT 1 FROM sessions WHERE hash = $1`, store.Args{sum[:]}, new(int64))
		return err
	})
	return found, err
}

// SignOut ends a session, if the secret is one's.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	sum := hashOf(secret)
	if known, err := s.hasSession(ctx, sum); !known {
		return err
	}
	return s.change(ctx, func(tx *store.Tx) error {
		var holder audit.Actor
		var kind, signature string
		found, err := tx.Get(`SELECT kind, name, namespace FROM sessions WHERE hash = $1 {for update}`,
			store.Args{sum[:]}, &kind, &signature, &holder.Namespace)
		if found {
			tx.Exec(`DELETE FROM sessions WHERE hash = $1`, sum[:])
			holder.Name, holder.As = holderOf(kind, signature)
			audit.Record(tx, holder, audit.Entry{Action: "sign out", Kind: "User", Name: holder.Name})
			tx.Signal(store.Signal{Topic: store.TopicTokens})
		}
		return err
	})
}

func endSessions(tx *store.Tx, u user) {
	tx.Exec(`DELETE FROM sessions WHERE kind = $1 AND name = $2`, kindUser, u.Name)
	endGuestsOf(tx, u.actor())
}

// endGuestsOf ends the links that a user or a token made, and the sessions that came of them. Those of the default namespace may be in any.
// Every node then looks its callers up anew.
func endGuestsOf(tx *store.Tx, maker audit.Actor) {
	// Those that 1.0.0 stored have only a name.
	tx.Exec(`DELETE FROM sessions WHERE kind <> $1 AND name IN ($2, $3) AND $4 IN (namespace, $5)`,
		kindUser, guestOf(maker).Signature(), maker.Name, maker.Namespace, wire.DefaultNamespace)
	tx.Signal(store.Signal{Topic: store.TopicTokens})
}
