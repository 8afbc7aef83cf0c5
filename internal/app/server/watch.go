package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/core/target"
)

// Targets reads targets for a program that has no store.
func Targets(secretsDir string) target.Kind {
	kind := newRegistry(Config{SecretsDir: secretsDir}, nil).targets
	kind.Contacts = nil
	return kind
}

// watchLoops watch the other loops, and so have no duty of their own.
func (s *Server) watchLoops() []loop {
	loops := []loop{{name: "watch the duties", every: time.Second, step: once(s.logStuck())}}
	if s.pinger != nil {
		loops = append(loops, loop{name: "ping", every: min(s.pinger.every, time.Second), step: once(s.pinger.step)})
	}
	return loops
}

// awaitFirstTurn returns what a loop calls after each step that went well.
func (s *Server) awaitFirstTurn(duty cluster.Duty) (turned func()) {
	if duty != cluster.DutyDispatcher && duty != cluster.DutyScheduler {
		return func() {}
	}
	s.unturned.Add(1)
	return sync.OnceFunc(func() { s.unturned.Add(-1) })
}

// turning reports whether the node is known to be doing its work.
func (s *Server) turning() bool {
	return s.member.Lease().Valid() && s.unturned.Load() == 0 && len(s.member.Stuck()) == 0
}

func (s *Server) logStuck() func(context.Context) error {
	var before []string
	return func(context.Context) error {
		stuck := s.member.Stuck()
		for _, duty := range stuck {
			if !slices.Contains(before, duty) {
				s.config.Log.Error("a duty has stopped turning; look for a lock or a long transaction in the store, or restart this node",
					"duty", duty)
			}
		}
		for _, duty := range before {
			if !slices.Contains(stuck, duty) {
				s.config.Log.Info("a duty is turning again", "duty", duty)
			}
		}
		before = stuck
		return nil
	}
}
