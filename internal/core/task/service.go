// Package task owns tasks: the calls that make and change them, their transitions, and their counts in the ledger.
package task

import (
	"context"
	"sync/atomic"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/parameter"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/store"
)

// Service offers the calls on tasks.
type Service struct {
	// Unseal signs the sealed links in a follow-up's payload, and returns the tokens of all its links.
	// The feature that makes links sets it.
	Unseal func(ctx context.Context, namespace string, payload []byte) (signed []byte, tokens []string, err error)

	db         *store.DB
	targets    *target.Directory
	parameters *catalog.Cache[parameter.Parameter]
	creations  *store.Merger[*creation]
	owners     owners
	restore    atomic.Pointer[knownRestore]
	observer   atomic.Pointer[Observer]
}

// Caller is who makes a call.
type Caller struct {
	audit.Actor
	// Traceparent is the caller's W3C trace context, which deliveries pass on. It may be empty.
	Traceparent string
}

// NewService returns the service.
func NewService(db *store.DB, targets *target.Directory) *Service {
	s := &Service{db: db, targets: targets, parameters: parameter.NewDirectory(), owners: owners{}}
	s.Unseal = func(_ context.Context, _ string, payload []byte) ([]byte, []string, error) { return payload, nil, nil }
	s.restore.Store(new(knownRestore))
	s.creations = store.NewMerger(db, store.Ordinary, s.createAll)
	return s
}
