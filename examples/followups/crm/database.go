package main

import (
	"database/sql"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver sqlite
)

const tables = `
CREATE TABLE IF NOT EXISTS customers (
	id INTEGER PRIMARY KEY, name TEXT NOT NULL, owner TEXT, status TEXT NOT NULL, next_follow_up DATE, last_note TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS todos (
	id INTEGER PRIMARY KEY, delivery_id TEXT NOT NULL UNIQUE, customer INTEGER NOT NULL, owner TEXT NOT NULL, title TEXT NOT NULL,
	origin TEXT NOT NULL, business_date TEXT NOT NULL, note TEXT NOT NULL, done BOOLEAN NOT NULL DEFAULT FALSE
)`

// Customer 2 is the bad row: somebody typed a word for its date.
const customers = `
INSERT OR IGNORE INTO customers VALUES
	(1, 'Acme',     'ada', 'open',   ?1,                  'the quote for 40 seats'),
	(2, 'Birch',    'lin', 'open',   'today',             'the trial'),
	(3, 'Cobalt',   'lin', 'open',   ?1,                  'the renewal'),
	(4, 'Dune',     'ada', 'closed', ?1,                  'the refund'),
	(5, 'Elm',      NULL,  'open',   ?1,                  'the first enquiry'),
	(6, 'Foxglove', 'ada', 'open',   date(?1, '+3 days'), 'the demo'),
	(7, 'Garnet',   'lin', 'open',   NULL,                'the brochure')`

// openDatabase makes what is missing, and leaves rows that exist as they are.
func openDatabase(path, today string) (*sql.DB, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)")
	if err != nil {
		return nil, err
	}
	if _, err := db.Exec(tables); err != nil {
		return nil, err
	}
	_, err = db.Exec(customers, today)
	return db, err
}
