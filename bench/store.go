package main

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

type storeKind string

const (
	sqlite   storeKind = "sqlite"
	postgres storeKind = "postgres"
)

// store is a file or database.
type store struct {
	kind    storeKind
	address string
}

func (b *bench) newStore(kind storeKind) store { return openStore(kind, b.dir, rand.Text()) }

// keptStore is the same in each run that has -keep, for each size.
func (b *bench) keptStore(kind storeKind, size int) store {
	if b.keep == "" {
		return b.newStore(kind)
	}
	return openStore(kind, b.keep, strconv.Itoa(size))
}

func openStore(kind storeKind, dir, name string) store {
	if kind == sqlite {
		check(os.MkdirAll(filepath.Join(dir, name), 0o700))
		return store{kind, filepath.Join(dir, name, "store.db")}
	}
	server := os.Getenv("DULY_TEST_POSTGRES")
	database := "bench_" + strings.ToLower(name)
	conn := must(pgx.Connect(context.Background(), server))
	defer conn.Close(context.Background())
	if must(conn.Exec(context.Background(), `SELECT 1 FROM pg_database WHERE datname = $1`, database)).RowsAffected() == 0 {
		must(conn.Exec(context.Background(), "CREATE DATABASE "+database))
	}
	address := must(url.Parse(server))
	address.Path = "/" + database
	return store{kind, address.String()}
}

func (s store) remove() {
	if s.kind == sqlite {
		check(os.RemoveAll(filepath.Dir(s.address)))
	} else {
		execute(os.Getenv("DULY_TEST_POSTGRES"), "DROP DATABASE "+must(url.Parse(s.address)).Path[1:]+" WITH (FORCE)")
	}
}

func (s store) bytes() (size int64) {
	if s.kind == sqlite {
		return must(os.Stat(s.address)).Size()
	}
	conn := must(pgx.Connect(context.Background(), s.address))
	defer conn.Close(context.Background())
	check(conn.QueryRow(context.Background(), `SELECT pg_database_size(current_database())`).Scan(&size))
	return size
}

// holdOpen starts a transaction that keeps PostgreSQL from removing any dead row, until the returned function is called.
func (s store) holdOpen() (end func()) {
	conn := must(pgx.Connect(context.Background(), s.address))
	must(conn.Exec(context.Background(), `BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT txid_current()`))
	return func() { check(conn.Close(context.Background())) }
}

func execute(address, sql string) {
	conn := must(pgx.Connect(context.Background(), address))
	defer conn.Close(context.Background())
	must(conn.Exec(context.Background(), sql))
}
