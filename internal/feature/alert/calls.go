package alert

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Acknowledge stops an alert's repeats, and returns the firings concerned. It still says when they clear, and when another begins.
func (s *Service) Acknowledge(ctx context.Context, actor audit.Actor, name string, request wire.Acknowledgement) (heeded []wire.Firing, err error) {
	err = s.DB.Write(ctx, func(tx *store.Tx) error {
		w, err := s.watchNamed(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		var subjects []string
		heeded = nil
		err = changeBoard(tx, w.Definition, func(b board) {
			for _, f := range b.firing() {
				if request.Subject != "" && request.Subject != f.Subject.Name {
					continue
				}
				if f.AcknowledgedAt == 0 {
					f.AcknowledgedAt, f.AcknowledgedBy, f.AcknowledgedCount = tx.Now(), actor.Signature(), missesOf(f.Figures)
					b[f.Subject], subjects = f, append(subjects, strings.TrimSpace(keyOf(f.Subject)))
				}
				heeded = append(heeded, s.show(w, f))
			}
		})
		switch {
		case err == nil && heeded == nil && request.Subject != "":
			return problem.Conflict("the alert %s is not firing about %s; see what is with: duly status", name, problem.Quote(request.Subject))
		case err == nil && heeded == nil:
			return problem.Conflict("the alert %s is not firing; see what is with: duly status", name)
		case subjects != nil:
			audit.Record(tx, actor, audit.Entry{Action: "acknowledge", Kind: string(wire.KindAlert), Name: name, Version: w.Version, Detail: i18n.TODO(strings.Join(subjects, ", "))})
		}
		return err
	})
	return heeded, err
}

// Test sends a message through each of an alert's routes.
func (s *Service) Test(ctx context.Context, actor audit.Actor, name string) (trials []wire.RouteTestResult, err error) {
	var w *watch
	err = s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		if w, err = s.watchNamed(tx, actor.Namespace, name); err != nil {
			return err
		} else if len(w.targets) == 0 {
			return problem.Conflict("the alert %s has no route; give it via, or route every alert with: duly alert route TARGET", name)
		}
		audit.Record(tx, actor, audit.Entry{Action: "test", Kind: string(wire.KindAlert), Name: name, Version: w.Version})
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, route := range w.targets {
		trials = append(trials, wire.RouteTestResult{Via: route.Name, TestResult: s.sendThrough(ctx, w, route, uuid.NewString(), s.testMessage(w))})
	}
	return trials, nil
}
