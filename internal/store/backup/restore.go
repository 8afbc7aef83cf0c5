package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/engines"
	"github.com/duly-scheduler/duly/internal/store/migrations"
)

// chunkBytes is about how much of the file goes into one statement.
const chunkBytes = 1 << 20

var errNotEmpty = errors.New("the store is not empty, and nothing was changed; " +
	"give --db a new file, or a new database that no server has started on")

// Restore loads a backup into an empty store, in one transaction: all of it, or nothing.
func Restore(ctx context.Context, file io.Reader, address string) (summary Summary, err error) {
	r, err := newReader(file)
	if err != nil {
		return Summary{}, err
	}
	if r.Format > migrations.LatestFormat() {
		return Summary{}, fmt.Errorf("the backup has format %d, from a newer version of Duly, and this one reads up to format %d; "+
			"restore it with the newer version", r.Format, migrations.LatestFormat())
	}
	db, err := engines.Open(ctx, address, store.Options{Format: r.Format})
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	err = db.WriteAs(ctx, store.Solitary, func(tx *store.Tx) (err error) {
		l := loader{ctx: ctx, tx: tx}
		summary, err = l.load(r)
		return err
	})
	return summary, err
}

// loader inserts rows by the types that the store itself gives its columns. No name from the file reaches a statement.
type loader struct {
	ctx    context.Context
	tx     *store.Tx
	tables []store.TableSchema

	// These are for the table that is being loaded. values has the rows that are still to be inserted.
	insert  *store.Table
	columns []store.ColumnSchema
	values  store.Args
	// flushedAt is how far the file had been read when a full chunk was last inserted.
	flushedAt int64
}

func (l *loader) load(r *reader) (Summary, error) {
	if err := l.begin(r.Format); err != nil {
		return Summary{}, err
	}
	summary, err := r.each(l.startTable, l.addRow)
	if err != nil {
		return Summary{}, err
	}
	if err := l.flush(); err != nil {
		return Summary{}, err
	}
	for _, table := range l.tables {
		l.tx.ResumeNumbering(table)
	}
	// The two stores' clocks may differ, but the restore cannot have come before the backup.
	takenAt := r.TakenAt.UnixMilli()
	store.MarkBackupLoaded.Write(l.tx, store.Mark{At: max(l.tx.Now(), takenAt+1), Value: takenAt})
	return summary, nil
}

// begin refuses a store that a server has started on, or that has another format than the backup.
func (l *loader) begin(backupFormat int64) error {
	l.tx.Unhurried()
	l.tx.Lock(store.LockInstallation) // a server that starts now waits
	storeFormat, err := l.tx.Format()
	if err != nil {
		return err
	}
	used, err := l.tx.Get(`SELECT 1 FROM installation WHERE id <> ''`, nil, new(int64))
	if err != nil {
		return err
	}
	if used || storeFormat != backupFormat {
		return errNotEmpty
	}
	l.tables, err = l.tx.Tables()
	if err != nil {
		return err
	}
	l.tx.Exec(`DELETE FROM installation`)
	return nil
}

func (l *loader) startTable(s section) error {
	if err := l.flush(); err != nil {
		return err
	}
	table, found := l.findTable(s)
	if !found {
		return damaged(fmt.Errorf("the table %q is not as its format has it", s.Table))
	}
	typed := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		typed[i] = column.Name + " " + column.Type
	}
	l.columns = table.Columns
	l.insert = store.NewTable(table.Name, strings.Join(typed, ","), "")
	return nil
}

// findTable returns the store's table that has the name and the columns of a section.
func (l *loader) findTable(s section) (store.TableSchema, bool) {
	hasName := func(column store.ColumnSchema, name string) bool { return column.Name == name }
	for _, table := range l.tables {
		if table.Name == s.Table {
			return table, slices.EqualFunc(table.Columns, s.Columns, hasName)
		}
	}
	return store.TableSchema{}, false
}

func (l *loader) addRow(in *jsontext.Decoder) error {
	if err := l.readRow(in); err != nil {
		return damaged(err)
	}
	if in.InputOffset()-l.flushedAt < chunkBytes {
		return nil
	}
	l.flushedAt = in.InputOffset()
	return l.flush()
}

// readRow reads one array, with its brackets.
func (l *loader) readRow(in *jsontext.Decoder) error {
	if _, err := in.ReadToken(); err != nil {
		return err
	}
	for _, column := range l.columns {
		value, err := readValue(in, column)
		if err != nil {
			return err
		}
		l.values = append(l.values, value)
	}
	if in.PeekKind() != ']' {
		return errors.New("a row does not end where it should")
	}
	_, err := in.ReadToken()
	return err
}

// readValue returns a column's next value as an argument for a statement.
func readValue(in *jsontext.Decoder, column store.ColumnSchema) (any, error) {
	pointer := valueFor(column)
	if err := json.UnmarshalDecode(in, pointer); err != nil {
		return nil, err
	}
	switch value := pointer.(type) {
	case *string:
		return *value, nil
	case *blob:
		return []byte(*value), nil
	}
	number := *pointer.(*int64)
	if column.Type == "bool" {
		return number != 0, nil
	}
	return number, nil
}

func (l *loader) flush() error {
	l.tx.Insert(l.insert, l.values)
	l.values = nil
	return errors.Join(l.tx.Flush(), l.ctx.Err())
}
