package client

import (
	"context"
	"net/http"

	"github.com/duly-scheduler/duly/wire"
)

// CreateUser makes a user of the console, in the client's namespace.
func (c *Client) CreateUser(ctx context.Context, user wire.NewUser) (wire.User, error) {
	return do[wire.User](ctx, c, post(user, "users"))
}

// Users returns one page of the namespace's users.
func (c *Client) Users(ctx context.Context, page wire.Page) (wire.List[wire.User], error) {
	return do[wire.List[wire.User]](ctx, c, get(queryOf(page), "users"))
}

// User returns one user.
func (c *Client) User(ctx context.Context, name string) (wire.User, error) {
	return do[wire.User](ctx, c, get(nil, "users", name))
}

// EditUser changes a user's role or password.
func (c *Client) EditUser(ctx context.Context, name string, edit wire.UserEdit) (wire.User, error) {
	return do[wire.User](ctx, c, call{method: http.MethodPatch, path: []string{"users", name}, body: edit})
}

// DeleteUser removes a user, and ends their sessions.
func (c *Client) DeleteUser(ctx context.Context, name string) error {
	_, err := c.send(ctx, call{method: http.MethodDelete, path: []string{"users", name}})
	return err
}

// CreateSignInLink makes a link that signs one browser in to the console, as an admin of the client's namespace.
func (c *Client) CreateSignInLink(ctx context.Context) (wire.SignInLink, error) {
	return do[wire.SignInLink](ctx, c, post(nil, "sign-in-links"))
}
