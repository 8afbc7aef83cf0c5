package migrations

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"

	"github.com/go-json-experiment/json"
)

const textsPerRead = 500

// storedText is a row that two numbers name.
type storedText struct {
	key, part int64
	namespace string
	text      []byte
}

// eachStoredText calls fn, which may write, with the rows of a query that takes the last row's two numbers and a limit.
func eachStoredText(ctx context.Context, tx *sql.Tx, query string, fn func(storedText) error) error {
	for last := (storedText{}); ; {
		rows, err := storedTextsAfter(ctx, tx, query, last)
		if err != nil || len(rows) == 0 {
			return err
		}
		for _, last = range rows {
			if err := fn(last); err != nil {
				return fmt.Errorf("the row with the number %d: %w", last.key, err)
			}
		}
	}
}

func storedTextsAfter(ctx context.Context, tx *sql.Tx, query string, last storedText) (texts []storedText, err error) {
	rows, err := tx.QueryContext(ctx, query, last.key, last.part, textsPerRead)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var t storedText
		if err := rows.Scan(&t.key, &t.part, &t.namespace, &t.text); err != nil {
			return nil, err
		}
		texts = append(texts, t)
	}
	return texts, rows.Err()
}

// migrateReaders fills the columns that the migration before it has added, and hides the links that were stored.
func migrateReaders(ctx context.Context, tx *sql.Tx) error {
	for _, step := range []func(context.Context, *sql.Tx) error{tieRemembered, tieRestricted, noteMessagesTasks, migrateLinks} {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	return nil
}

// tieRemembered gives each reminder the item that remembers it. A preview's memory has a negative number, and so no definition.
func tieRemembered(ctx context.Context, tx *sql.Tx) error {
	const query = `SELECT i.seq, i.memory, d.namespace, i.recall FROM scan_items i JOIN definitions d ON d.id = i.memory
		WHERE (i.seq, i.memory) > ($1, $2) AND i.recall LIKE '%"reminder":%' ORDER BY i.seq LIMIT $3`
	return eachStoredText(ctx, tx, query, func(row storedText) error {
		var recall struct {
			Reminder string `json:"reminder"`
		}
		if err := json.Unmarshal(row.text, &recall); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx,
			`UPDATE reminders SET scan = $1, item = (SELECT key FROM scan_items WHERE seq = $2) WHERE namespace = $3 AND id = $4`,
			row.part, row.key, row.namespace, recall.Reminder)
		return err
	})
}

// tieRestricted moves the item out of the content, whose last member it was if the scan had readers.
func tieRestricted(ctx context.Context, tx *sql.Tx) error {
	const query = `SELECT seq, seq, namespace, content FROM reminders WHERE (seq, seq) > ($1, $2) AND content LIKE '%,` +
		`"item":{"scan":%' ORDER BY 1 LIMIT $3`
	return eachStoredText(ctx, tx, query, func(row storedText) error {
		var content struct {
			Item *struct {
				Scan int64  `json:"scan"`
				Key  string `json:"key"`
			} `json:"item"`
		}
		if err := json.Unmarshal(row.text, &content); err != nil || content.Item == nil {
			return err
		}
		rest := string(row.text[:bytes.LastIndex(row.text, []byte(`,"item":`))]) + "}"
		_, err := tx.ExecContext(ctx, `UPDATE reminders SET scan = $1, item = $2, content = $3 WHERE seq = $4`, content.Item.Scan,
			content.Item.Key, rest, row.key)
		return err
	})
}

func noteMessagesTasks(ctx context.Context, tx *sql.Tx) error {
	const query = `SELECT seq, seq, namespace, message FROM inbox WHERE (seq, seq) > ($1, $2) ORDER BY 1 LIMIT $3`
	return eachStoredText(ctx, tx, query, func(row storedText) error {
		var message struct {
			Task string `json:"task"`
		}
		if err := json.Unmarshal(row.text, &message); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `UPDATE inbox SET task = $1 WHERE seq = $2`, message.Task, row.key)
		return err
	})
}
