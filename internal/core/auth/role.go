// Package auth knows who is calling and what they may do: tokens, users and their sessions, roles and namespaces.
package auth

import (
	"net/http"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/wire"
)

var holders = map[wire.Right][]wire.Role{
	wire.RightRead:       wire.Roles(),
	wire.RightProduce:    {wire.Producer, wire.Operator, wire.Admin},
	wire.RightEdit:       {wire.Editor, wire.Operator, wire.Admin},
	wire.RightOperate:    {wire.Operator, wire.Admin},
	wire.RightAdminister: {wire.Admin},
}

// Identity is who a token or a session stands for.
type Identity struct {
	Name      string
	As        wire.Acting
	Namespace string
	Role      wire.Role
	// Scope is nil unless it is a token that has one.
	Scope *scope.Scope
	// User is set for a user's session, and SSO too if they have no password.
	User, SSO bool
}

// Signature tells it from others of its name.
func (i Identity) Signature() string { return audit.Sign(i.Name, i.As) }

// owner reports an admin of the default namespace, who is one of every other too: someone must make its first token.
func (i Identity) owner() bool { return i.Role == wire.Admin && i.Namespace == wire.DefaultNamespace }

// May returns a problem unless the identity has a right in a namespace.
func (i Identity) May(right wire.Right, namespace string) error {
	switch {
	case i.owner():
		return nil
	case i.User && right != wire.RightOwn && i.Namespace != namespace:
		return problem.New(http.StatusForbidden, "you are a user of the namespace %q, not %s", i.Namespace, problem.Quote(namespace))
	case i.User && right != wire.RightOwn && !slices.Contains(holders[right], i.Role):
		return problem.New(http.StatusForbidden, "you have the role %s; ask an admin for the role %s", i.Role, problem.Choices(holders[right]))
	case right == wire.RightOwn:
		return problem.New(http.StatusForbidden, "this needs an admin of the namespace %q; use such a token", wire.DefaultNamespace)
	case i.Namespace != namespace:
		return problem.New(http.StatusForbidden, "this token belongs to the namespace %q, not %s; set the header %s, or the flag --namespace",
			i.Namespace, problem.Quote(namespace), wire.NamespaceHeader)
	case !slices.Contains(holders[right], i.Role):
		return problem.New(http.StatusForbidden, "this token has the role %s; use one with the role %s", i.Role, problem.Choices(holders[right]))
	}
	return nil
}

func checkRole(role wire.Role) error {
	if !slices.Contains(wire.Roles(), role) {
		return problem.Field("role", "must be %s", problem.Choices(wire.Roles()))
	}
	return nil
}

// RolesWith names those that have a right, for the API's description.
func RolesWith(r wire.Right) i18n.Text {
	if r == wire.RightOwn {
		return i18n.TODO("admin of the default namespace")
	}
	return problem.Choices(holders[r])
}
