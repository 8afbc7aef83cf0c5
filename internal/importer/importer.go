// Package importer makes tasks or reminders of a table's rows, through the API.
// It reads the table twice: first to have every row checked, and then to store those that are wanted.
package importer

import (
	"context"
	"hash/maphash"
	"time"

	"github.com/duly-scheduler/duly/internal/sheet"
	"github.com/duly-scheduler/duly/wire"
)

// Options are what the user says about a file.
type Options struct {
	sheet.Options
	// Default is the target, or the policy, of the rows that name none.
	Default string
	// Update lets a row change a reminder that exists.
	Update bool
	// SkipBefore, unless it is zero, leaves out the rows that are due before it.
	SkipBefore time.Time
}

// Import is an open file. The context that it was opened with ends its calls.
type Import interface {
	// Check stores nothing. It reports the bad rows in order, and how many rows it has been through.
	Check(report func(*sheet.BadRow), progress func(rows int)) (Summary, error)
	// Store follows Check, and stores the rows that it counted as created or updated. It returns how many are known to be stored.
	Store(progress func(rows int)) (int, error)
	Close() error
}

// MostUnknownContacts bounds a summary's list of them.
const MostUnknownContacts = 50

// Summary counts a file's rows by what becomes of them.
type Summary struct {
	Rows     int `json:"rows"`
	Created  int `json:"created"`
	Updated  int `json:"updated"`
	Existing int `json:"existing"`
	// Finished are reminders that differ from their rows, and are left alone because someone has finished them.
	Finished    int `json:"finished"`
	Bad         int `json:"bad"`
	SkippedPast int `json:"skipped_past"`
	// AtOnce, Missed, Unreachable and Rounded are among those created or updated.
	AtOnce           int           `json:"at_once"`
	Missed           int           `json:"missed"`
	Unreachable      int           `json:"unreachable"`
	FirstUnreachable *sheet.BadRow `json:"first_unreachable,omitzero"`
	// Rounded counts the rows that keep a number whose last digits a spreadsheet seems to have dropped.
	Rounded      int           `json:"rounded"`
	FirstRounded *sheet.BadRow `json:"first_rounded,omitzero"`
	// UnknownContacts are the first distinct names that made rows bad.
	UnknownContacts []string `json:"unknown_contacts,omitempty"`
	Columns         Columns  `json:"columns"`
}

// ToStore is how many rows Store stores.
func (s Summary) ToStore() int { return s.Created + s.Updated }

// kind is what differs between tasks and reminders.
type kind[T any] interface {
	// read makes a request of a row, or says why the row is bad.
	read(sheet.Row, *Columns) (entry[T], error)
	check(context.Context, []T) (wire.BatchCheck, error)
	store(context.Context, []T) error
}

// job is an Import of one kind.
type job[T any] struct {
	kind[T]
	ctx     context.Context
	table   *sheet.Table
	shape   sheet.Shape
	options Options

	seed maphash.Seed
	// wanted has, for each row in turn, the hash of its id if it is to be stored, and otherwise 0.
	wanted  []uint64
	summary Summary
	// unknownKeys are the summary's UnknownContacts, unspaced.
	unknownKeys []string
}

func (j *job[T]) Close() error { return j.table.Close() }

// key stands for an id, which keeps a million of them in tens of megabytes. It is never 0.
func (j *job[T]) key(id string) uint64 { return max(maphash.String(j.seed, id), 1) }
