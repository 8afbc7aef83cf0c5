package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// LinkPath is followed by a link's code.
const LinkPath = "/sign-in/link/"

// LinkLasts is short, since the first link is in a log.
const LinkLasts = 15 * time.Minute

// ErrSpentLink says that a link has been used, has expired, or never was one.
var ErrSpentLink = errors.New("the link is spent")

var firstGuest = audit.Actor{Namespace: wire.DefaultNamespace, Name: firstAdmin, As: wire.Acting{Kind: wire.ActorLink}}

// guestOf is whoever comes by an actor's link. It may have been passed on, so they are never taken for its maker.
func guestOf(maker audit.Actor) audit.Actor {
	if maker.As.Kind != wire.ActorLink {
		maker.As.Kind, maker.As.Maker = wire.ActorLink, maker.As.Kind
	}
	return maker
}

// CreateLink makes a link that signs one browser in as an admin of the actor's namespace, under the actor's name.
func (s *Service) CreateLink(ctx context.Context, actor audit.Actor) (link wire.SignInLink, err error) {
	err = s.change(ctx, func(tx *store.Tx) error {
		link = s.insertLink(tx, kindLink, guestOf(actor))
		audit.Record(tx, actor, audit.Entry{Action: "create", Kind: "SignInLink"})
		return nil
	})
	return link, err
}

// FirstLink makes a link if the store has no user, and else returns none. Making a user ends it.
func (s *Service) FirstLink(ctx context.Context) (link wire.SignInLink, err error) {
	err = s.change(ctx, func(tx *store.Tx) error {
		hasUser, err := tx.Get(`SELECT 1 FROM users LIMIT 1`, nil, new(int64))
		if link = (wire.SignInLink{}); !hasUser {
			link = s.insertLink(tx, kindFirstLink, firstGuest)
		}
		return err
	})
	return link, err
}

func (s *Service) insertLink(tx *store.Tx, kind string, maker audit.Actor) wire.SignInLink {
	code := strings.ToLower(rand.Text())
	insertSession(tx, code, kind, maker, LinkLasts)
	return wire.SignInLink{URL: s.url(LinkPath + code), ExpiresAt: wire.UnixMilli(tx.Now() + LinkLasts.Milliseconds())}
}

func (s *Service) url(path string) string { return strings.TrimRight(s.PublicURL, "/") + path }

// UseLink spends a link's code on a session.
func (s *Service) UseLink(ctx context.Context, code string, from netip.Addr) (session Session, err error) {
	sum := hashOf(code)
	demo := s.DemoCode != "" && sum == hashOf(s.DemoCode)
	if known, err := s.hasSession(ctx, sum); !known && !demo {
		return session, cmp.Or(err, ErrSpentLink)
	}
	err = s.change(ctx, func(tx *store.Tx) error {
		maker := firstGuest
		if !demo {
			var signature string
			found, err := tx.Get(`SELECT name, namespace FROM sessions WHERE hash = $1 AND kind IN ($2, $3) AND expires_at > $4 {for update}`,
				store.Args{sum[:], kindLink, kindFirstLink, tx.Now()}, &signature, &maker.Namespace)
			if !found {
				return cmp.Or(err, ErrSpentLink)
			}
			tx.Exec(`DELETE FROM sessions WHERE hash = $1`, sum[:])
			maker.Name, maker.As = holderOf(kindLink, signature)
		}
		session = openSession(tx, kindGuest, maker, briefSessionLasts, "by a link, from "+from.String())
		return nil
	})
	return session, err
}
