// Package sql delivers a task as one transaction in the user's database, exactly once if it keeps receipts there.
package sql

import (
	"fmt"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

const maxStatements = 50

// Settings are those of a target of the type sql.
type Settings struct {
	Source     string          `json:"source" doc:"An SQL source that is writable."`
	Statements []StatementSpec `json:"statements" doc:"Run in order, in one transaction."`
	Receipts   *ReceiptsSpec   `json:"receipts,omitzero" doc:"A row for each delivery, written in the same transaction, which makes the effect exactly-once."`

	databases source.Databases
}

// StatementSpec is one step of the transaction.
type StatementSpec struct {
	SQL    string `json:"sql" instead:"bind a field as :NAME" doc:"One statement, where :NAME binds a payload field."`
	NoRows string `json:"no_rows,omitzero" enum:"skip,fail" doc:"If it matches no row, roll back and skip the task, or fail the attempt. The default is to go on."`
}

// The values of no_rows.
const (
	skip = "skip"
	fail = "fail"
)

// New returns what gives empty settings. The databases are usually a *source.Pool.
func New(databases source.Databases) func() target.Settings {
	return func() target.Settings { return &Settings{databases: databases} }
}

// Idempotent is true with receipts.
func (s *Settings) Idempotent() bool { return s.Receipts != nil }

// DefaultConcurrency implements target.Narrow.
func (*Settings) DefaultConcurrency() int { return userdb.Connections }

// References implements target.Referrer.
func (s *Settings) References() []catalog.Reference {
	return []catalog.Reference{source.ReferToDatabase("source", s.Source, true)}
}

// Open implements target.Settings.
func (s *Settings) Open(*secret.Scrubber) (target.Sender, error) {
	var r field.Reader
	if s.Source == "" {
		r.Fail("source", "is required; name an SQL source that is writable")
	}
	if len(s.Statements) == 0 || len(s.Statements) > maxStatements {
		r.Fail("statements", "must have from 1 to %d statements", maxStatements)
	}
	sender := &sender{databases: s.databases, source: s.Source, receipts: readReceipts(&r, s.Receipts)}
	for i, spec := range s.Statements {
		name := fmt.Sprintf("statements[%d]", i)
		statement, err := userdb.NewPortable(spec.parse)
		r.Check(name+".sql", err)
		r.Check(name+".no_rows", field.OneOf(spec.NoRows, skip, fail))
		sender.steps = append(sender.steps, step{name, statement, spec.NoRows})
	}
	if err := r.Err(); err != nil {
		return nil, err
	}
	return sender, nil
}

func (s StatementSpec) parse(d userdb.Dialect) (*userdb.Statement, error) {
	statement, err := d.Parse(s.SQL)
	if err == nil && s.NoRows != "" && !statement.Counts() {
		return nil, i18n.Errorf("is a CALL, which counts no rows; remove no_rows, or check with a SELECT")
	}
	return statement, err
}
