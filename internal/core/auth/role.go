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

var rolesByRight = map[wire.Right][]wire.Role{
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
	// User is set for a user's session. SSO is also set if that user has no password.
	User, SSO bool
}

// Signature tells the identity from others that have the same name.
func (i Identity) Signature() string { return audit.Sign(i.Name, i.As) }

// isOwner reports whether this is an admin of the default namespace.
// They are an admin of every other namespace too, since someone must make its first token.
func (i Identity) isOwner() bool { return i.Role == wire.Admin && i.Namespace == wire.DefaultNamespace }

// May returns a problem unless the identity has a right in a namespace.
func (i Identity) May(right wire.Right, namespace string) error {
	switch {
	case i.isOwner():
		return nil
	case right == wire.RightOwn:
		return problem.New(http.StatusForbidden, "this needs an admin of the namespace %q; use such a token", wire.DefaultNamespace)
	case i.Namespace != namespace:
		return i.wrongNamespace(namespace)
	case !slices.Contains(rolesByRight[right], i.Role):
		return i.wrongRole(right)
	}
	return nil
}

func (i Identity) wrongNamespace(asked string) error {
	if i.User {
		return problem.New(http.StatusForbidden, "you are a user of the namespace %q, not %s", i.Namespace, problem.Quote(asked))
	}
	return problem.New(http.StatusForbidden, "this token belongs to the namespace %q, not %s; set the header %s, or the flag --namespace",
		i.Namespace, problem.Quote(asked), wire.NamespaceHeader)
}

func (i Identity) wrongRole(right wire.Right) error {
	if i.User {
		return problem.New(http.StatusForbidden, "you have the role %s; ask an admin for the role %s", i.Role, RolesWith(right))
	}
	return problem.New(http.StatusForbidden, "this token has the role %s; use one with the role %s", i.Role, RolesWith(right))
}

func checkRole(role wire.Role) error {
	if !slices.Contains(wire.Roles(), role) {
		return problem.Field("role", "must be %s", problem.Choices(wire.Roles()))
	}
	return nil
}

// RolesWith names the roles that have a right.
func RolesWith(right wire.Right) i18n.Text {
	if right == wire.RightOwn {
		return i18n.Say("admin of the default namespace")
	}
	return problem.Choices(rolesByRight[right])
}
