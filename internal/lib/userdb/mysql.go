package userdb

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"database/sql/driver"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// OpenMySQL checks a DSN. With private settings, TLS is required and verified by them.
func OpenMySQL(dsn secret.DSN, private *tls.Config, options Options) (*DB, error) {
	config, err := mysqlConfig(dsn, private)
	if err != nil {
		return nil, err
	}
	db, err := connectMySQL(config, options)
	if err != nil {
		return nil, err
	}
	if !choosesBooleans(dsn) {
		config = config.Clone()
		_ = config.Apply(mysql.TinyInt1IsBool(true)) // cannot fail
		db.withBooleans, err = connectMySQL(config, options)
	}
	return db, err
}

// choosesBooleans reports whether a DSN says itself what a TINYINT(1) is.
func choosesBooleans(dsn secret.DSN) bool { return strings.Contains(string(dsn), "tinyInt1IsBool=") }

// connectMySQL returns a database that connects when it is first used.
func connectMySQL(config *mysql.Config, options Options) (*DB, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, problem.Field("dsn", "has options that cannot be used together: %s", err)
	}
	return newDB(MySQL, options, Connections, func(ctx context.Context, writes bool) (session, error) {
		conn, err := connector.Connect(ctx)
		if err != nil {
			return nil, err
		}
		s := &mysqlSession{driverSession: driverSession{conn.(driverConn)}, options: options}
		err = s.query(ctx, "SELECT VERSION()", nil, nil, func(row []driver.Value) {
			s.mariaDB = strings.Contains(fmt.Sprintf("%s", row[0]), "MariaDB")
		})
		if err == nil && !writes {
			err = s.run(ctx, "SET SESSION TRANSACTION READ ONLY")
		}
		if err != nil {
			s.close()
			return nil, err
		}
		return s, nil
	}), nil
}

type mysqlSession struct {
	driverSession
	options Options
	mariaDB bool
	// settings is the last SET, and offset the zone that it gave.
	settings string
	offset   *time.Location
	// types are those that have been looked up since typesAt.
	types   map[*Statement]timeColumns
	typesAt time.Time
}

// set costs a round trip only when something has changed. The zone is given as an offset, since few servers know zones by name.
// wait_timeout ends the transaction of a node that freezes.
func (s *mysqlSession) set(ctx context.Context, timeout time.Duration, zone *time.Location) error {
	s.offset = presentOffset(zone)
	limit := fmt.Sprint("max_execution_time = ", max(timeout.Milliseconds(), 1))
	if s.mariaDB {
		limit = fmt.Sprintf("max_statement_time = %f", timeout.Seconds())
	}
	settings := fmt.Sprintf(
		"SET autocommit = 1, time_zone = '%s', %s, wait_timeout = %d, innodb_lock_wait_timeout = %d, lock_wait_timeout = %[4]d",
		time.Now().In(s.offset).Format("-07:00"), limit, 2*closeAfter/time.Second, max(timeout/2/time.Second, 1))
	if settings == s.settings {
		return nil
	}
	s.settings = settings
	return s.run(ctx, settings)
}

func (s *mysqlSession) begin(ctx context.Context, timeout time.Duration) error {
	if err := s.set(ctx, timeout, s.options.zoneOrUTC()); err != nil {
		return err
	}
	return s.run(ctx, "START TRANSACTION")
}

func (s *mysqlSession) read(ctx context.Context, q *Query, timeout time.Duration) (*Rows, error) {
	if err := s.set(ctx, timeout, cmp.Or(q.dayZone, s.options.zoneOrUTC())); err != nil {
		return nil, err
	}
	args, err := s.arguments(ctx, q)
	if err != nil {
		return nil, err
	}
	rows := new(Rows)
	var types []string
	return rows, s.query(ctx, q.text.String(), args, func(result driver.Rows) {
		for i, name := range result.Columns() {
			types = append(types, result.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i))
			rows.Columns = append(rows.Columns, s.column(name, types[i]))
		}
	}, func(row []driver.Value) {
		for i, value := range row {
			rows.cells = append(rows.cells, mysqlCell(&rows.Columns[i], types[i], value))
		}
	})
}

func (s *mysqlSession) exec(ctx context.Context, q *Query) (int64, error) {
	args, err := s.arguments(ctx, q)
	if err != nil {
		return 0, err
	}
	return s.count(ctx, q, args)
}

func (s *mysqlSession) column(name, typeName string) Column {
	c := Column{Name: name, dialect: MySQL, zone: s.options.Zone, tinyBoolean: typeName == "BOOLEAN"}
	switch {
	case strings.HasSuffix(typeName, "INT"), typeName == "DECIMAL", typeName == "YEAR", typeName == "BIT":
		c.kind = number
	case typeName == "FLOAT", typeName == "DOUBLE":
		c.kind = float
	case strings.HasSuffix(typeName, "BLOB"), strings.HasSuffix(typeName, "BINARY"), typeName == "GEOMETRY", typeName == "VECTOR":
		c.kind = binary
	case typeName == "JSON":
		c.kind = document
	case typeName == "DATE":
		c.kind = day
	case typeName == "DATETIME":
		c.kind = wall
	case typeName == "TIMESTAMP":
		c.kind = instant
		c.zone = s.offset
		c.inUTC = s.options.Zone == nil
	}
	return c
}

func mysqlCell(c *Column, typeName string, value driver.Value) any {
	switch v := value.(type) {
	case int64:
		return int(v)
	case uint64:
		return strconv.FormatUint(v, 10)
	case float32: // widening would add digits
		return strconv.FormatFloat(float64(v), 'g', -1, 32)
	case []byte:
		switch {
		case typeName == "BIT":
			return new(big.Int).SetBytes(v).String()
		case c.kind == binary:
			return bytes.Clone(v)
		}
		return string(v)
	}
	return value
}
