package inbox

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// List returns a person's messages, newest first, with their links sealed.
// Unless the query only peeks, their inbox then counts as opened.
func (b *Box) List(
	ctx context.Context, namespace, contact string, query wire.InboxQuery, page wire.Page,
) (wire.List[wire.InboxMessage], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.InboxMessage]{}, err
	}
	condition := `seq < $3 ORDER BY seq DESC LIMIT $4`
	if query.Unread {
		condition = `read_at = 0 AND ` + condition
	}
	person := owner{namespace: namespace, name: contact, merge: query.Merge}
	var found []storedMessage
	var unopened []string
	err = b.db.Read(ctx, func(tx *store.Tx) error {
		inboxes, err := person.inboxes(tx)
		if err != nil {
			return err
		}
		found, err = load(tx, namespace, inboxes, size+1, condition, before, size+1)
		if err != nil || query.Peek {
			return err
		}
		unopened, err = neverOpened(tx, namespace, inboxes)
		return err
	})
	if err != nil {
		return wire.List[wire.InboxMessage]{}, err
	}
	if err := b.open(ctx, namespace, unopened); err != nil {
		return wire.List[wire.InboxMessage]{}, err
	}
	return store.NewList(messagesOf(found), size, func(i int) int64 { return found[i].seq }), nil
}

// Unread returns those of a person's messages with these ids that are unread, or without ids the newest unread ones.
// It is for a caller who marks them, so their inbox then counts as opened.
func Unread(tx *store.Tx, namespace, contact string, reading wire.InboxReading) ([]wire.InboxMessage, error) {
	inboxes, err := owner{namespace: namespace, name: contact, merge: reading.Merge}.inboxes(tx)
	if err != nil {
		return nil, err
	}
	markOpened(tx, namespace, inboxes)
	var found []storedMessage
	if reading.IDs != nil {
		found, err = load(tx, namespace, inboxes, wire.MaxPageSize, `read_at = 0 AND delivery_id {in $3}`, reading.IDs)
	} else {
		found, err = load(tx, namespace, inboxes, wire.MaxPageSize, `read_at = 0 ORDER BY seq DESC LIMIT $3`, wire.MaxPageSize)
	}
	return messagesOf(found), err
}

// MarkRead marks the messages with these delivery ids, if there are any.
func MarkRead(tx *store.Tx, ids []string) {
	if len(ids) > 0 {
		tx.Exec(`UPDATE inbox SET read_at = $2 WHERE delivery_id {in $1} AND read_at = 0`, ids, tx.Now())
	}
}

const selectMessages = `SELECT seq, sent_at, read_at, delivery_id, message FROM inbox WHERE namespace = $1 AND contact = $2`

// storedMessage is a message with its number.
type storedMessage struct {
	wire.InboxMessage
	seq int64
}

func messagesOf(found []storedMessage) []wire.InboxMessage {
	var messages []wire.InboxMessage
	for _, m := range found {
		messages = append(messages, m.InboxMessage)
	}
	return messages
}

// load returns up to limit of the messages in these inboxes that a condition picks, newest first. Its arguments begin at $3.
func load(tx *store.Tx, namespace string, inboxes []string, limit int, condition string, args ...any) ([]storedMessage, error) {
	var found []storedMessage
	for _, inbox := range inboxes {
		err := tx.Query(selectMessages+` AND `+condition, append(store.Args{namespace, inbox}, args...), func(row store.Row) error {
			m, err := scanMessage(row, inbox)
			if err != nil {
				return err
			}
			found = append(found, m)
			return nil
		})
		if err != nil {
			return nil, err
		}
		// Cutting after each inbox bounds what is in memory.
		slices.SortFunc(found, func(a, b storedMessage) int { return cmp.Compare(b.seq, a.seq) })
		found = found[:min(len(found), limit)]
	}
	return found, nil
}

func scanMessage(row store.Row, inbox string) (storedMessage, error) {
	var m storedMessage
	var sentAt, readAt int64
	var id, document string
	if err := row.Scan(&m.seq, &sentAt, &readAt, &id, &document); err != nil {
		return m, err
	}
	if err := json.Unmarshal([]byte(document), &m.InboxMessage); err != nil {
		return m, err
	}
	m.ID = id
	m.Inbox = inbox
	m.To = people.NameIn(inbox)
	m.SentAt = wire.UnixMilli(sentAt)
	if readAt != 0 {
		m.ReadAt = wire.UnixMilli(readAt)
	}
	return m, nil
}
