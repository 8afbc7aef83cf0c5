package alert

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/wire"
)

// routeTimeout keeps a route that hangs from holding up the second for long, whatever its own timeout.
const routeTimeout = 15 * time.Second

// announce logs what has changed, and starts the message about due, if there is one. record is called with how that went.
func (s *Service) announce(w *watch, changed, due []firing, record func(*watch, func(b board, now int64))) {
	for _, f := range changed {
		shown := s.show(w, f)
		log := s.Log.With("namespace", w.Namespace, "alert", w.Name, "subject", strings.TrimSpace(keyOf(f.Subject)))
		switch {
		case f.ClearedAt != 0:
			log.Info("alert cleared")
		case len(w.targets) == 0:
			log.Error("alert firing, and nobody is being told", "message", shown.Message, "command", shown.Command)
		default:
			log.Error("alert firing", "message", shown.Message, "command", shown.Command)
		}
	}
	if len(due) > 0 {
		s.sending.Go(func() {
			via, failure := s.send(w, due)
			record(w, func(b board, now int64) { b.settle(due, via, failure, now) })
		})
	}
}

// send tries each route until one accepts. After an unknown outcome it goes on too: two copies are better than none.
func (s *Service) send(w *watch, due []firing) (via, failure string) {
	message := s.message(w, due)
	var failures []string
	for _, route := range w.targets {
		outcome := s.sendThrough(context.Background(), w, route, deliveryID(w, due), message)
		if outcome.Outcome == wire.OutcomeAccepted {
			s.Log.Info("alert sent", "namespace", w.Namespace, "alert", w.Name, "state", message.State, "via", route.Name)
			return route.Name, ""
		}
		s.Log.Warn("an alert's route did not accept its message", "namespace", w.Namespace, "alert", w.Name, "via", route.Name, "reason", outcome.Detail)
		failures = append(failures, fmt.Sprintf("%s: %s", route.Name, outcome.Detail))
	}
	return "", strings.Join(failures, "; ")
}

func (s *Service) sendThrough(ctx context.Context, w *watch, route *target.Target, id string, message wire.AlertMessage) wire.TestResult {
	if !route.CarriesMessages() {
		return wire.TestResult{Outcome: wire.OutcomeRefused, Detail: "a target of the type " + route.Type + " carries no messages; name a channel or an http target"}
	}
	payload, err := wire.Marshal(message)
	if err != nil {
		return wire.TestResult{Outcome: wire.OutcomeRefused, Detail: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, routeTimeout)
	defer cancel()
	outcome := s.Kind.SendNow(ctx, route, id, task.DerivedPrefix+"alert:"+w.Name, payload)
	return wire.TestResult{Outcome: outcome.Kind, Detail: outcome.Detail.TODO()}
}

// deliveryID is the same for each try at one message, from any node, and differs for a repeat.
func deliveryID(w *watch, due []firing) string {
	name := fmt.Append(nil, w.ID)
	for _, f := range due {
		name = fmt.Append(name, f.Subject, f.Since, f.ToldAt, f.ClearedAt)
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, name).String()
}
