package task

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// ImportNumber finds an import by its name. One outside the scope is not found.
func ImportNumber(tx *store.Tx, namespace string, within *scope.Scope, kind wire.ImportKind, name string) (int64, error) {
	var number int64
	var goesTo string
	found, err := tx.Get(`SELECT id, goes_to FROM imports WHERE namespace = $1 AND kind = $2 AND name = $3`,
		store.Args{namespace, string(kind), name}, &number, &goesTo)
	if err != nil {
		return 0, err
	}
	if !found || !ImportWithin(within, kind, goesTo) {
		return 0, problem.Field("import",
			"there is no import %s; give the name that was shown when the sheet was imported", problem.Quote(name))
	}
	return number, nil
}

// ImportWithin reports whether a scope has all the targets, or all the policies, in an import's column goes_to.
func ImportWithin(within *scope.Scope, kind wire.ImportKind, goesTo string) bool {
	if within == nil {
		return true
	}
	for name := range strings.FieldsSeq(goesTo) {
		if !within.Has(kind.GoesTo(), name) {
			return false
		}
	}
	return true
}

// ImportOf returns SQL for the number of the import that made a task or a reminder. row is the alias of its table.
func ImportOf(kind wire.ImportKind, row string) string {
	return fmt.Sprintf(`(SELECT i.import_id FROM imported_rows i
		WHERE i.namespace = %[2]s.namespace AND i.kind = '%[1]s' AND i.id = %[2]s.id AND i.created_at = %[2]s.created_at)`, kind, row)
}

// Stored is a task, for an import to compare its row with.
type Stored struct {
	*Record
	// Request is the request that would make the task as it now stands.
	Request wire.NewTask
	hash    []byte
}

// Find reads those of these tasks that exist. With a journal, it locks them too.
func (s *Service) Find(tx *store.Tx, j *Journal, namespace string, ids []string) ([]*Stored, error) {
	var seqs []int64
	hashes := map[int64][]byte{}
	err := tx.Query(`SELECT seq, request_hash FROM tasks WHERE `+hasOneOfIDs, store.Args{namespace, ids}, func(row store.Row) error {
		var seq int64
		var hash []byte
		if err := row.Scan(&seq, &hash); err != nil {
			return err
		}
		seqs = append(seqs, seq)
		hashes[seq] = hash
		return nil
	})
	if err != nil || len(seqs) == 0 {
		return nil, err
	}
	var records []*Record
	if j == nil {
		records, err = load(tx, withData, seqs)
	} else {
		records, err = j.lock(withData, seqs, false)
	}
	if err != nil {
		return nil, err
	}
	targets, err := s.targets.Current(tx)
	if err != nil {
		return nil, err
	}
	targets, err = targetsIncluding(tx, targets, records...)
	if err != nil {
		return nil, err
	}
	found := make([]*Stored, len(records))
	for i, r := range records {
		found[i] = &Stored{Record: r, Request: r.asRequest(r.ID, targets.ByID(r.Target).Name), hash: hashes[r.Seq]}
	}
	return found, nil
}

func (c *content) asRequest(id, targetName string) wire.NewTask {
	t := wire.NewTask{
		ID: id, Target: targetName, At: wire.Instant(wire.UnixMilli(c.DueAt).String()),
		Payload: c.Payload, Labels: c.Labels(), Priority: priorities[c.Priority],
	}
	if c.ExpiresAfter != 0 {
		t.ExpiresAfter = wire.DurationOf(time.Duration(c.ExpiresAfter) * time.Millisecond)
	}
	return t
}

// Checked is a request that has been checked and hashed. That needs no transaction, and so delays no other write.
type Checked struct {
	request request
	hash    []byte
}

// Check refuses a request that is wrong in itself.
func (s *Service) Check(given wire.NewTask) (*Checked, error) {
	r, err := checkRequest(given, s.db.Now())
	if err != nil {
		return nil, err
	}
	return &Checked{request: r, hash: r.hash()}, nil
}

// AsStored returns the checked request in the form of Stored.Request, so that the two can be compared.
// A delay stays a delay, and dueAt is then 0.
func (checked *Checked) AsStored(given wire.NewTask) (t wire.NewTask, dueAt int64) {
	r := checked.request
	if given.At != "" {
		r.DueAt = r.when.ms
	}
	t = r.asRequest(r.id, r.targetName)
	if given.At == "" {
		t.At = ""
		t.AfterParameter = given.AfterParameter
	}
	if given.After != "" {
		t.After = wire.DurationOf(time.Duration(r.when.ms) * time.Millisecond)
	}
	return t, r.DueAt
}

// MadeBy reports whether this very request made the task, whatever has been done to it since.
func (s *Service) MadeBy(found *Stored, given wire.NewTask) bool {
	r, err := checkRequest(given, s.db.Now())
	return err == nil && bytes.Equal(r.hash(), found.hash)
}

// Booking is a task that an import makes, or books again.
type Booking struct {
	Checked *Checked
	// Over is the locked task that it replaces, or nil if its id is free.
	Over *Stored
	// Err is why it was refused.
	Err error
}

// Book writes bookings. If one has an Err afterwards, the caller must give up the transaction.
// If another transaction has taken an id, Book fails with store.ErrDuplicate.
func (s *Service) Book(j *Journal, caller Caller, bookings []Booking) error {
	creations := make([]*creation, len(bookings))
	var fresh []*creation
	for i, booking := range bookings {
		creations[i] = booking.Checked.creation(caller)
		if booking.Over == nil {
			fresh = append(fresh, creations[i])
		}
	}
	if err := s.resolveTimes(j.tx, creations); err != nil {
		return err
	}
	j.assumeFree = true
	if err := j.create(fresh); err != nil {
		return err
	}
	j.assumeFree = false
	for i, c := range creations {
		if over := bookings[i].Over; over != nil {
			c.refusal = j.replaceStored(over.Record, c, caller)
		}
		bookings[i].Err = c.refusal
	}
	return j.Write()
}

func (j *Journal) replaceStored(r *Record, c *creation, caller Caller) error {
	if c.timeErr != nil {
		return c.timeErr
	}
	t, err := liveTarget(j.targets, caller.Namespace, c.targetName)
	if err != nil {
		return err
	}
	c.record.Target = t.ID
	c.record.DueAt = c.when.resolve(j.tx.Now())
	err = j.revise(r, caller.Signature(), replacement(c.record))
	if errors.Is(err, ErrUnchanged) {
		return nil
	}
	return err
}

// CancelStored cancels scheduled tasks that Find has locked.
func (j *Journal) CancelStored(caller Caller, found []*Stored) error {
	cancel := cancellation(caller.Label(), ClosedForGood)
	for _, stored := range found {
		if err := j.revise(stored.Record, caller.Signature(), cancel); err != nil {
			return err
		}
	}
	return nil
}
