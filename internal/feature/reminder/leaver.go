package reminder

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// leaver is a contact who is being deleted.
type leaver struct {
	namespace, name string
	addresses       map[string]string
	// directory has the namespace's contacts, including the leaver.
	directory *people.Directory
}

// newLeaver reads the contacts without the cache, which must not see the changes of a transaction that may yet be rolled back.
func newLeaver(tx *store.Tx, contact *catalog.Definition) (*leaver, error) {
	l := &leaver{
		namespace: contact.Namespace,
		name:      contact.Name,
		addresses: listContact(contact).addresses,
		directory: new(people.Directory),
	}
	l.directory.AddContact(l.name, l.addresses)
	err := catalog.Each(tx, l.namespace, wire.KindContact, func(d *catalog.Definition) {
		l.directory.AddContact(d.Name, listContact(d).addresses)
	})
	return l, err
}

// is reports whether a recipient is the leaver: either by name, or described in place with the leaver's address.
func (l *leaver) is(to recipient) bool {
	if to.Contact == nil {
		return to.Name == l.name
	}
	owner, _ := l.directory.Owner(wire.Recipient(to))
	return owner == l.name
}

// namesOn lists the names that the leaver has on a reminder.
func (l *leaver) namesOn(r *reminder) (names []string) {
	for _, to := range r.everyone() {
		if l.is(to) {
			names = append(names, to.Name)
		}
	}
	return names
}

// unsafeForLike matches the characters that JSON may escape, that LIKE may take for wildcards, or that engines lower-case differently.
var unsafeForLike = regexp.MustCompile(`[^a-z0-9@.-]+`)

// likeAddress returns a LIKE pattern for reminders' content in lower case. It matches all that have the address, and few others.
func likeAddress(kind, address string) string {
	core := strings.ToLower(people.AddressCore(kind, address))
	if kind == "phone" { // it may have marks between any of its digits
		core = strings.Join(strings.Split(core, ""), " ")
	}
	return `%"` + kind + `":"%` + unsafeForLike.ReplaceAllString(core, "%") + "%"
}

// candidates returns the numbers of the open reminders that may have the leaver. No index has addresses, so those need a search.
func (l *leaver) candidates(tx *store.Tx) ([]int64, error) {
	seqs, err := store.Column[int64](tx, `
		SELECT p.seq FROM reminder_people p JOIN reminders r ON r.seq = p.seq
		WHERE p.contact = $1 AND p.state = $2 AND r.namespace = $3`,
		l.name, string(wire.ReminderOpen), l.namespace)
	if err != nil {
		return nil, err
	}
	for kind, address := range l.addresses {
		inPlace, err := store.Column[int64](tx, `
			SELECT seq FROM reminders WHERE namespace = $1 AND state = $2 AND lower(content) LIKE $3`,
			l.namespace, string(wire.ReminderOpen), likeAddress(kind, address))
		if err != nil {
			return nil, err
		}
		seqs = append(seqs, inPlace...)
	}
	slices.Sort(seqs)
	return slices.Compact(seqs), nil
}

// eachOpen calls fn with the open reminders that have the leaver, a chunk at a time. lock is noLock or forUpdate.
func (l *leaver) eachOpen(tx *store.Tx, lock string, fn func([]*reminder) error) error {
	seqs, err := l.candidates(tx)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(seqs, setChunk) {
		rows, err := loadReminders(tx, `seq {in $1}`+lock, chunk)
		if err != nil {
			return err
		}
		rows = slices.DeleteFunc(rows, func(r *reminder) bool {
			return r.state != wire.ReminderOpen || len(l.namesOn(r)) == 0
		})
		if err := fn(rows); err != nil {
			return err
		}
	}
	return nil
}
