// Package backup copies a whole store to a file, and a file into an empty store of either kind.
//
// The file is gzipped JSON Lines: a header; for each table, a line that names its columns and then an array
// for each row; and a last line that counts the rows. Blobs are base64, and booleans 0 or 1.
package backup

import (
	"bufio"
	"compress/gzip"
	"context"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// header is the first line.
type header struct {
	// Format is that of the store. A later version loads the file at that format, and then migrates.
	Format  int64     `json:"duly_backup"`
	TakenAt wire.Time `json:"taken_at"`
}

// section starts a table, or ends the file.
type section struct {
	Table   string   `json:"table,omitempty"`
	Columns []string `json:"columns,omitempty"`
	Rows    *int64   `json:"rows,omitempty"`
}

// Summary describes a backup.
type Summary struct {
	TakenAt wire.Time `json:"taken_at"`
	Tasks   int64     `json:"tasks"`
	Rows    int64     `json:"rows"`
}

// Write copies one snapshot of the store. Work goes on meanwhile.
func Write(ctx context.Context, db *store.DB, w io.Writer) error {
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // the level is valid
	buffered := bufio.NewWriterSize(zipped, 64<<10)
	out := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true)) // SQLite lets a text hold any bytes
	err := db.Read(ctx, func(tx *store.Tx) error {
		tx.Unhurried()
		format, err := tx.Format()
		if err != nil {
			return err
		}
		tables, err := tx.Tables()
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(out, header{Format: format, TakenAt: wire.UnixMilli(tx.Now())}); err != nil {
			return err
		}
		var rows int64
		for _, table := range tables {
			// The nodes are left out, so whatever they had claimed is taken over as after a crash.
			if table.Name == "nodes" {
				continue
			}
			if err := writeTable(tx, table, out, &rows); err != nil {
				return err
			}
		}
		return json.MarshalEncode(out, section{Rows: &rows})
	})
	if err != nil {
		return err
	}
	if err := buffered.Flush(); err != nil {
		return err
	}
	return zipped.Close()
}

func writeTable(tx *store.Tx, table store.TableSchema, out *jsontext.Encoder, rows *int64) error {
	start := section{Table: table.Name}
	var selected []string
	var values []any
	for _, column := range table.Columns {
		start.Columns = append(start.Columns, column.Name)
		values = append(values, valueFor(column))
		if column.Type == "bool" {
			selected = append(selected, "CAST("+column.Name+" AS INTEGER)")
		} else {
			selected = append(selected, column.Name)
		}
	}
	if err := json.MarshalEncode(out, start); err != nil {
		return err
	}
	return tx.Query("SELECT "+strings.Join(selected, ", ")+" FROM "+table.Name, nil, func(row store.Row) error {
		if err := row.Scan(values...); err != nil {
			return err
		}
		*rows++
		return json.MarshalEncode(out, values, json.FormatNilSliceAsNull(true))
	})
}

// valueFor returns a pointer to read one of a column's values into. Only a blob may be NULL.
func valueFor(column store.ColumnSchema) any {
	switch column.Type {
	case "text":
		return new(string)
	case "bytea":
		return new(blob)
	}
	return new(int64)
}

// blob keeps NULL apart from no bytes, whichever way a driver gives those.
type blob []byte

func (b *blob) Scan(value any) error {
	*b = nil
	if data, notNull := value.([]byte); notNull {
		*b = append(blob{}, data...)
	}
	return nil
}
