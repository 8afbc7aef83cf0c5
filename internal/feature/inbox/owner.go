package inbox

import (
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxMerged is how many inboxes of one name can be read together.
	maxMerged = 100
	// namesakesNamed is how many of them a refusal lists.
	namesakesNamed = 5
)

// owner is whose messages a caller asks for.
type owner struct {
	namespace string
	// name is a person's ID, or a name that only one person has.
	name string
	// merge takes everyone who has the name for one person.
	merge bool
}

// inboxes returns the IDs that the owner's messages are kept under.
// The name itself is always one, since a plain task knows only a name.
func (o owner) inboxes(tx *store.Tx) ([]string, error) {
	own := []string{o.name}
	namesakes, err := o.namesakes(tx)
	if err != nil {
		return nil, err
	}
	if len(namesakes) == 0 {
		return own, nil
	}
	if o.merge {
		if len(namesakes) > maxMerged {
			return nil, problem.Conflict("more than %d people are called %s; ask for the inbox of each", maxMerged, problem.Quote(o.name))
		}
		return append(own, namesakes...), nil
	}
	contact, err := catalog.Find(tx, o.namespace, catalog.Key{Kind: wire.KindContact, Name: o.name})
	if err != nil {
		return nil, err
	}
	if contact != nil {
		return own, nil // a contact's name means that contact alone
	}
	if len(namesakes) > 1 {
		return nil, ambiguous(o.name, namesakes)
	}
	return append(own, namesakes...), nil
}

// namesakes returns the IDs of the people who have the owner's name and any messages, and whom a reminder described in place.
// It stops past maxMerged. Each query skips to the next ID, so it never reads all their messages.
func (o owner) namesakes(tx *store.Tx) ([]string, error) {
	const selectNext = `SELECT contact FROM inbox WHERE namespace = $1 AND contact > $2 AND contact < $3 ORDER BY contact LIMIT 1`
	after, before := people.NamesakeIDs(o.name)
	var ids []string
	for len(ids) <= maxMerged {
		var next string
		found, err := tx.Get(selectNext, store.Args{o.namespace, after, before}, &next)
		if err != nil {
			return nil, err
		}
		if !found {
			break
		}
		ids = append(ids, next)
		after = next
	}
	return ids, nil
}

func ambiguous(name string, ids []string) error {
	var quoted []string
	for _, id := range ids[:min(len(ids), namesakesNamed)] {
		quoted = append(quoted, problem.Quote(id))
	}
	return problem.Conflict("several people are called %s, and each has an inbox, such as %s; "+
		"ask for the one that their reminder's steps give, or add merge if they are one person",
		problem.Quote(name), strings.Join(quoted, ", "))
}

// Move takes the messages that these tasks delivered from one inbox to another.
func Move(tx *store.Tx, namespace string, tasks []string, from, to string) error {
	var moved []int64
	err := tx.Query(selectMessages, store.Args{namespace, from}, func(row store.Row) error {
		m, err := scanMessage(row, from)
		if err != nil {
			return err
		}
		if slices.Contains(tasks, m.Task) {
			moved = append(moved, m.seq)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(moved) > 0 {
		tx.Exec(`UPDATE inbox SET contact = $2 WHERE seq {in $1}`, moved, to)
	}
	return nil
}
