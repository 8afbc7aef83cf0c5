package reminder

import (
	"fmt"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// A send stores no address. This file works out where a message went: from a contact's versions, or from what its reminder noted at a change.

func wasSent(t *task.Record) bool {
	return t.End == wire.Delivered || t.End == wire.Unconfirmed || t.End == wire.Dead
}

// sendingKey changes when a task is sent again, which it then is to the present address.
func sendingKey(t *task.Record) string { return fmt.Sprint(t.ID, " ", t.Attempts, " ", t.FinishedAt) }

// addressBook has the versions of contacts that have been read so far, by name, the newest first.
type addressBook map[string][]*catalog.Definition

func openAddressBook(tx *store.Tx, r *reminder) (addressBook, error) {
	book, names := addressBook{}, r.definedNames(nil)
	if len(names) == 0 {
		return book, nil
	}
	definitions, err := catalog.ByNames(tx, r.namespace, wire.KindContact, names)
	for _, d := range definitions {
		book[d.Name] = []*catalog.Definition{d}
	}
	return book, err
}

// at returns the addresses that a recipient had at a time, or nil for a name that no contact has.
func (b addressBook) at(tx *store.Tx, to recipient, instant int64) (map[string]string, error) {
	if to.Contact != nil {
		return to.Contact.Addresses, nil
	}
	for i := 0; i < len(b[to.Name]); i++ {
		d := b[to.Name][i]
		if d.SavedAt <= instant || d.Version == 1 {
			return listContact(d).addresses, nil
		}
		if i == len(b[to.Name])-1 {
			earlier, err := catalog.Version(tx, d.ID, d.Version-1)
			if err != nil {
				return nil, err
			}
			b[to.Name] = append(b[to.Name], earlier)
		}
	}
	return nil, nil
}

// noteSentTo keeps these people's addresses for the messages that have gone to them, and forgets those of tasks that are no longer shown.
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

// otherAddresses gives, by the task's id, the address that a message went to, where its person does not have that now.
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
		// A receiver of the user's own is given them all, and the inbox none.
		kinds := slices.Sorted(maps.Keys(then))
		if via := targets.ByID(t.Target); via != nil && via.Vendor != nil && via.Vendor.Needs != nil {
			kinds = via.Vendor.Needs.Kinds
		}
		used := slices.IndexFunc(kinds, func(kind string) bool { return then[kind] != "" })
		if used < 0 {
			continue
		}
		if kind := kinds[used]; !people.IsSameAddress(kind, then[kind], present[kind]) {
			others[t.ID] = then[kind]
		}
	}
	return others, nil
}
