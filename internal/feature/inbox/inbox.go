// Package inbox keeps messages in Duly's own store, for an application to show.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
	"github.com/duly-scheduler/duly/internal/lib/people"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Name is that of the type, and of the target that every namespace has.
const Name = target.Inbox

const (
	maxTextBytes = 64 << 10
	// maxInboxBytes has room for a name, a kind of address and an address.
	maxInboxBytes = 3 * wire.MaxIDBytes
	pruneChunk    = 500
)

var table = store.NewTable("inbox", `sent_at int8, read_at int8, namespace text, contact text, delivery_id text, task text, message text`,
	`{on conflict (delivery_id) ignore}`)

// Box holds every person's messages.
type Box struct {
	db       *store.DB
	arrivals *store.Merger[arrival]
}

type arrival struct{ namespace, contact, deliveryID, task, message string }

// NewBox returns the box of a store.
func NewBox(db *store.DB) *Box {
	return &Box{db, store.NewMerger(db, store.Dispatch, func(tx *store.Tx, arrivals []arrival) error {
		rows := make(store.Args, 0, 7*len(arrivals))
		for _, a := range arrivals {
			rows = append(rows, tx.Now(), int64(0), a.namespace, a.contact, a.deliveryID, a.task, a.message)
		}
		tx.Insert(table, rows)
		noteArrivals(tx, arrivals)
		return nil
	})}
}

// Settings are those of a target of the type inbox, which has none. They are also its sender.
type Settings struct {
	box *Box `json:"-"` // a struct with no tag and no exported field cannot be decoded at all
}

// New returns empty settings.
func (b *Box) New() target.Settings { return &Settings{b} }

// MarshalJSON writes no members.
func (*Settings) MarshalJSON() ([]byte, error) { return []byte("{}"), nil }

// Idempotent is true: a delivery id is stored once.
func (*Settings) Idempotent() bool { return true }

// Vendor implements target.Channel. The more sends wait together, the fewer commits they take.
func (*Settings) Vendor() target.Vendor {
	return target.Vendor{Concurrency: 512, Needs: &target.Address{}, Room: channel.Room(fits)}
}

// Open implements target.Settings.
func (s *Settings) Open(*secret.Scrubber) (target.Sender, error) { return s, nil }

// Close implements target.Sender.
func (*Settings) Close() {}

// Send implements target.Sender.
func (s *Settings) Send(ctx context.Context, d target.Delivery) target.Outcome {
	d.Contact = nil // a name is all that it needs
	m, failure := channel.Read(ctx, d)
	switch {
	case failure != nil:
		return *failure
	case m.To == "" || len(m.To) > wire.MaxIDBytes:
		return *channel.Refuse(`the message names no recipient; give "to" in the payload, of %d bytes at most`, wire.MaxIDBytes)
	case strings.ContainsRune(m.To, 0): // PostgreSQL would refuse it, however often it were tried
		return *channel.Refuse(`"to" has a NUL character, which no name can have`)
	case len(m.Inbox) > maxInboxBytes || !plain.IsStorable(m.Inbox):
		return *channel.Refuse(`"inbox" names no inbox; leave it out`)
	}
	message, err := json.Marshal(wire.InboxMessage{
		Task: d.TaskID, Reminder: m.Reminder, Title: m.Title, Body: m.Body,
		Link: m.Link, URL: m.URL, DueAt: m.DueAt,
	})
	if err == nil {
		sealed := linktoken.SealAll(string(message), d.Tokens)
		err = s.box.arrivals.Write(arrival{d.Namespace, cmp.Or(m.Inbox, m.To), d.ID, d.TaskID, sealed}, len(message))
	}
	if errors.Is(err, store.ErrUnavailable) {
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.TODO(err.Error())}
	} else if err != nil {
		return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO(err.Error()), TaskOnly: true}
	}
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.TODO("put in the inbox")}
}

// fits bounds one message, and so a page of them.
func fits(m channel.Message) bool { return len(m.Title)+len(m.Body) <= maxTextBytes }

// List returns a person's messages, newest first, with their links sealed. Unless the query only peeks, their inbox has then been read.
func (b *Box) List(ctx context.Context, namespace, contact string, query wire.InboxQuery, page wire.Page) (wire.List[wire.InboxMessage], error) {
	before := int64(math.MaxInt64)
	size, err := store.ReadPage(page, &before)
	if err != nil {
		return wire.List[wire.InboxMessage]{}, err
	}
	rest := `seq < $3 ORDER BY seq DESC LIMIT $4`
	if query.Unread {
		rest = `read_at = 0 AND ` + rest
	}
	var found []kept
	var unopened []string
	err = b.db.Read(ctx, func(tx *store.Tx) error {
		inboxes, err := owner{namespace, contact, query.Merge}.inboxes(tx)
		if err != nil {
			return err
		}
		found, err = load(tx, namespace, inboxes, size+1, rest, before, size+1)
		if err != nil || query.Peek {
			return err
		}
		unopened, err = neverOpened(tx, namespace, inboxes)
		return err
	})
	if err == nil {
		err = b.open(ctx, namespace, unopened)
	}
	return store.NewList(messagesOf(found), size, func(i int) int64 { return found[i].seq }), err
}

// Unread returns those of a person's messages with these ids that are unread, or without ids the newest unread ones.
// It is for a caller who marks them, so their inbox has then been read.
func Unread(tx *store.Tx, namespace, contact string, reading wire.InboxReading) ([]wire.InboxMessage, error) {
	rest, arg := `read_at = 0 ORDER BY seq DESC LIMIT $3`, any(wire.MaxPageSize)
	if reading.IDs != nil {
		rest, arg = `read_at = 0 AND delivery_id {in $3}`, reading.IDs
	}
	inboxes, err := owner{namespace, contact, reading.Merge}.inboxes(tx)
	if err != nil {
		return nil, err
	}
	markOpened(tx, namespace, inboxes)
	found, err := load(tx, namespace, inboxes, wire.MaxPageSize, rest, arg)
	return messagesOf(found), err
}

const selectMessages = `SELECT seq, sent_at, read_at, delivery_id, message FROM inbox WHERE namespace = $1 AND contact = $2`

// kept is a message with its number.
type kept struct {
	wire.InboxMessage
	seq int64
}

func messagesOf(found []kept) (messages []wire.InboxMessage) {
	for _, m := range found {
		messages = append(messages, m.InboxMessage)
	}
	return messages
}

// load returns the newest of these inboxes' messages that rest picks, up to most.
func load(tx *store.Tx, namespace string, inboxes []string, most int, rest string, args ...any) (found []kept, err error) {
	for _, inbox := range inboxes {
		err := tx.Query(selectMessages+` AND `+rest, append(store.Args{namespace, inbox}, args...), func(row store.Row) error {
			m, err := scanMessage(row, inbox)
			found = append(found, m)
			return err
		})
		if err != nil {
			return nil, err
		}
		slices.SortFunc(found, func(a, b kept) int { return cmp.Compare(b.seq, a.seq) })
		found = found[:min(len(found), most)]
	}
	return found, nil
}

func scanMessage(row store.Row, inbox string) (m kept, err error) {
	var sentAt, readAt int64
	var id, text string
	if err := row.Scan(&m.seq, &sentAt, &readAt, &id, &text); err != nil {
		return m, err
	}
	if err := json.Unmarshal([]byte(text), &m.InboxMessage); err != nil {
		return m, err
	}
	m.ID, m.Inbox, m.SentAt = id, inbox, wire.UnixMilli(sentAt)
	m.To = people.NameIn(inbox)
	if readAt != 0 {
		m.ReadAt = wire.UnixMilli(readAt)
	}
	return m, nil
}

// MarkRead marks the messages with these delivery ids, if there are any.
func MarkRead(tx *store.Tx, ids []string) {
	if len(ids) > 0 {
		tx.Exec(`UPDATE inbox SET read_at = $2 WHERE delivery_id {in $1} AND read_at = 0`, ids, tx.Now())
	}
}

// Prune removes a chunk of the messages that are older than retention, and reports whether there may be more.
func (b *Box) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	var old []int64
	err = b.db.Read(ctx, func(tx *store.Tx) (err error) {
		old, err = store.Column[int64](tx, `SELECT seq FROM (SELECT seq, sent_at FROM inbox ORDER BY seq LIMIT $1) AS oldest WHERE sent_at < $2`,
			pruneChunk, tx.Now()-retention.Milliseconds())
		return err
	})
	if err != nil || len(old) == 0 {
		return false, err
	}
	return len(old) == pruneChunk, b.db.Write(ctx, func(tx *store.Tx) error {
		forgetEmptied(tx, old)
		tx.Exec(`DELETE FROM inbox WHERE seq {in $1}`, old)
		return nil
	})
}
