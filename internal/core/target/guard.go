package target

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

// Guard is the user's system, which says whether a task is still needed. One that is dropped closes its connections by itself.
type Guard struct {
	// It has one of endpoint and query.
	endpoint *Endpoint
	query    *guardQuery
	secrets  *secret.Scrubber
}

// OpenGuard checks a guard that is not a target's own, and resolves its secrets as they are now.
func (k Kind) OpenGuard(namespace string, spec GuardSpec) (*Guard, error) {
	spec.Headers = maps.Clone(spec.Headers)
	if spec.TLS != nil {
		spec.TLS = new(*spec.TLS)
	}
	known := new(secret.Scrubber)
	if err := k.Vault.Resolve(namespace, &spec, known); err != nil {
		return nil, problem.Under("guard", err)
	}
	return k.openGuard(namespace, &spec, known)
}

func (k Kind) openGuard(namespace string, spec *GuardSpec, known *secret.Scrubber) (*Guard, error) {
	if spec.Source != "" || spec.Query != "" {
		query, err := k.openGuardQuery(namespace, spec)
		if err != nil {
			return nil, problem.Under("guard", err)
		}
		return &Guard{query: query, secrets: known}, nil
	}
	endpoint, err := NewEndpoint(http.MethodPost, spec.URL, spec.Headers, spec.Network, known)
	if err != nil {
		return nil, problem.Under("guard", err)
	}
	return &Guard{endpoint: endpoint, secrets: known}, nil
}

// Guard returns the target's own, or nil.
func (c *Connection) Guard() *Guard { return c.guard }

// Ask asks a guard about one of the target's tasks. If the answer is not yes, the outcome is that of the attempt.
func (c *Connection) Ask(ctx context.Context, guard *Guard, task wire.Task, delivery Delivery) (proceed bool, outcome Outcome) {
	answer, err := c.ask(ctx, guard, task, delivery)
	switch {
	case errors.Is(err, errUnfit), errors.Is(err, userdb.ErrNoField):
		outcome = Outcome{Kind: wire.OutcomeRefused, Detail: i18n.TODO("the guard cannot be asked: " + err.Error()), TaskOnly: true}
	case errors.Is(err, outbound.ErrDeclined):
		outcome = Outcome{Kind: wire.OutcomeThrottled, Detail: i18n.TODO("the guard: " + err.Error()), RetryAfter: declinedWait}
	case err != nil:
		outcome = Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO("the guard failed: " + err.Error())}
		_, outcome.Answered = errors.AsType[badAnswer](err)
	case !*answer.Proceed:
		outcome = Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.TODO(strings.TrimSuffix("the guard said no: "+answer.Reason, ": "))}
	default:
		return true, Outcome{}
	}
	outcome.Detail = outcome.Detail.Map(guard.secrets.Scrub)
	return false, c.clean(outcome)
}

func (c *Connection) ask(ctx context.Context, guard *Guard, task wire.Task, delivery Delivery) (answer wire.GuardAnswer, err error) {
	if guard.query != nil {
		return guard.query.ask(ctx, task)
	}
	body, err := wire.Marshal(task)
	if err != nil {
		return answer, err
	}
	header := outbound.Header{}.With("Traceparent", delivery.Traceparent)
	// Whoever chose another guard's URL must not be handed requests under the target's key.
	if signer, ok := c.sender.(Signer); ok && guard == c.guard {
		// Under the delivery's own id, a receiver that de-duplicates would drop the delivery that follows.
		header = signer.Sign(header, fmt.Sprintf("guard_%s_%d", delivery.ID, delivery.Attempt), body)
	}
	// A policy's guard is asked about each step of a digest, with a payload of its own.
	delivery.TaskID, delivery.Payload = task.ID, task.Payload
	reply, err := guard.endpoint.Send(ctx, delivery, header, body)
	switch {
	case err != nil:
		return answer, err
	case reply.Status/100 != 2:
		return answer, statusError(reply)
	case reply.ReportsFailure(): // a "proceed" beside that is only a field's default
		return answer, badAnswer(reply.String() + ", but the receiver reports a failure: " + reply.Message())
	case json.Unmarshal(reply.Text(), &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.Proceed == nil:
		return answer, badAnswer(`it must answer {"proceed": true} or {"proceed": false}, not: ` + string(reply.Text()))
	}
	return answer, nil
}

// badAnswer comes from a guard that was reached, and that may yet answer well for another task.
type badAnswer string

func (a badAnswer) Error() string { return string(a) }

func statusError(reply outbound.Reply) error {
	if reply.Unavailable() {
		return errors.New(reply.String())
	}
	return badAnswer(reply.String())
}
