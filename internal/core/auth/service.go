package auth

import (
	"context"
	"crypto/sha256"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/duly-scheduler/duly/internal/store"
)

// Service keeps tokens, users and namespaces.
type Service struct {
	db *store.DB
	// ProvideDefaults, unless it is nil, gives a new namespace the definitions that every namespace has.
	ProvideDefaults func(tx *store.Tx, namespace string) error
	// PublicURL begins sign-in links, and the address to which a provider sends people back.
	PublicURL string
	// DemoCode, unless it is empty, is the code of a sign-in link that can be used any number of times.
	DemoCode string
	cost     cost
	// hasSSO says that users without a password can sign in.
	hasSSO    bool
	hashSlots *semaphore.Weighted
	// configuredToken is the hash of the admin token from the environment. It is not stored, so changing it ends it.
	configuredToken *hash
	identities      atomic.Pointer[identityCache]
	// namespaces gives the store.Era in which each was seen to exist. A namespace is never removed.
	namespaces sync.Map
}

// hash is what is kept of a token. A token is 130 random bits, so a fast hash protects it as well as a slow one would.
type hash [sha256.Size]byte

func hashOf(token string) hash { return sha256.Sum256([]byte(token)) }

// New returns the service. adminToken, unless empty, is accepted as an admin of the default namespace.
func New(db *store.DB, adminToken string) *Service {
	s := &Service{db: db, cost: usualCost, hashSlots: semaphore.NewWeighted(hashesAtOnce)}
	if adminToken != "" {
		s.configuredToken = new(hashOf(adminToken))
	}
	s.identities.Store(new(identityCache))
	db.Listen(store.TopicTokens, func(store.Signal) { s.identities.Store(new(identityCache)) })
	return s
}

// writeInTurn changes users, sessions or guesses, or revokes a token.
// Such writes take turns on all nodes, so none reads what another is changing.
func (s *Service) writeInTurn(ctx context.Context, fn func(*store.Tx) error) error {
	return s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
		tx.Lock(store.LockUsers)
		return fn(tx)
	})
}
