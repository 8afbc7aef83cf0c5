// Package inbox keeps messages in Duly's own store, for an application to show.
package inbox

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/linktoken"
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

var table = store.NewTable("inbox",
	`sent_at int8, read_at int8, namespace text, contact text, delivery_id text, task text, message text`,
	`{on conflict (delivery_id) ignore}`)

// Box holds every person's messages.
type Box struct {
	db       *store.DB
	arrivals *store.Merger[arrival]
}

// arrival is a message that is on its way into the table.
type arrival struct{ namespace, contact, deliveryID, task, message string }

// NewBox returns the box of a store.
func NewBox(db *store.DB) *Box {
	return &Box{db: db, arrivals: store.NewMerger(db, store.Dispatch, insertArrivals)}
}

func insertArrivals(tx *store.Tx, arrivals []arrival) error {
	rows := make(store.Args, 0, len(table.Columns)*len(arrivals))
	for _, a := range arrivals {
		rows = append(rows, tx.Now(), int64(0), a.namespace, a.contact, a.deliveryID, a.task, a.message)
	}
	tx.Insert(table, rows)
	noteArrivals(tx, arrivals)
	return nil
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
	return target.Vendor{Concurrency: 512, Needs: &target.Address{}, Splitter: channel.Splitter(fits)}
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
	if err != nil {
		return failed(err)
	}
	arrived := arrival{
		namespace:  d.Namespace,
		contact:    cmp.Or(m.Inbox, m.To),
		deliveryID: d.ID,
		task:       d.TaskID,
		message:    linktoken.SealAll(string(message), d.Tokens),
	}
	if err := s.box.arrivals.Write(arrived, len(message)); err != nil {
		return failed(err)
	}
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("put in the inbox")}
}

// failed is the outcome of an error. A store that went away may have committed the message first.
func failed(err error) target.Outcome {
	if errors.Is(err, store.ErrUnavailable) {
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Of(err)}
	}
	return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Of(err), TaskOnly: true}
}

// fits bounds one message, and so a page of them.
func fits(m channel.Message) bool { return len(m.Title)+len(m.Body) <= maxTextBytes }

// Prune removes a chunk of the messages that are older than retention, and reports whether there may be more.
func (b *Box) Prune(ctx context.Context, retention time.Duration) (more bool, err error) {
	const selectOld = `SELECT seq FROM (SELECT seq, sent_at FROM inbox ORDER BY seq LIMIT $1) AS oldest WHERE sent_at < $2`
	var old []int64
	err = b.db.Read(ctx, func(tx *store.Tx) (err error) {
		old, err = store.Column[int64](tx, selectOld, pruneChunk, tx.Now()-retention.Milliseconds())
		return err
	})
	if err != nil || len(old) == 0 {
		return false, err
	}
	err = b.db.Write(ctx, func(tx *store.Tx) error {
		forgetEmptied(tx, old)
		tx.Exec(`DELETE FROM inbox WHERE seq {in $1}`, old)
		return nil
	})
	return len(old) == pruneChunk, err
}
