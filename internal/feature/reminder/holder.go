package reminder

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ProblemNotTheirs is the type of the refusal of a link whose person has been deleted, has been taken off the reminder, or may no longer read it.
const ProblemNotTheirs = "urn:duly:link-not-theirs"

var errNotTheirs = &wire.Problem{
	Type: ProblemNotTheirs, Title: http.StatusText(http.StatusGone), Status: http.StatusGone,
	Detail: "the reminder is no longer for the person who got this link",
}

// isStillTheirs reports whether the person who got a step's link is still on its reminder, and has not been deleted since.
func (s *Service) isStillTheirs(tx *store.Tx, it messageItem, t linkClaims) (bool, error) {
	to, _, listed := it.recipient(stepOf(it.task).To)
	if !listed {
		return false, nil
	}
	names, err := s.contactsBehind(tx, it.reminder, to)
	if err != nil {
		return false, err
	}
	// A token tells the hour in which it was made. Its task tells the instant, unless it has been sent again.
	sentAt := t.expiresAt.Add(-linkLifetime).UnixMilli()
	if it.task.End != "" && it.task.FinishedAt < sentAt+time.Hour.Milliseconds() {
		sentAt = it.task.FinishedAt
	}
	for _, name := range names {
		deletion, err := audit.LastDeletion(tx, it.namespace, wire.KindContact, name)
		if err != nil || (deletion != nil && deletion.At.UnixMilli() >= sentAt) {
			return false, err
		}
	}
	if to.Contact != nil {
		return true, nil
	}
	contact, err := ReadContact(tx, it.namespace, to.Name)
	return contact != nil, err
}

// contactsBehind names the contacts whom a link under a recipient's name may have gone to. One in place is known by their address.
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

// onlyReadable leaves out the lines of a page whose items, which are in the same order, their person may no longer be told of.
func (s *Service) onlyReadable(ctx context.Context, lines []ViewItem, items []messageItem) (readable []ViewItem, err error) {
	for i, it := range items {
		why, err := s.whyBarred(ctx, it)
		if err != nil {
			return nil, err
		}
		if why == "" && !it.Erased {
			readable = append(readable, lines[i])
		}
	}
	return readable, nil
}
