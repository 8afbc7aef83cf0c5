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

// Guard asks the user's system whether a task is still needed. It needs no Close: one that is dropped closes its own connections.
type Guard struct {
	// It has one of endpoint and query.
	endpoint *Endpoint
	query    *guardQuery
	secrets  *secret.Scrubber
}

// OpenGuard checks a guard that is not a target's own, and resolves its secrets as they are now.
func (k Kind) OpenGuard(namespace string, spec GuardSpec) (*Guard, error) {
	// Resolving writes the secrets into the spec, so it must share nothing with the caller's.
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

// Guard returns the target's own guard, or nil.
func (c *Connection) Guard() *Guard { return c.guard }

// Ask asks a guard about one of the target's tasks. If the answer is not yes, the outcome is that of the attempt.
func (c *Connection) Ask(ctx context.Context, guard *Guard, task wire.Task, delivery Delivery) (proceed bool, outcome Outcome) {
	answer, err := c.ask(ctx, guard, task, delivery)
	switch {
	case isUnfitTask(err), errors.Is(err, userdb.ErrNoField):
		outcome = Outcome{Kind: wire.OutcomeRefused, Detail: i18n.Say("the guard cannot be asked: %s", err), TaskOnly: true}
	case errors.Is(err, outbound.ErrDeclined):
		outcome = Outcome{Kind: wire.OutcomeThrottled, Detail: i18n.Say("the guard: %s", err), RetryAfter: declinedWait}
	case err != nil:
		_, answered := errors.AsType[badAnswerError](err)
		outcome = Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say("the guard failed: %s", err), Answered: answered}
	case !answer.proceed && answer.reason.IsZero():
		outcome = Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.Say("the guard said no")}
	case !answer.proceed:
		outcome = Outcome{Kind: wire.OutcomeSkipped, Detail: i18n.Say("the guard said no: %s", answer.reason)}
	default:
		return true, Outcome{}
	}
	outcome.Detail = outcome.Detail.Map(guard.secrets.Scrub)
	return false, c.clean(outcome)
}

// guardAnswer is what either kind of guard says.
type guardAnswer struct {
	proceed bool
	reason  i18n.Text
}

func (c *Connection) ask(ctx context.Context, guard *Guard, task wire.Task, delivery Delivery) (guardAnswer, error) {
	if guard.query != nil {
		return guard.query.ask(ctx, task)
	}
	body, err := wire.Marshal(task)
	if err != nil {
		return guardAnswer{}, err
	}
	header := outbound.Header{}.With("Traceparent", delivery.Traceparent)
	// Only the target's own guard gets its signature. Someone else may have chosen the URL of another guard.
	if signer, ok := c.sender.(Signer); ok && guard == c.guard {
		// The question has its own id. Otherwise a receiver that de-duplicates would drop the delivery that follows.
		header = signer.Sign(header, fmt.Sprintf("guard_%s_%d", delivery.ID, delivery.Attempt), body)
	}
	// A policy's guard is asked about each step of a digest, and each step has its own id and payload.
	delivery.TaskID = task.ID
	delivery.Payload = task.Payload
	reply, err := guard.endpoint.Send(ctx, delivery, header, body)
	if err != nil {
		return guardAnswer{}, err
	}
	return readGuardReply(reply)
}

func readGuardReply(reply outbound.Reply) (guardAnswer, error) {
	if reply.Status/100 != 2 {
		status := reply.Summary()
		if reply.Unavailable() {
			return guardAnswer{}, status.Err()
		}
		return guardAnswer{}, badAnswerError{status}
	}
	// Beside a reported failure, "proceed" is only the default value of a field.
	if reply.ReportsFailure() {
		return guardAnswer{}, badAnswerError{i18n.Say("%s, but the receiver reports a failure: %s", reply.Summary(), reply.Message())}
	}
	body := reply.Text()
	if len(body) == 0 {
		return guardAnswer{}, badAnswerError{i18n.Say(`it must answer {"proceed": true} or {"proceed": false}, not:`)}
	}
	var answer wire.GuardAnswer
	err := json.Unmarshal(body, &answer, jsontext.AllowInvalidUTF8(true))
	if err != nil || answer.Proceed == nil {
		return guardAnswer{}, badAnswerError{i18n.Say(`it must answer {"proceed": true} or {"proceed": false}, not: %s`, string(body))}
	}
	return guardAnswer{proceed: *answer.Proceed, reason: i18n.Verbatim(strings.TrimSuffix(answer.Reason, ": "))}, nil
}

// badAnswerError comes from a guard that was reached, and that may still answer well for another task.
type badAnswerError struct{ text i18n.Text }

func (e badAnswerError) Text() i18n.Text { return e.text }
func (e badAnswerError) Error() string   { return e.text.String() }
