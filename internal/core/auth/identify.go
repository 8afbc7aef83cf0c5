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

// cacheFor is how long a node goes on accepting a token that another has revoked, if the signal is lost.
const cacheFor = time.Second

// identityCache has the tokens that have been looked up since the last revocation.
type identityCache struct {
	entries sync.Map // from hash to cachedIdentity
	lookUps singleflight.Group
}

type cachedIdentity struct {
	identity Identity
	readAt   time.Time
	// expiresAt is when a session ends, by the store's clock.
	expiresAt int64
	era       store.Era
}

func (c cachedIdentity) isFresh(db *store.DB) bool {
	return time.Since(c.readAt) < cacheFor && db.Now() < c.expiresAt && c.era == db.Era()
}

// Authorize returns who a token stands for, if they have a right in the whole of a namespace.
func (s *Service) Authorize(ctx context.Context, token, namespace string, right wire.Right) (Identity, error) {
	identity, err := s.AuthorizeScoped(ctx, token, namespace, right)
	if err != nil {
		return identity, err
	}
	return identity, identity.checkUnscoped()
}

// AuthorizeScoped is Authorize for a caller that keeps to the identity's scope.
func (s *Service) AuthorizeScoped(ctx context.Context, token, namespace string, right wire.Right) (Identity, error) {
	identity, err := s.Identify(ctx, token)
	if err != nil {
		return identity, err
	}
	if err := identity.May(right, namespace); err != nil {
		return identity, err
	}
	if identity.Namespace != namespace && right != wire.RightOwn {
		return identity, s.checkNamespace(ctx, namespace)
	}
	return identity, nil
}

// Identify returns who a token, or a session's secret, stands for.
func (s *Service) Identify(ctx context.Context, token string) (Identity, error) {
	if token == "" {
		return Identity{}, problem.New(http.StatusUnauthorized,
			"a token is needed; send the header Authorization: Bearer TOKEN, or set DULY_TOKEN")
	}
	sum := hashOf(token)
	if s.configuredToken != nil && sum == *s.configuredToken {
		return Identity{Name: firstAdmin, As: asToken(wire.ConfiguredToken), Namespace: wire.DefaultNamespace, Role: wire.Admin}, nil
	}
	// A revocation replaces the cache. So a look-up that began before it is stored only in the old cache, which nobody reads.
	cache := s.identities.Load()
	if entry, found := cache.entries.Load(sum); found {
		if cached := entry.(cachedIdentity); cached.isFresh(s.db) {
			return cached.identity, nil
		}
	}
	// Other requests may be waiting for this look-up, so it does not end with this one.
	identity, err, _ := cache.lookUps.Do(string(sum[:]), func() (any, error) {
		return s.lookUp(context.WithoutCancel(ctx), cache, token)
	})
	return identity.(Identity), err
}

// lookUp reads a token or a session from the store, and caches it.
func (s *Service) lookUp(ctx context.Context, cache *identityCache, token string) (Identity, error) {
	sum := hashOf(token)
	entry := cachedIdentity{readAt: time.Now(), expiresAt: math.MaxInt64, era: s.db.Era()}
	err := s.db.Read(ctx, func(tx *store.Tx) (err error) {
		if strings.HasPrefix(token, sessionPrefix) {
			entry.identity, entry.expiresAt, err = readSession(tx, sum)
		} else {
			entry.identity, err = readToken(tx, sum)
		}
		return err
	})
	if err != nil {
		return Identity{}, err
	}
	cache.entries.Store(sum, entry)
	return entry.identity, nil
}

func readToken(tx *store.Tx, sum hash) (Identity, error) {
	var identity Identity
	var id, storedScope string
	found, err := tx.Get(`SELECT id, name, namespace, role, scope FROM tokens WHERE hash = $1 AND revoked_at = 0`,
		store.Args{sum[:]}, &id, &identity.Name, &identity.Namespace, &identity.Role, &storedScope)
	if err != nil {
		return Identity{}, err
	}
	if !found {
		return Identity{}, problem.New(http.StatusUnauthorized,
			"the token is not valid here, or has been revoked; ask an admin for another")
	}
	identity.As = asToken(id)
	identity.Scope, err = decodeScope(storedScope)
	return identity, err
}
