package auth

import (
	"cmp"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// These checks run after a change, in its transaction, so a refusal rolls the change back.
// Such changes take turns on all nodes. So if two admins remove each other at once, the second is refused.

// keepAnAdminAfterUser refuses to leave a namespace with no admin who can sign in, unless the caller is still an admin.
// Other admin tokens do not count, since nobody may have their secrets any more.
func (s *Service) keepAnAdminAfterUser(tx *store.Tx, caller audit.Actor, removed user) error {
	if removed.Role != wire.Admin {
		return nil
	}
	hasAccess, err := s.hasAdminAccess(tx, caller)
	if err != nil || hasAccess {
		return err
	}
	return problem.Conflict("%s is the last admin of this namespace who can sign in; first make another user an admin, "+
		"who must have signed in once if they use single sign-on, or do this with an admin token", problem.Quote(removed.Name))
}

// keepAnAdminAfterToken refuses to revoke a namespace's last admin token, unless an admin still has access in another way.
// The default namespace must always keep a token, since no admin of another namespace could make one for it.
func (s *Service) keepAnAdminAfterToken(tx *store.Tx, caller audit.Actor, revoked wire.Token) error {
	isDefault := caller.Namespace == wire.DefaultNamespace
	if revoked.Role != wire.Admin || (isDefault && s.configuredToken != nil) {
		return nil
	}
	others, err := loadTokens(tx, `role = $2 LIMIT 1`, caller.Namespace, string(wire.Admin))
	if err != nil || len(others) > 0 {
		return err
	}
	hasAccess, err := s.hasAdminAccess(tx, caller)
	if err != nil {
		return err
	}
	if hasAccess && !isDefault {
		return nil
	}
	return problem.Conflict("this is the last admin token, and nobody could make another; first run: duly token create NAME --role admin")
}

// hasAdminAccess reports whether a user can sign in as an admin of the caller's namespace, or the caller is still an admin.
// A guest's session soon ends, so a guest counts only if whoever made the link does.
func (s *Service) hasAdminAccess(tx *store.Tx, caller audit.Actor) (bool, error) {
	hasUser, err := s.hasAdminUser(tx, caller)
	switch {
	case err != nil:
		return false, err
	case hasUser:
		return true, nil
	case caller.As.Token == "":
		return false, nil
	case caller.As.Token == wire.ConfiguredToken:
		return s.configuredToken != nil, nil
	}
	return tx.Get(`SELECT 1 FROM tokens WHERE namespace IN ($1, $2) AND name = $3 AND id LIKE $4 AND role = $5 AND revoked_at = 0`,
		store.Args{caller.Namespace, wire.DefaultNamespace, caller.Name, "%" + caller.As.Token, string(wire.Admin)}, new(int64))
}

// hasAdminUser looks for an admin who can sign in. One of the default namespace counts for another only if they are the caller.
func (s *Service) hasAdminUser(tx *store.Tx, caller audit.Actor) (bool, error) {
	admins, err := loadUsers(tx, `role = $1 AND namespace IN ($2, $3)`, string(wire.Admin), caller.Namespace, wire.DefaultNamespace)
	if err != nil {
		return false, err
	}
	callerIsUser := cmp.Or(caller.As.Maker, caller.As.Kind) == wire.ActorUser
	for _, admin := range admins {
		// An address that has never signed in may be mistyped, or one that the provider does not vouch for.
		canSignIn := !admin.SSO || (s.hasSSO && !admin.SignedInAt.IsZero())
		isCaller := callerIsUser && admin.Name == caller.Name
		if canSignIn && (admin.namespace == caller.Namespace || isCaller) {
			return true, nil
		}
	}
	return false, nil
}
