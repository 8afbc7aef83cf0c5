package client

import (
	"context"

	"github.com/duly-scheduler/duly/wire"
)

// AcknowledgeAlert stops the repeats of an alert that is firing, and returns the firings concerned.
func (c *Client) AcknowledgeAlert(ctx context.Context, name string, request wire.Acknowledgement) ([]wire.Firing, error) {
	list, err := do[wire.List[wire.Firing]](ctx, c, post(request, "alerts", name, "acknowledge").repeatableIf(true))
	return list.Items, err
}

// TestAlert sends a real message through each of an alert's routes.
func (c *Client) TestAlert(ctx context.Context, name string) ([]wire.RouteTrial, error) {
	list, err := do[wire.List[wire.RouteTrial]](ctx, c, post(nil, "alerts", name, "test"))
	return list.Items, err
}

// PauseAlert turns an alert off.
func (c *Client) PauseAlert(ctx context.Context, name string) (wire.Definition, error) {
	return do[wire.Definition](ctx, c, post(nil, "alerts", name, "pause").repeatableIf(true))
}

// ResumeAlert turns an alert on again.
func (c *Client) ResumeAlert(ctx context.Context, name string) (wire.Definition, error) {
	return do[wire.Definition](ctx, c, post(nil, "alerts", name, "resume").repeatableIf(true))
}

// Checkup goes through the launch checklist against the live set-up.
func (c *Client) Checkup(ctx context.Context) (wire.Checkup, error) {
	return do[wire.Checkup](ctx, c, get(nil, "checkup"))
}
