package inbox

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/duly-scheduler/duly/internal/store"
)

// A message counts as delivered once it is in an inbox, though only an application can show it to anyone.
// So the table inboxes keeps when each got its first message, and when something first asked for its messages.
// In the queries below, opened_at + 0 keeps the query planner from using the index of that column.

var inboxesTable = store.NewTable("inboxes", `namespace text, contact text, first_at int8, opened_at int8`,
	`{on conflict (namespace, contact) ignore}`)

// noteArrivals gives a row to each inbox that has none.
func noteArrivals(tx *store.Tx, arrivals []arrival) {
	type key struct{ namespace, contact string }
	keys := make([]key, len(arrivals))
	for i, a := range arrivals {
		keys[i] = key{a.namespace, a.contact}
	}
	// Two nodes that insert in the same order cannot deadlock.
	slices.SortFunc(keys, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.contact, b.contact))
	})
	var rows store.Args
	for _, inbox := range slices.Compact(keys) {
		rows = append(rows, inbox.namespace, inbox.contact, tx.Now(), int64(0))
	}
	tx.Insert(inboxesTable, rows)
}

// neverOpened returns those of these inboxes that nothing has read yet.
func neverOpened(tx *store.Tx, namespace string, inboxes []string) ([]string, error) {
	opened, err := store.Column[string](tx,
		`SELECT contact FROM inboxes WHERE namespace = $1 AND contact {in $2} AND opened_at + 0 > 0`, namespace, inboxes)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(slices.Clone(inboxes), func(inbox string) bool { return slices.Contains(opened, inbox) }), nil
}

const selectFirstOpening = `SELECT opened_at FROM inboxes WHERE namespace = $1 AND opened_at > 0 ORDER BY opened_at LIMIT 1`

func markOpened(tx *store.Tx, namespace string, inboxes []string) {
	for _, inbox := range inboxes {
		if len(inbox) > maxInboxBytes { // it can have no messages, and no index could hold its name
			continue
		}
		tx.Exec(`
			INSERT INTO inboxes (namespace, contact, first_at, opened_at) VALUES ($1, $2, $3, $3)
			{on conflict (namespace, contact) update} opened_at = CASE WHEN inboxes.opened_at = 0 THEN $3 ELSE inboxes.opened_at END`,
			namespace, inbox, tx.Now())
	}
}

// open records that something has read these inboxes. It writes nothing if there are none.
func (b *Box) open(ctx context.Context, namespace string, inboxes []string) error {
	if len(inboxes) == 0 {
		return nil
	}
	return b.db.Write(ctx, func(tx *store.Tx) error {
		markOpened(tx, namespace, inboxes)
		return nil
	})
}

// Unopened is an inbox that holds unread messages, and that nothing has ever read.
type Unopened struct {
	Name string
	// Since is when its first message came.
	Since int64
}

// FindUnopened returns up to limit of them, the oldest first.
//
// An application may read an inbox only when its person signs in. So once any inbox of the namespace has been read,
// one that gets its first message later is left out until that message has waited for patience.
func FindUnopened(tx *store.Tx, namespace string, patience time.Duration, limit int) ([]Unopened, error) {
	const query = `
		SELECT contact, first_at FROM inboxes i
		WHERE namespace = $1 AND opened_at = 0 AND first_at < $2
			AND (SELECT seq FROM inbox m WHERE m.namespace = i.namespace AND m.contact = i.contact AND m.read_at = 0 LIMIT 1) IS NOT NULL
		ORDER BY first_at, contact LIMIT $3`
	firstOpening := tx.Now() + 1 // if none has been read, no inbox is left out
	if _, err := tx.Get(selectFirstOpening, store.Args{namespace}, &firstOpening); err != nil {
		return nil, err
	}
	before := max(firstOpening, tx.Now()-patience.Milliseconds())
	var found []Unopened
	err := tx.Query(query, store.Args{namespace, before, limit}, func(row store.Row) error {
		var inbox Unopened
		if err := row.Scan(&inbox.Name, &inbox.Since); err != nil {
			return err
		}
		found = append(found, inbox)
		return nil
	})
	return found, err
}

// forgetEmptied removes the rows of the unopened inboxes that have no messages but these, which are about to be pruned.
func forgetEmptied(tx *store.Tx, pruned []int64) {
	tx.Exec(`
		DELETE FROM inboxes
		WHERE (namespace, contact) IN (SELECT namespace, contact FROM inbox WHERE seq {in $1})
			AND opened_at + 0 = 0
			AND (
				SELECT seq FROM inbox m WHERE m.namespace = inboxes.namespace AND m.contact = inboxes.contact AND m.seq > $2 LIMIT 1
			) IS NULL`,
		pruned, slices.Max(pruned))
}

// IsUnseen reports that nothing has ever read the inbox which got a message at this time.
// It is false for a message that release 1.0.0 delivered, since that release did not record readings.
func IsUnseen(tx *store.Tx, namespace, inbox string, deliveredAt int64) (bool, error) {
	return tx.Get(`SELECT first_at FROM inboxes WHERE namespace = $1 AND contact = $2 AND opened_at + 0 = 0 AND first_at <= $3`,
		store.Args{namespace, inbox, deliveredAt}, new(int64))
}

// HasReader reports that something has read any of a namespace's inboxes, or may have done so under release 1.0.0.
func HasReader(tx *store.Tx, namespace string) (bool, error) {
	return tx.Get(selectFirstOpening, store.Args{namespace}, new(int64))
}
