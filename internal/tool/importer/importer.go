// Package importer makes tasks or reminders of a table's rows, through the API.
// It reads the table once to have every row checked, and again to store those that are wanted.
// Between the two it keeps a few numbers for each row.
package importer

import (
	"context"
	"hash/maphash"
	"iter"
	"time"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/tool/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// Options are what the user says about a file.
type Options struct {
	sheet.Options
	// ZoneIsSuggested says that the user did not choose Zone, so an import keeps the one that it was read in.
	ZoneIsSuggested bool
	// Default is the target, or the policy, of the rows that name none.
	Default string
	// Name is the import's. Without one, a sheet is known by its rows, and a new one is named after FileName.
	Name, FileName string
	// Update lets a row change what it made before.
	Update bool
	// Overwrite is Update, and also takes the sheet's value where a field has changed in Duly too.
	Overwrite bool
	// CancelGone has Store cancel what the rows that have gone from the sheet made.
	CancelGone bool
	// MakeContacts defines a contact for each name that has none.
	MakeContacts bool
	// ContactsLanguage is theirs. If it is empty, they speak the namespace's.
	ContactsLanguage string
	// SkipBefore, unless it is zero, leaves out the rows that are due before it.
	SkipBefore time.Time
}

func (o Options) rules() wire.ImportRules { return wire.ImportRules{Overwrite: o.Overwrite} }

// Import is an open file. The context that it was opened with ends its calls, and gives the language of each BadRow.
type Import interface {
	// Check stores nothing. It reports the bad rows in order, and how many rows it has been through.
	Check(report func(*sheet.BadRow), progress func(rows int)) (Summary, error)
	// Changes follows Check, and yields the rows that differ from what they made before.
	Changes() iter.Seq2[Change, error]
	// Gone follows Check, and yields what is still open although its row has gone from the sheet.
	Gone() iter.Seq2[Gone, error]
	// Store follows Check, and does what that found. Even with an error, it returns what is known to be done.
	Store(progress func(rows int)) (Done, error)
	// Zone follows Check, and is that in which the file's times were read.
	Zone() *time.Location
	Close() error
}

// MostUnknownContacts bounds a summary's list of them.
const MostUnknownContacts = 50

// Summary counts a file's rows by what becomes of them.
type Summary struct {
	Import   Identity `json:"import"`
	Rows     int      `json:"rows"`
	Created  int      `json:"created"`
	Updated  int      `json:"updated"`
	Existing int      `json:"existing"`
	// Finished are rows that have changed, and are left alone because what they made has ended.
	Finished    int `json:"finished"`
	Bad         int `json:"bad"`
	SkippedPast int `json:"skipped_past"`
	// NeedUpdate are those among the bad rows that only lack leave to change what they made.
	NeedUpdate int `json:"need_update"`
	// Differing counts what Changes yields. Conflicts are those with a field that has changed on both sides, and keeps Duly's value.
	Differing int `json:"differing"`
	Conflicts int `json:"conflicts"`
	// Gone counts what Gone yields. GoneUnsure is what it leaves out, since a bad row may be any of those.
	Gone       int `json:"gone"`
	GoneUnsure int `json:"gone_unsure"`
	// ToRemember are rows that change nothing, but that the server has yet to remember as they are.
	ToRemember int `json:"-"`
	// AtOnce, Missed, Unreachable, Rounded and OtherAddress are among those created or updated.
	AtOnce           int           `json:"at_once"`
	Missed           int           `json:"missed"`
	Unreachable      int           `json:"unreachable"`
	FirstUnreachable *sheet.BadRow `json:"first_unreachable,omitzero"`
	// Rounded counts the rows that keep a number whose last digits a spreadsheet seems to have dropped.
	Rounded      int           `json:"rounded"`
	FirstRounded *sheet.BadRow `json:"first_rounded,omitzero"`
	// OtherAddress counts the rows that name a contact beside an address which is not that contact's.
	OtherAddress      int           `json:"other_address"`
	FirstOtherAddress *sheet.BadRow `json:"first_other_address,omitzero"`
	// Skippable are those of AtOnce and Missed that are due before now. The others only have a step in the past, or no delay.
	Skippable int `json:"-"`
	// Lookalikes counts the new rows whose titles are close to that of an earlier row, with the same date and people.
	Lookalikes     int           `json:"lookalikes"`
	FirstLookalike *sheet.BadRow `json:"first_lookalike,omitzero"`
	// UnknownContacts are the first distinct names that made rows bad.
	UnknownContacts []string `json:"unknown_contacts,omitempty"`
	// NewContacts are those that Store defines.
	NewContacts []wire.InlineContact `json:"new_contacts,omitempty"`
	Columns     Columns              `json:"columns"`
}

// ToStore is how many rows Store stores.
func (s Summary) ToStore() int { return s.Created + s.Updated }

// Identity says which import a file is.
type Identity struct {
	Name string `json:"name"`
	// New says that no sheet has been imported under the name.
	New bool `json:"new"`
	// Formerly is the name that the sheet was imported under before, if it now gets another.
	Formerly string `json:"formerly,omitempty"`
	// ReadWith has the flags that were not given, and that hold since the sheet was last imported.
	ReadWith string `json:"read_with,omitempty"`
}

// Change is a row that differs from its task or reminder.
type Change struct {
	Line   int                `json:"line"`
	ID     string             `json:"id"`
	Title  string             `json:"title,omitempty"`
	Fields []wire.FieldChange `json:"fields"`
}

// Gone is an open task or reminder whose row has gone from the sheet.
type Gone struct {
	ID    string    `json:"id"`
	Title string    `json:"title,omitempty"`
	DueAt wire.Time `json:"due_at"`
}

// Done counts what Store did.
type Done struct {
	Stored       int `json:"stored"`
	Cancelled    int `json:"cancelled"`
	ContactsMade int `json:"contacts_made"`
}

// kind is what differs between tasks and reminders.
type kind[T any] interface {
	name() wire.ImportKind
	// readBy says how rows are read from now on, and keyBy which column of the file's own has their ids.
	readBy(rowRules)
	keyBy(header string)
	// survey looks through the table before any row is read.
	survey(context.Context, *sheet.Table) error
	// read makes a request of a row, or says why the row is bad. Even then the entry has what can be told of the row.
	// It empties the cells that it takes for the file's own.
	read(sheet.Row, *Columns) (entry[T], error)
	withID(request T, id string) T
	check(context.Context, []T) (wire.ImportCheck, error)
	store(ctx context.Context, name string, rows []T) error
}

// job is an Import of one kind.
type job[T any] struct {
	kind[T]
	ctx context.Context
	// language is that of whoever reads the causes of bad rows.
	language i18n.Language
	api      *client.Client
	file     *sheet.File
	shape    sheet.Shape
	options  Options
	// contacts is nil for tasks.
	contacts *contacts
	seed     maphash.Seed

	imports []wire.Import
	// table is the file under reading. keyHeader is that of the key column that it has, if any.
	table     *sheet.Table
	reading   wire.ImportReading
	keyHeader string

	// origin is which sheet the file is taken for.
	origin origin
	// plans has one for each row in turn.
	plans   []plan
	summary Summary
}

// plan is what the check found of one row.
type plan struct {
	// key is half of that of the row's id, which is enough to tell if the file has changed since.
	key uint32
	// stores says that the row is created or updated, and remembers that it is sent only to be remembered.
	stores, remembers bool
	differs           bool
	// other says that the row keeps its other reading.
	other bool
}

func (j *job[T]) Close() error { return j.file.Close() }

// key stands for an id, which keeps a million of them in tens of megabytes.
func (j *job[T]) key(id string) uint64 { return maphash.String(j.seed, id) }
