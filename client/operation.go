package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/duly-scheduler/duly/wire"
)

// Call makes any operation that package wire declares. name is for the variable in its path, if it has one.
// The Client's methods are shorter ways to the same.
func Call[Query, Body, Reply any](
	ctx context.Context, c *Client, op wire.Operation[Query, Body, Reply], name string, query Query, body Body,
) (Reply, error) {
	return do(ctx, c, of(op).on(name).with(query).sending(body))
}

// call is one request of the API.
type call struct {
	method string
	// path may have a variable, for which name stands.
	path, name  string
	query       url.Values
	body        any
	ifMatch     string
	ifNoneMatch string
	// repeatable says that making the call twice has the effect of making it once.
	repeatable bool
}

// typedCall is a call that takes only its operation's query and body.
type typedCall[Query, Body, Reply any] struct {
	call
	mayBeEmpty bool
}

func of[Q, B, R any](op wire.Operation[Q, B, R]) typedCall[Q, B, R] {
	return typedCall[Q, B, R]{
		call:       call{method: op.Method, path: op.Path, repeatable: op.Repeatable || op.Method == http.MethodGet},
		mayBeEmpty: slices.Contains(op.Statuses, http.StatusNoContent),
	}
}

func (t typedCall[Q, B, R]) on(name string) typedCall[Q, B, R] {
	t.name = name
	return t
}

func (t typedCall[Q, B, R]) with(query Q) typedCall[Q, B, R] {
	t.query = queryOf(query)
	return t
}

func (t typedCall[Q, B, R]) sending(body B) typedCall[Q, B, R] {
	switch given := any(body).(type) {
	case wire.None:
	case wire.Document:
		t.body = given.RawMessage
	default:
		t.body = body
	}
	return t
}

// repeatableIf is for an operation whose body decides that.
func (t typedCall[Q, B, R]) repeatableIf(safe bool) typedCall[Q, B, R] {
	t.repeatable = safe
	return t
}

func (t typedCall[Q, B, R]) when(conditions []Condition) typedCall[Q, B, R] {
	for _, condition := range conditions {
		condition(&t.call)
	}
	return t
}

// do makes a call and decodes its reply.
func do[Q, B, R any](ctx context.Context, c *Client, t typedCall[Q, B, R]) (R, error) {
	var reply, none R
	body, err := c.send(ctx, t.call)
	if err != nil {
		return none, err
	}
	if _, ignored := any(reply).(wire.None); ignored || (len(body) == 0 && t.mayBeEmpty) {
		return none, nil
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return none, fmt.Errorf("the reply is not from Duly's API; check the server's URL: %w", err)
	}
	return reply, nil
}
