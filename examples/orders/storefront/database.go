package main

import (
	"database/sql"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver pgx
)

var placeholder = regexp.MustCompile(`\$\d`)

// database is the shop's own, on PostgreSQL or MariaDB.
type database struct {
	*sql.DB
	mariaDB bool
}

func openDatabase() (*database, error) {
	dsn := os.Getenv("DULY_SECRET_SHOP_DSN")
	address, err := url.Parse(dsn)
	if err != nil || (address.Scheme != "postgres" && address.Scheme != "mysql") {
		return nil, errors.New("set DULY_SECRET_SHOP_DSN to the shop's database: postgres://… or mysql://…")
	}
	driver := "pgx"
	if address.Scheme == "mysql" {
		config := mysql.NewConfig()
		config.Net = "tcp"
		config.Addr = address.Host
		config.DBName = strings.TrimPrefix(address.Path, "/")
		config.User = address.User.Username()
		config.Passwd, _ = address.User.Password()
		driver = "mysql"
		dsn = config.FormatDSN()
	}
	db, err := sql.Open(driver, dsn)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	return &database{db, driver == "mysql"}, nil
}

// dialect adapts a statement that uses $1, $2 and so on, once each and in order.
func (db *database) dialect(statement string) string {
	if db.mariaDB {
		return placeholder.ReplaceAllString(statement, "?")
	}
	return statement
}

func (db *database) transact(work func(*sql.Tx) error) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}
