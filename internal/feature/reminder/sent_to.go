package reminder

import (
	"fmt"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A send stores no address. This file works out where a message went, from the versions of its contact,
// or from what its reminder noted when the person was changed.

func wasSent(t *task.Record) bool {
	return t.End == wire.Delivered || t.End == wire.Unconfirmed || t.End == wire.Dead
}

// sendingKey identifies one sending of a task. It changes when the task is sent again, since that goes to the present address.
func sendingKey(t *task.Record) string { return fmt.Sprint(t.ID, " ", t.Attempts, " ", t.FinishedAt) }

// addressBook has the versions of contacts that have been read so far. It is keyed by name, and has the newest version first.
type addressBook map[string][]*catalog.Definition

func openAddressBook(tx *store.Tx, r *reminder) (addressBook, error) {
	book := addressBook{}
	names := r.definedNames(nil)
	if len(names) == 0 {
		return book, nil
	}
	definitions, err := catalog.ByNames(tx, r.namespace, wire.KindContact, names)
	if err != nil {
		return nil, err
	}
	for _, d := range definitions {
		book[d.Name] = []*catalog.Definition{d}
	}
	return book, nil
}

// at returns the addresses that a recipient had at a time, or nil for a name that no contact has.
func (b addressBook) at(tx *store.Tx, to recipient, instant int64) (map[string]string, error) {
	if to.Contact != nil {
		return to.Contact.Addresses, nil
	}
	versions := b[to.Name]
	if len(versions) == 0 {
		return nil, nil
	}
	for i := 0; ; i++ {
		d := versions[i]
		if d.SavedAt <= instant || d.Version == 1 {
			return listContact(d).addresses, nil
		}
		if i == len(versions)-1 {
			earlier, err := catalog.Version(tx, d.ID, d.Version-1)
			if err != nil {
				return nil, err
			}
			versions = append(versions, earlier)
			b[to.Name] = versions
		}
	}
}

// noteSentTo records these people's addresses for the messages that have gone to them. It forgets those of any tasks but these.
func (r *reminder) noteSentTo(tx *store.Tx, tasks []*task.Record, changed []recipient) error {
	book, err := openAddressBook(tx, r)
	if err != nil {
		return err
	}
	sentTo := map[string]map[string]string{}
	for _, t := range tasks {
		key := sendingKey(t)
		whose := slices.IndexFunc(changed, func(was recipient) bool { return was.Name == stepOf(t).To })
		if noted, found := r.SentTo[key]; found {
			sentTo[key] = noted
		} else if whose >= 0 && wasSent(t) {
			sentTo[key], err = book.at(tx, changed[whose], t.FinishedAt)
			if err != nil {
				return err
			}
		}
	}
	r.SentTo = sentTo
	return nil
}

// otherAddresses returns, by task id, the address that a message went to, if its person no longer has that address.
func (s *Service) otherAddresses(tx *store.Tx, r *reminder, tasks []*task.Record) (map[string]string, error) {
	if !slices.ContainsFunc(tasks, wasSent) {
		return nil, nil
	}
	targets, err := s.channels.Current(tx)
	if err != nil {
		return nil, err
	}
	book, err := openAddressBook(tx, r)
	if err != nil {
		return nil, err
	}
	others := map[string]string{}
	for _, t := range tasks {
		if !wasSent(t) {
			continue
		}
		to, _, _ := r.recipient(stepOf(t).To)
		present, err := book.at(tx, to, task.Last.At)
		if err != nil {
			return nil, err
		}
		then, noted := r.SentTo[sendingKey(t)]
		if !noted {
			then, err = book.at(tx, to, t.FinishedAt)
			if err != nil {
				return nil, err
			}
		}
		kind, found := kindUsed(targets.ByID(t.Target), then)
		if found && !people.IsSameAddress(kind, then[kind], present[kind]) {
			others[t.ID] = then[kind]
		}
	}
	return others, nil
}

// kindUsed returns the kind of address that a target takes from these. via is nil if the target is not known.
func kindUsed(via *target.Target, addresses map[string]string) (kind string, found bool) {
	// A user's own receiver is given all the addresses, so any of them may have been used. The inbox needs none.
	kinds := slices.Sorted(maps.Keys(addresses))
	if via != nil && via.Vendor != nil && via.Vendor.Needs != nil {
		kinds = via.Vendor.Needs.Kinds
	}
	for _, kind := range kinds {
		if addresses[kind] != "" {
			return kind, true
		}
	}
	return "", false
}
