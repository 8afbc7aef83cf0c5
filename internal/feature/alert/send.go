package alert

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// routeTimeout keeps a route that hangs from holding up the second for long, whatever its own timeout.
const routeTimeout = 15 * time.Second

// settler applies settle to an alert's board, wherever that is kept.
type settler func(w *watch, settle func(b board, now int64))

// announce logs the firings that have changed. If any are due, it starts their message, and then records how that went.
func (s *Service) announce(w *watch, changed, due []firing, record settler) {
	for _, f := range changed {
		s.logChange(w, f)
	}
	if len(due) == 0 {
		return
	}
	s.sending.Go(func() {
		via, failure := s.send(w, due)
		record(w, func(b board, now int64) { b.settle(due, via, failure, now) })
	})
}

func (s *Service) logChange(w *watch, f firing) {
	shown := s.show(w, f, i18n.English)
	log := s.Log.With("namespace", w.Namespace, "alert", w.Name, "subject", nameOf(f.Subject))
	switch {
	case f.isCleared():
		log.Info("alert cleared")
	case len(w.targets) == 0:
		log.Error("alert firing, and nobody is being told", "message", shown.Message, "command", shown.Command)
	default:
		log.Error("alert firing", "message", shown.Message, "command", shown.Command)
	}
}

// send tries each route until one accepts. After an unknown outcome it goes on too: two copies are better than none.
func (s *Service) send(w *watch, due []firing) (via string, failure i18n.Text) {
	message := s.message(w, due)
	var failures []i18n.Text
	for _, route := range w.targets {
		outcome := s.sendThrough(context.Background(), w, route, deliveryID(w, due), message)
		if outcome.Kind == wire.OutcomeAccepted {
			s.Log.Info("alert sent", "namespace", w.Namespace, "alert", w.Name, "state", message.State, "via", route.Name)
			return route.Name, i18n.Text{}
		}
		s.Log.Warn("an alert's route did not accept its message",
			"namespace", w.Namespace, "alert", w.Name, "via", route.Name, "reason", outcome.Detail.String())
		failures = append(failures, i18n.Say("%s: %s", route.Name, outcome.Detail))
	}
	return "", i18n.Join("%s; %s", failures...)
}

func (s *Service) sendThrough(ctx context.Context, w *watch, route *target.Target, id string, message wire.AlertMessage) target.Outcome {
	if !route.CarriesMessages() {
		detail := i18n.Say("a target of the type %s carries no messages; name a channel or an http target", route.Type)
		return target.Outcome{Kind: wire.OutcomeRefused, Detail: detail}
	}
	payload, err := wire.Marshal(message)
	if err != nil {
		return target.Refused(err)
	}
	ctx, cancel := context.WithTimeout(ctx, routeTimeout)
	defer cancel()
	return s.Kind.SendNow(ctx, route, id, task.DerivedPrefix+"alert:"+w.Name, payload)
}

// deliveryID is the same for each try at one message, from any node, and differs for a repeat.
func deliveryID(w *watch, due []firing) string {
	name := fmt.Append(nil, w.ID)
	for _, f := range due {
		name = fmt.Append(name, f.Subject, f.Since, f.ToldAt, f.ClearedAt)
	}
	return uuid.NewSHA1(uuid.NameSpaceOID, name).String()
}
