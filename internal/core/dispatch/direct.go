package dispatch

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Test sends one message through a channel or an http target, bypassing the queue and its limits. Only the audit log records it.
func (d *Dispatcher) Test(ctx context.Context, actor audit.Actor, name string, test wire.TestMessage) (wire.TestResult, error) {
	var t *target.Target
	var language i18n.Language
	err := d.DB.Write(ctx, func(tx *store.Tx) error {
		targets, err := d.Targets.Current(tx)
		if err != nil {
			return err
		}
		t = targets.In(actor.Namespace)[name]
		if t == nil || t.Deleted {
			return catalog.Missing(catalog.Key{Kind: wire.KindTarget, Name: name})
		}
		if !t.CarriesMessages() {
			return problem.Conflict("a target of the type %s carries no messages; "+
				"try it with a task: duly task add --target %s --after 0s", t.Type, name)
		}
		language = targets.Locale(actor.Namespace).Language
		audit.Record(tx, actor, audit.Entry{Action: "test", Kind: string(wire.KindTarget), Name: name, Version: t.Version})
		return nil
	})
	if err != nil {
		return wire.TestResult{}, err
	}
	title, body := language.TestMessage()
	payload, err := wire.Marshal(wire.Message{To: test.To, Title: cmp.Or(test.Title, title), Body: cmp.Or(test.Body, body)})
	if err != nil {
		return wire.TestResult{}, err
	}
	id := uuid.Must(uuid.NewV7()).String()
	outcome := d.Kind.SendNow(ctx, t, id, task.DerivedPrefix+"test:"+id, payload)
	return wire.TestResult{Outcome: outcome.Kind, Detail: i18n.Reader(ctx).Words(outcome.Detail)}, nil
}
