package alert

import (
	"context"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Acknowledge stops an alert's repeats, and returns the firings concerned. The alert still says when they clear, and when another begins.
func (s *Service) Acknowledge(ctx context.Context, actor audit.Actor, name string, request wire.Acknowledgement) ([]wire.Firing, error) {
	var shown []wire.Firing
	err := s.DB.Write(ctx, func(tx *store.Tx) error {
		w, err := s.watchNamed(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		var all, fresh []firing
		err = changeBoard(tx, w.Definition, func(b board) {
			all, fresh = b.acknowledge(request.Subject, actor.Signature(), tx.Now())
		})
		if err != nil {
			return err
		}
		if len(all) == 0 {
			return notFiring(name, request.Subject)
		}
		if len(fresh) > 0 {
			w.audit(tx, actor, "acknowledge", subjectsOf(fresh))
		}
		shown = make([]wire.Firing, len(all))
		for i, f := range all {
			shown[i] = s.show(w, f, i18n.Reader(ctx))
		}
		return nil
	})
	return shown, err
}

func notFiring(name, subject string) error {
	if subject != "" {
		return problem.Conflict("the alert %s is not firing about %s; see what is with: duly status", name, problem.Quote(subject))
	}
	return problem.Conflict("the alert %s is not firing; see what is with: duly status", name)
}

func subjectsOf(firings []firing) i18n.Text {
	subjects := make([]i18n.Text, len(firings))
	for i, f := range firings {
		subjects[i] = subjectText(f.Subject)
	}
	return i18n.Join("list|%s, %s", subjects...)
}

func (w *watch) audit(tx *store.Tx, actor audit.Actor, action string, detail i18n.Text) {
	audit.Record(tx, actor, audit.Entry{Action: action, Kind: string(wire.KindAlert), Name: w.Name, Version: w.Version, Detail: detail})
}

// Test sends a message through each of an alert's routes.
func (s *Service) Test(ctx context.Context, actor audit.Actor, name string) ([]wire.RouteTestResult, error) {
	var w *watch
	err := s.DB.Write(ctx, func(tx *store.Tx) (err error) {
		w, err = s.watchNamed(tx, actor.Namespace, name)
		if err != nil {
			return err
		}
		if len(w.targets) == 0 {
			return problem.Conflict("the alert %s has no route; give it via, or route every alert with: duly alert route TARGET", name)
		}
		w.audit(tx, actor, "test", i18n.Text{})
		return nil
	})
	if err != nil {
		return nil, err
	}
	var results []wire.RouteTestResult
	for _, route := range w.targets {
		outcome := s.sendThrough(ctx, w, route, uuid.NewString(), s.testMessage(w))
		result := wire.TestResult{Outcome: outcome.Kind, Detail: i18n.Reader(ctx).Words(outcome.Detail)}
		results = append(results, wire.RouteTestResult{Via: route.Name, TestResult: result})
	}
	return results, nil
}
