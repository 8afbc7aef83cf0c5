package auth

import (
	"context"
	"math"
	"net/http"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// trustFor is how long a node goes on accepting a token that another has revoked, if the signal is lost.
const trustFor = time.Second

// trusted is the tokens that have been looked up since the last revocation.
type trusted struct {
	sync.Map // hash to trust
	lookUps  singleflight.Group
}

type trust struct {
	identity  Identity
	since     time.Time
	expiresAt int64
	era       store.Era
}

func (t trust) holds(db *store.DB) bool {
	return time.Since(t.since) < trustFor && db.Now() < t.expiresAt && t.era == db.Era()
}

// Authorize returns who a token stands for, if they have a right in the whole of a namespace.
func (s *Service) Authorize(ctx context.Context, token, namespace string, right wire.Right) (Identity, error) {
	identity, err := s.AuthorizeScoped(ctx, token, namespace, right)
	if err == nil {
		err = identity.unscoped()
	}
	return identity, err
}

// AuthorizeScoped is Authorize for a caller that keeps to the identity's scope.
func (s *Service) AuthorizeScoped(ctx context.Context, token, namespace string, right wire.Right) (Identity, error) {
	identity, err := s.Identify(ctx, token)
	if err == nil {
		err = identity.May(right, namespace)
	}
	if err == nil && identity.Namespace != namespace && right != wire.RightOwn {
		err = s.checkNamespace(ctx, namespace)
	}
	return identity, err
}

// Identify returns who a token, or a session's secret, stands for.
func (s *Service) Identify(ctx context.Context, token string) (Identity, error) {
	if token == "" {
		return Identity{}, problem.New(http.StatusUnauthorized, "a token is needed; send the header Authorization: Bearer TOKEN, or set DULY_TOKEN")
	}
	sum := hashOf(token)
	if s.configured != nil && sum == *s.configured {
		return Identity{Name: firstAdmin, As: asToken(wire.ConfiguredToken), Namespace: wire.DefaultNamespace, Role: wire.Admin}, nil
	}
	// A revocation replaces the map, so a look-up that it overtakes is remembered only in the old one.
	trusted := s.trusted.Load()
	if known, ok := trusted.Load(sum); ok && known.(trust).holds(s.db) {
		return known.(trust).identity, nil
	}
	fresh, err, _ := trusted.lookUps.Do(string(sum[:]), func() (any, error) { return s.lookUp(context.WithoutCancel(ctx), trusted, token) })
	return fresh.(Identity), err
}

func (s *Service) lookUp(ctx context.Context, trusted *trusted, token string) (Identity, error) {
	sum, fresh := hashOf(token), trust{since: time.Now(), expiresAt: math.MaxInt64, era: s.db.Era()}
	err := s.db.Read(ctx, func(tx *store.Tx) error {
		if strings.HasPrefix(token, sessionPrefix) {
			found, err := readSession(tx, sum, &fresh)
			if err == nil && !found {
				return problem.New(http.StatusUnauthorized, "the session has ended; sign in again")
			}
			return err
		}
		var id, scope string
		found, err := tx.Get(`SELECT id, name, namespace, role, scope FROM tokens WHERE hash = $1 AND revoked_at = 0`,
			store.Args{sum[:]}, &id, &fresh.identity.Name, &fresh.identity.Namespace, &fresh.identity.Role, &scope)
		if err == nil && !found {
			return problem.New(http.StatusUnauthorized, "the token is not valid here, or has been revoked; ask an admin for another")
		}
		if err == nil {
			fresh.identity.As = asToken(id)
			fresh.identity.Scope, err = decodeScope(scope)
		}
		return err
	})
	if err != nil {
		return Identity{}, err
	}
	trusted.Store(sum, fresh)
	return fresh.identity, nil
}
