package target

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/outbound"
	"github.com/duly-scheduler/duly/internal/problem"
	"github.com/duly-scheduler/duly/internal/secret"
	"github.com/duly-scheduler/duly/internal/strictjson"
	"github.com/duly-scheduler/duly/wire"
)

const maxDetailBytes = 500

// Connection reaches one version of a target and its guard. Whatever it reports is fit to store and to show.
type Connection struct {
	sender  Sender
	guard   *outbound.Endpoint
	secrets secret.Scrubber
}

// Connect resolves a target's secrets as they are now.
func (k Kind) Connect(t *Target) (*Connection, error) {
	d, err := k.read(t.Document)
	if err != nil {
		return nil, err
	}
	return k.connect(t.Namespace, d)
}

func (k Kind) connect(namespace string, d *document) (_ *Connection, err error) {
	if err := k.Off[d.Type]; err != nil {
		return nil, problem.Field("type", "%s", err)
	}
	var c Connection
	if err := k.Vault.Resolve(namespace, d.secrets(), &c.secrets); err != nil {
		return nil, err
	}
	if d.Guard != nil {
		if c.guard, err = outbound.NewEndpoint(http.MethodPost, d.Guard.URL, d.Guard.Headers, &c.secrets); err != nil {
			return nil, problem.Under("guard", err)
		}
	}
	if c.sender, err = d.settings.Open(&c.secrets); err != nil {
		return nil, err
	}
	return &c, nil
}

// Close is called after the last use.
func (c *Connection) Close() {
	c.sender.Close()
	if c.guard != nil {
		c.guard.Close()
	}
}

// SameSecrets reports whether no secret has been rotated between the two.
func (c *Connection) SameSecrets(other *Connection) bool { return c.secrets.Equal(&other.secrets) }

// Local reports whether the work of a send goes on in this node.
func (c *Connection) Local() bool {
	_, local := c.sender.(Local)
	return local
}

// Send sends once.
func (c *Connection) Send(ctx context.Context, delivery Delivery) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			outcome = Outcome{Kind: wire.OutcomeUnknown, Detail: fmt.Sprint("the sender crashed: ", cause)}
		}
		outcome = c.clean(outcome)
	}()
	return c.sender.Send(ctx, delivery)
}

// Ask asks the guard, which there must be, about a task. If the answer is not yes, the outcome is that of the attempt.
func (c *Connection) Ask(ctx context.Context, task wire.Task, delivery Delivery) (proceed bool, outcome Outcome) {
	answer, err := c.ask(ctx, task, delivery)
	switch {
	case err != nil:
		return false, c.clean(Outcome{Kind: wire.OutcomeFailed, Detail: "the guard failed: " + err.Error()})
	case !*answer.Proceed:
		return false, c.clean(Outcome{Kind: wire.OutcomeSkipped, Detail: strings.TrimSuffix("the guard said no: "+answer.Reason, ": ")})
	}
	return true, Outcome{}
}

func (c *Connection) ask(ctx context.Context, task wire.Task, delivery Delivery) (answer wire.GuardAnswer, err error) {
	body, err := wire.Marshal(task)
	if err != nil {
		return answer, err
	}
	header := outbound.Header{}.With("Traceparent", delivery.Traceparent)
	if signer, ok := c.sender.(Signer); ok {
		// Under the delivery's own id, a receiver that de-duplicates would drop the delivery that follows.
		header = signer.Sign(header, fmt.Sprintf("guard_%s_%d", delivery.ID, delivery.Attempt), body)
	}
	reply, err := c.guard.Send(ctx, header, body)
	switch {
	case err != nil:
		return answer, err
	case reply.Status/100 != 2:
		return answer, fmt.Errorf("%s", reply)
	case json.Unmarshal(trimReply(reply.Body), &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.Proceed == nil:
		return answer, fmt.Errorf(`it must answer {"proceed": true} or {"proceed": false}, not: %s`, reply.Body)
	}
	return answer, nil
}

// clean removes secrets before it shortens, so that no half of one is left.
func (c *Connection) clean(outcome Outcome) Outcome {
	outcome.Detail = Printable(c.secrets.Scrub(outcome.Detail))
	// PostgreSQL's text holds neither NUL nor invalid bytes.
	outcome.Output = strings.ToValidUTF8(strings.ReplaceAll(c.secrets.Scrub(outcome.Output), "\x00", "\xff"), "\ufffd")
	if len(outcome.Result) > 0 {
		outcome.Result = trimReply([]byte(c.secrets.Scrub(string(outcome.Result))))
		if strictjson.Decode(outcome.Result, new(jsontext.Value)) != nil || strictjson.CheckDepth("result", outcome.Result) != nil {
			outcome.Result = nil
		}
	}
	return outcome
}

// trimReply removes what may surround a receiver's JSON. Some frameworks write a byte order mark.
func trimReply(body []byte) []byte { return bytes.Trim(body, "\ufeff \t\r\n") }

// Printable makes outside text fit for a task's history: valid, on one line, and short.
func Printable(text string) string {
	long := len(text) > maxDetailBytes
	if long {
		text = strings.ToValidUTF8(text[:maxDetailBytes], "") + "…"
	}
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}
