package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// LinkPath is followed by a link's code.
const LinkPath = "/sign-in/link/"

// LinkLasts is short, since the first link is in a log.
const LinkLasts = 15 * time.Minute

// ErrSpentLink says that a link has been used, has expired, or never was one.
//
// English only: the console has its own words for it.
var ErrSpentLink = errors.New("the link is spent")

var firstLinkGuest = audit.Actor{Namespace: wire.DefaultNamespace, Name: firstAdmin, As: wire.Acting{Kind: wire.ActorLink}}

// guestOf is whoever signs in by an actor's link. The link may have been passed on, so a guest is never taken for its maker.
func guestOf(maker audit.Actor) audit.Actor {
	if maker.As.Kind != wire.ActorLink {
		maker.As.Maker = maker.As.Kind
		maker.As.Kind = wire.ActorLink
	}
	return maker
}

// CreateLink makes a link that signs one browser in as an admin of the actor's namespace, under the actor's name.
func (s *Service) CreateLink(ctx context.Context, actor audit.Actor) (link wire.SignInLink, err error) {
	err = s.writeInTurn(ctx, func(tx *store.Tx) error {
		link = s.insertLink(tx, kindLink, guestOf(actor))
		audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "SignInLink"})
		return nil
	})
	return link, err
}

// FirstLink makes a link if the store has no user, and else returns none. The link stops working once a user is made.
func (s *Service) FirstLink(ctx context.Context) (link wire.SignInLink, err error) {
	err = s.writeInTurn(ctx, func(tx *store.Tx) error {
		link = wire.SignInLink{} // the transaction may be tried again
		hasUser, err := tx.Get(`SELECT 1 FROM users LIMIT 1`, nil, new(int64))
		if err != nil || hasUser {
			return err
		}
		link = s.insertLink(tx, kindFirstLink, firstLinkGuest)
		return nil
	})
	return link, err
}

func (s *Service) insertLink(tx *store.Tx, kind string, maker audit.Actor) wire.SignInLink {
	code := strings.ToLower(rand.Text())
	insertSession(tx, code, kind, maker, LinkLasts)
	return wire.SignInLink{URL: s.url(LinkPath + code), ExpiresAt: wire.UnixMilli(tx.Now() + LinkLasts.Milliseconds())}
}

func (s *Service) url(path string) string { return strings.TrimRight(s.PublicURL, "/") + path }

// UseLink opens a session for a link's code, which cannot be used again.
func (s *Service) UseLink(ctx context.Context, code string, from netip.Addr) (Session, error) {
	sum := hashOf(code)
	isDemo := s.DemoCode != "" && sum == hashOf(s.DemoCode)
	if !isDemo {
		known, err := s.hasSession(ctx, sum)
		if err != nil {
			return Session{}, err
		}
		if !known {
			return Session{}, ErrSpentLink
		}
	}
	var session Session
	err := s.writeInTurn(ctx, func(tx *store.Tx) (err error) {
		guest := firstLinkGuest
		if !isDemo {
			guest, err = spendLink(tx, sum)
			if err != nil {
				return err
			}
		}
		session = openSession(tx, kindGuest, guest, briefSessionLasts, i18n.Say("by a link, from %s", from))
		return nil
	})
	return session, err
}

// spendLink deletes a link, and returns the guest whom it signs in.
func spendLink(tx *store.Tx, sum hash) (audit.Actor, error) {
	var guest audit.Actor
	var signature string
	found, err := tx.Get(`SELECT name, namespace FROM sessions WHERE hash = $1 AND kind IN ($2, $3) AND expires_at > $4 {for update}`,
		store.Args{sum[:], kindLink, kindFirstLink, tx.Now()}, &signature, &guest.Namespace)
	if err != nil {
		return audit.Actor{}, err
	}
	if !found {
		return audit.Actor{}, ErrSpentLink
	}
	tx.Exec(`DELETE FROM sessions WHERE hash = $1`, sum[:])
	guest.Name, guest.As = holderOf(kindLink, signature)
	return guest, nil
}
