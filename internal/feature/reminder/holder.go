package reminder

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ProblemNotTheirs is the type of problem for a link that its person may no longer use.
// They have been deleted, have been taken off the reminder, or may no longer read it.
const ProblemNotTheirs = "urn:duly:link-not-theirs"

var errNotTheirs = &problem.Problem{
	Type:   ProblemNotTheirs,
	Status: http.StatusGone,
	Detail: i18n.Say("the reminder is no longer for the person who got this link"),
}

// isStillTheirs reports whether the person who got a step's link is still on its reminder, and has not been deleted since.
func (s *Service) isStillTheirs(tx *store.Tx, it messageItem, claims linkClaims) (bool, error) {
	to, _, listed := it.recipient(stepOf(it.task).To)
	if !listed {
		return false, nil
	}
	names, err := s.contactsBehind(tx, it.reminder, to)
	if err != nil {
		return false, err
	}
	// A token tells only the hour in which it was made. Its task tells the instant, unless the task has been sent again since.
	sentAt := claims.expiresAt.Add(-linkLifetime).UnixMilli()
	if it.task.End != "" && it.task.FinishedAt < sentAt+time.Hour.Milliseconds() {
		sentAt = it.task.FinishedAt
	}
	for _, name := range names {
		deletion, err := audit.LastDeletion(tx, it.namespace, wire.KindContact, name)
		if err != nil {
			return false, err
		}
		if deletion != nil && deletion.At.UnixMilli() >= sentAt {
			return false, nil
		}
	}
	if to.Contact != nil {
		return true, nil
	}
	contact, err := ReadContact(tx, it.namespace, to.Name)
	return contact != nil, err
}

// contactsBehind names the contacts who may have got a recipient's link. A person described in place is matched by address.
func (s *Service) contactsBehind(tx *store.Tx, r *reminder, to recipient) (names []string, err error) {
	if to.Contact == nil || slices.ContainsFunc(r.Handovers, func(h handover) bool { return h.Leaver == to.Name }) {
		return []string{to.Name}, nil
	}
	directory, err := s.Directory(tx, r.namespace)
	if err != nil {
		return nil, err
	}
	if owner, found := directory.Owner(wire.Recipient(to)); found {
		return []string{owner}, nil
	}
	all, err := s.directories.names.Current(tx)
	if err != nil {
		return nil, err
	}
	for name, contact := range all.In(r.namespace) {
		if contact.deleted && people.HasAddressOf(wire.Recipient(to), contact.addresses) {
			names = append(names, name)
		}
	}
	return names, nil
}

// onlyReadable leaves out the lines of a page that their person may no longer be told of. items has the item of each line.
func (s *Service) onlyReadable(ctx context.Context, lines []ViewItem, items []messageItem) (readable []ViewItem, err error) {
	for i, it := range items {
		why, err := s.whyBarred(ctx, it)
		if err != nil {
			return nil, err
		}
		if why.IsZero() && !it.Erased {
			readable = append(readable, lines[i])
		}
	}
	return readable, nil
}
