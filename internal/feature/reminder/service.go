// Package reminder plans a policy's steps as tasks for each recipient, words them as they are sent, and follows what comes of them.
//
// A reminder's row decides which of its tasks are still wanted. A change cancels the unwanted ones that are waiting.
// Every task is checked against the row again just before it is sent, which stops those that were claimed meanwhile.
//
// A policy's step (policyStep) gives each person one or more messages (plannedStep). Those are adjusted to the present time
// and to the person's history (fit), and each becomes a task (taskStep). Every change to a reminder's steps makes a new plan.
package reminder

import (
	"context"
	"strings"
	"sync"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/sealing"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Config is what the service works with.
type Config struct {
	DB      *store.DB
	Tasks   *task.Service
	Targets target.Kind
	// PublicURL is where recipients reach the server.
	PublicURL string
	// Readers says who may be told of the reminders that scans set. It is nil where there are no scans.
	Readers Readers
}

// Service offers the calls on reminders, and owns their tasks.
type Service struct {
	Config

	policies    *catalog.Cache[policy]
	channels    *target.Directory
	directories *directories
	// versions caches the versions of policies that reminders were planned by. It maps a versionKey to a *policy.
	versions sync.Map
	// linesByVersion maps a versionKey to a *funnelLines.
	linesByVersion sync.Map
	links          linkSigner
	guards         openCache[*target.Guard]
	// receiptConnections are for asking a channel whether a message was read.
	receiptConnections openCache[*target.Connection]
	// prunedUpTo belongs to the loop that calls Prune.
	prunedUpTo pruneCursor
}

// NewService returns the service, and makes it the owner of the steps' tasks.
func NewService(ctx context.Context, config Config) (*Service, error) {
	if config.Readers == nil {
		config.Readers = noReaders{}
	}
	s := &Service{
		Config:      config,
		policies:    catalog.NewCache(wire.KindPolicy, compilePolicy),
		channels:    config.Targets.NewDirectory(),
		directories: newDirectories(),
		links:       linkSigner{base: strings.TrimRight(config.PublicURL, "/") + LinkPath},
	}
	config.Tasks.Own(wire.KindPolicy, s)
	config.Tasks.Unseal = s.unsealForSending
	err := config.DB.Write(ctx, func(tx *store.Tx) (err error) {
		s.links.key, err = sealing.LinkKey(tx)
		return err
	})
	return s, err
}

type versionKey struct {
	era         store.Era
	id, version int64
}

// version returns one version of a policy.
func (s *Service) version(tx *store.Tx, id, version int64) (*policy, error) {
	key := versionKey{tx.Era(), id, version}
	if p, known := s.versions.Load(key); known {
		return p.(*policy), nil
	}
	d, err := catalog.Version(tx, id, version)
	if err != nil {
		return nil, err
	}
	p := compilePolicy(d)
	s.versions.Store(key, p)
	return p, nil
}

// currentPolicyIn returns a policy's newest version. It renews the snapshot if the policy was made after that was taken.
func currentPolicyIn(tx *store.Tx, policies *catalog.Snapshot[policy], id int64) (*policy, error) {
	if p := policies.ByID(id); p != nil {
		return p, nil
	}
	policies, err := policies.Renew(tx)
	if err != nil {
		return nil, err
	}
	return policies.ByID(id), nil
}

// Calendars names the calendars that a namespace's policies use.
func (s *Service) Calendars(tx *store.Tx, namespace string) (names []string, err error) {
	policies, err := s.policies.Current(tx)
	if err != nil {
		return nil, err
	}
	for _, p := range policies.In(namespace) {
		if !p.Deleted && p.Calendar != "" {
			names = append(names, p.Calendar)
		}
	}
	return names, nil
}
