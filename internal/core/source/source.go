// Package source defines the places that scans read: what every type of them has in common,
// and the interfaces that each type, in a folder of its own, implements.
package source

import (
	"context"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/wire"
)

// Settings are the fields of one type of source: a pointer to a struct, as a target's are.
type Settings interface {
	// Open checks the settings, whose secrets are resolved. It must not connect yet.
	Open(host Host) (Source, error)
}

// Host is what a source may know of the node that opens it.
type Host struct {
	// Known takes any secret that the source derives.
	Known *secret.Scrubber
	// Folders are those given with --allow-files. No file outside them is read.
	Folders []string
	// Store is the address of Duly's own store, and StoreID the id in its table installation. No source may connect to it.
	Store, StoreID string
	// Zone is the source's, or nil.
	Zone *time.Location
}

// Source is an opened source. Many goroutines may use it at once.
type Source interface {
	// Reader checks what a scan asks for. It does no I/O, and its errors are problems that name the scan's fields.
	Reader(query Query) (Reader, error)
	// Close is called after the last use.
	Close()
}

// Query is the part of a scan's document that says what to read. Each type refuses the fields that are not for it.
type Query struct {
	SQL     string       `json:"query,omitzero" doc:"For an SQL source: one SELECT, which Duly pages by key. It may bind :now, :business_date, :today, :shard, :shards, and each of vars."`
	Request *RequestSpec `json:"request,omitzero" doc:"For an http source."`
	Files   wire.Strings `json:"files,omitempty" doc:"For a files source: patterns such as **/*.md. The default is every file."`
	Key     string       `json:"key,omitzero" doc:"The column or field that tells items apart. For files the default is path."`
	Changes *ChangesSpec `json:"changes,omitzero" doc:"Read only what has changed."`

	// The scan fills these in.
	PageSize int           `json:"-"`
	Lookback time.Duration `json:"-"`
	// Timeout bounds one statement or request.
	Timeout time.Duration `json:"-"`
	// Variables are the names that Ask.Vars will have.
	Variables []string `json:"-"`
	// Clock, unless it is nil, asks for Item.Compared, and says which variables follow the time.
	Clock *userdb.Clock `json:"-"`
}

// RequestSpec says how to list items over HTTP.
type RequestSpec struct {
	Path  string `json:"path" doc:"A template, whose values are percent-encoded."`
	Items string `json:"items" doc:"An expression over body and headers: the page's list of objects."`
	Next  string `json:"next,omitzero" doc:"An expression over body and headers: the next page's path or URL, or nil."`

	Check   string `json:"check,omitzero" doc:"A condition over body and headers that every reply must meet."`
	Cursor  string `json:"cursor,omitzero" doc:"An expression over body and headers. Its last value is cursor in the next run's path."`
	Deleted string `json:"deleted,omitzero" doc:"A condition over item: the source says that it is deleted."`
	Hidden  string `json:"hidden,omitzero" doc:"A condition over item: the source says that it may not be read."`

	Item       string `json:"item,omitzero" doc:"A template over key: the path of one item."`
	ItemObject string `json:"item_object,omitzero" doc:"An expression that picks the item out of that reply. The default is body."`
	NotFound   string `json:"not_found,omitzero" enum:"deleted,hidden" doc:"What a 404 for one item means. The default is deleted."`
}

// ChangesSpec makes runs incremental.
type ChangesSpec struct {
	Column    string        `json:"column,omitzero" doc:"The column or field with the time, or the rising number, of an item's last change."`
	Lookback  wire.Duration `json:"lookback,omitzero" doc:"How far back each run reads again, for commits that came late. The default is 5m."`
	FullEvery wire.Duration `json:"full_every,omitzero" doc:"How often everything is read."`
}

// Reader reads one scan's items, from many goroutines. It keeps no state between calls.
type Reader interface {
	// Page reads the page at cursor, which is empty for the first of a pass.
	// Cursors are stored, and may come back days later, on another node.
	Page(ctx context.Context, ask Pass, cursor string) (Page, error)
	// Find reads one item as a full pass would, whatever its shard. It gives ErrCannotFind if it has no way to.
	Find(ctx context.Context, ask Pass, key string) (Item, error)
	// Traits never change.
	Traits() Traits
}

// ErrCannotFind says that a reader can only list.
var ErrCannotFind = i18n.Errorf("the source cannot be asked for one item")

// ErrInDoubt marks an answer which suggests that an item is hidden or gone, but does not prove it.
var ErrInDoubt = i18n.Errorf("it is in doubt whether the item is still there")

// Throttled is a rate limit that a reader did not wait out.
type Throttled struct{ Until time.Time }

// Text implements i18n.Speaker.
func (t Throttled) Text() i18n.Text {
	return i18n.Say("the service is throttling requests until %s", t.Until.UTC().Format(time.RFC3339))
}

func (t Throttled) Error() string { return t.Text().String() }

// Traits describe a reader.
type Traits struct {
	// Incremental says that it gives a Page.Since, and Finds that it never gives ErrCannotFind.
	Incremental, Finds bool
	// Timed says that what it selects depends on the time or the date.
	Timed bool
	// Dated says that it depends on business_date or today.
	Dated bool
	// DatedInUTC says that it asks a database for the date, and gets UTC's because that knows no other zone.
	DatedInUTC bool
	// Exact says that an empty listing can be trusted. A database, for example, gives an error when something is wrong.
	Exact bool
	// Local says that it makes no statement or request for Query.Timeout to bound.
	Local bool
}

// Pass holds the arguments of one pass over a source.
type Pass struct {
	// Vars has now (a time), business_date (text), today (a date), shard and shards (ints), and the scan's own.
	Vars expr.Vars
	// A reader gives only this shard's items, where it can tell. An item is in one shard.
	Shard, Shards int
	// Since is the Page.Since of the last pass, or empty to read everything.
	Since string
	// Earlier is the Page.Since of the last pass even if this one reads everything.
	Earlier string
	// Unlisted tells Find that the item was missing from a complete listing a moment ago.
	Unlisted bool
	// NoWait asks for Throttled in place of a wait.
	NoWait bool
}

// Page is some items of a pass.
type Page struct {
	Items []Item
	// Next is empty on the last page.
	Next string
	// Since, on the last page, is what the next pass needs to read only what has changed after this one began.
	Since string
}

// Item is one row, object or file.
type Item struct {
	// Key may be empty only if Err is set.
	Key string
	// Fields hold nil, bool, int, float64, json.Number, string, expr.Date, time.Time, and []any and map[string]any of those.
	Fields map[string]any
	// Compared has the columns that the query compares with the time, and does not select.
	Compared map[string]any
	Presence Presence
	// Midnights has those of its dates that the source wrote as a time. Release 1.0.0 read them so.
	Midnights map[string]time.Time
	// Version is the source's version or time of it, or empty.
	Version string
	// Err is why this item alone cannot be used.
	Err error
}

// Presence is what a source says of an item.
type Presence int

// The presences. Only one that is Present need have Fields.
const (
	Present Presence = iota
	Deleted          // it is gone, or the query no longer selects it
	Hidden           // it may not be read
)

// MaxKeyBytes bounds an item's key.
const MaxKeyBytes = 512
