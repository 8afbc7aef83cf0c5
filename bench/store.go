package main

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
)

type storeKind string

const (
	sqlite   storeKind = "sqlite"
	postgres storeKind = "postgres"
)

// store is a fresh file or database.
type store struct {
	kind    storeKind
	address string
}

func (b *bench) newStore(kind storeKind) store {
	if kind == sqlite {
		return store{kind, filepath.Join(must(os.MkdirTemp(b.dir, "store")), "store.db")}
	}
	address := must(url.Parse(os.Getenv("DULY_TEST_POSTGRES")))
	address.Path = "/bench_" + strings.ToLower(rand.Text())
	execute(os.Getenv("DULY_TEST_POSTGRES"), "CREATE DATABASE "+address.Path[1:])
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
