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
	// Furnish, unless it is nil, gives a new namespace what each has.
	Furnish func(tx *store.Tx, namespace string) error
	// PublicURL begins sign-in links, and the address to which a provider sends people back.
	PublicURL string
	// DemoCode, unless it is empty, is that of a link which is never spent.
	DemoCode string
	cost     cost
	// hasSSO says that users without a password can sign in.
	hasSSO  bool
	hashing *semaphore.Weighted
	// configured is the hash of the admin token from the environment. It is not stored, so changing it ends it.
	configured *hash
	trusted    atomic.Pointer[trusted]
	namespaces sync.Map // the store.Era in which each was seen to exist; none is ever removed
}

// A token is 130 random bits, so a fast hash protects it as well as a slow one would.
type hash [sha256.Size]byte

func hashOf(token string) hash { return sha256.Sum256([]byte(token)) }

// New returns the service. adminToken, unless empty, is accepted as an admin of the default namespace.
func New(db *store.DB, adminToken string) *Service {
	s := &Service{db: db, cost: usualCost, hashing: semaphore.NewWeighted(hashesAtOnce)}
	if adminToken != "" {
		s.configured = new(hashOf(adminToken))
	}
	s.trusted.Store(new(trusted))
	db.Listen(store.TopicTokens, func(store.Signal) { s.trusted.Store(new(trusted)) })
	return s
}

// change is a write to users, sessions or guesses, or a revocation. They take turns, so none works from what another is changing.
func (s *Service) change(ctx context.Context, fn func(*store.Tx) error) error {
	return s.db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) error {
		tx.Lock(store.LockUsers)
		return fn(tx)
	})
}
