package auth

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// sessionPrefix tells a session's secret from a token's.
const sessionPrefix = "duly_session_"

const (
	passwordSessionLasts = 14 * 24 * time.Hour
	// briefSessionLasts is for guests, because no list shows them.
	// It is also for single sign-on, because the provider may have blocked the user since they signed in.
	briefSessionLasts = 12 * time.Hour
)

// The kinds of rows in sessions.
const (
	kindUser  = "user"
	kindGuest = "guest" // an admin who came by a link
	kindLink  = "link"
)

// kindFirstLink is a link that the server's start has printed.
//
// English only: it is a stored value.
var kindFirstLink = "first link"

// Session is what a browser keeps. Its secret is used as a token is.
type Session struct {
	Secret string
	Lasts  time.Duration
	// Mark, if not empty, proves that the user has signed in from this browser. The browser keeps it, and gives it with the next Attempt.
	Mark string
}

func insertSession(tx *store.Tx, secret, kind string, holder audit.Actor, lasts time.Duration) {
	sum := hashOf(secret)
	name := holder.Signature()
	if kind == kindUser {
		name = holder.Name // readSession joins the table users by it
	}
	tx.Exec(`DELETE FROM sessions WHERE expires_at <= $1`, tx.Now())
	tx.Exec(`INSERT INTO sessions (hash, kind, name, namespace, expires_at) VALUES ($1, $2, $3, $4, $5)`,
		sum[:], kind, name, holder.Namespace, tx.Now()+lasts.Milliseconds())
}

// holderOf reads the name that insertSession kept.
func holderOf(kind, signature string) (name string, as wire.Acting) {
	name, as = audit.Signer(signature)
	as.Kind = wire.ActorLink
	if kind == kindUser {
		as.Kind = wire.ActorUser
	}
	return name, as
}

func openSession(tx *store.Tx, kind string, holder audit.Actor, lasts time.Duration, how i18n.Text) Session {
	session := Session{Secret: sessionPrefix + strings.ToLower(rand.Text()), Lasts: lasts}
	insertSession(tx, session.Secret, kind, holder, lasts)
	// English only: the action is a fixed value of the API.
	audit.Record(tx, holder, audit.Entry{Action: "sign in", Kind: "User", Name: holder.Name, Detail: how})
	return session
}

func (u user) signIn(tx *store.Tx, from netip.Addr) Session {
	tx.Exec(`UPDATE users SET signed_in_at = $2 WHERE name = $1`, u.Name, tx.Now())
	if u.SSO {
		return openSession(tx, kindUser, u.actor(), briefSessionLasts, i18n.Say("by single sign-on, from %s", from))
	}
	session := openSession(tx, kindUser, u.actor(), passwordSessionLasts, i18n.Say("by password, from %s", from))
	session.Mark = u.mark(rand.Text())
	return session
}

// readSession takes a user's role from the user, so that a change holds at once.
func readSession(tx *store.Tx, sum hash) (identity Identity, expiresAt int64, err error) {
	var kind, signature string
	found, err := tx.Get(`
		SELECT s.kind, s.name, s.namespace, s.expires_at, coalesce(u.role, $4), coalesce(u.password = '', FALSE)
		FROM sessions s LEFT JOIN users u ON u.name = s.name AND s.kind = $2
		WHERE s.hash = $1 AND (s.kind = $3 OR u.name IS NOT NULL)`,
		store.Args{sum[:], kindUser, kindGuest, string(wire.Admin)},
		&kind, &signature, &identity.Namespace, &expiresAt, &identity.Role, &identity.SSO)
	if err != nil {
		return Identity{}, 0, err
	}
	if !found || expiresAt <= tx.Now() {
		return Identity{}, 0, problem.New(http.StatusUnauthorized, "the session has ended; sign in again")
	}
	identity.Name, identity.As = holderOf(kind, signature)
	identity.User = kind == kindUser
	return identity, expiresAt, nil
}

// hasSession is asked before a write, so that a made-up secret costs only a read.
func (s *Service) hasSession(ctx context.Context, sum hash) (found bool, err error) {
	err = s.db.Read(ctx, func(tx *store.Tx) (err error) {
		found, err = tx.Get(`SELECT 1 FROM sessions WHERE hash = $1`, store.Args{sum[:]}, new(int64))
		return err
	})
	return found, err
}

// SignOut ends the session that has this secret, if there is one.
func (s *Service) SignOut(ctx context.Context, secret string) error {
	sum := hashOf(secret)
	known, err := s.hasSession(ctx, sum)
	if err != nil || !known {
		return err
	}
	return s.writeInTurn(ctx, func(tx *store.Tx) error {
		var holder audit.Actor
		var kind, signature string
		found, err := tx.Get(`SELECT kind, name, namespace FROM sessions WHERE hash = $1 {for update}`,
			store.Args{sum[:]}, &kind, &signature, &holder.Namespace)
		if err != nil || !found {
			return err
		}
		tx.Exec(`DELETE FROM sessions WHERE hash = $1`, sum[:])
		holder.Name, holder.As = holderOf(kind, signature)
		// English only: the action is a fixed value of the API.
		audit.Record(tx, holder, audit.Entry{Action: "sign out", Kind: "User", Name: holder.Name})
		tx.Signal(store.Signal{Topic: store.TopicTokens})
		return nil
	})
}

func endSessions(tx *store.Tx, u user) {
	tx.Exec(`DELETE FROM sessions WHERE kind = $1 AND name = $2`, kindUser, u.Name)
	endGuestsOf(tx, u.actor())
}

// endGuestsOf ends the links that a user or a token made, and the sessions that those opened.
// A maker of the default namespace may have made them in any namespace. The signal makes every node empty its cache of identities.
func endGuestsOf(tx *store.Tx, maker audit.Actor) {
	// The rows of release 1.0.0 have a bare name in place of a signature.
	tx.Exec(`DELETE FROM sessions WHERE kind <> $1 AND name IN ($2, $3) AND $4 IN (namespace, $5)`,
		kindUser, guestOf(maker).Signature(), maker.Name, maker.Namespace, wire.DefaultNamespace)
	tx.Signal(store.Signal{Topic: store.TopicTokens})
}
