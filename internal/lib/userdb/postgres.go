package userdb

import (
	"context"
	"crypto/tls"
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// OpenPostgres checks a DSN. With private settings, TLS is required and verified by them.
func OpenPostgres(dsn secret.DSN, private *tls.Config, options Options) (*DB, error) {
	config, err := postgresConfig(dsn, private, options)
	if err != nil {
		return nil, err
	}
	return newDB(Postgres, options, Connections, func(ctx context.Context, writes bool) (session, error) {
		own := config.Copy()
		if writes { // of several hosts, only the primary will do
			own.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
		}
		conn, err := pgconn.ConnectConfig(ctx, own)
		if err != nil {
			return nil, err
		}
		s := &postgresSession{conn, options}
		if err := s.refuseStore(ctx); err != nil {
			s.close()
			return nil, err
		}
		return s, nil
	}), nil
}

// postgresSession leaves nothing on its connection between transactions, so that a pooler may stand in between.
type postgresSession struct {
	conn    *pgconn.PgConn
	options Options
}

func (s *postgresSession) refuseStore(ctx context.Context) error {
	if s.options.StoreID == "" {
		return nil
	}
	tables := s.conn.ExecParams(ctx, `SELECT c.oid::regclass FROM pg_catalog.pg_class c JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid
		WHERE c.relname = 'installation' AND c.relkind = 'r' AND a.attname = 'id'
		AND has_schema_privilege(c.relnamespace, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT')`, nil, nil, nil, nil).Read()
	for _, table := range tables.Rows {
		query := "SELECT 1 FROM " + string(table[0]) + " WHERE id::text = $1"
		found := s.conn.ExecParams(ctx, query, [][]byte{[]byte(s.options.StoreID)}, nil, nil, nil).Read()
		if len(found.Rows) > 0 {
			return ErrOwnStore
		}
		if found.Err != nil {
			return found.Err
		}
	}
	return tables.Err
}

// postgresArgs sends values as text of no type, which the server reads as whatever they are compared with.
// Dates, times and durations have their types, or :now - interval '1h' would be taken for an interval.
func postgresArgs(args []any) (values [][]byte, types []uint32) {
	values = make([][]byte, len(args))
	types = make([]uint32, len(args))
	for i, arg := range args {
		switch v := arg.(type) {
		case nil:
		case expr.Date:
			values[i] = []byte(v.String())
			types[i] = pgtype.DateOID
		case time.Time:
			values[i] = v.UTC().AppendFormat(nil, wallLayout+"Z07")
			types[i] = pgtype.TimestamptzOID
		case time.Duration:
			// English only: this is how PostgreSQL reads an interval.
			values[i] = fmt.Appendf(nil, "%d microseconds", v.Microseconds())
			types[i] = pgtype.IntervalOID
		case float64:
			values[i] = strconv.AppendFloat(nil, v, 'f', -1, 64)
		default:
			values[i] = fmt.Append([]byte{}, v)
		}
	}
	return values, types
}

// read takes one round trip.
func (s *postgresSession) read(ctx context.Context, q *Query, timeout time.Duration) (*Rows, error) {
	var batch pgconn.Batch
	values, types := postgresArgs(q.args)
	batch.ExecParams("BEGIN READ ONLY", nil, nil, nil, nil)
	batch.ExecParams(fmt.Sprint("SET LOCAL statement_timeout = ", max(timeout.Milliseconds(), 1)), nil, nil, nil, nil)
	if q.dayZone != nil {
		batch.ExecParams("SET LOCAL timezone = "+Postgres.Quote(q.dayZone.String()), nil, nil, nil, nil)
	}
	batch.ExecParams(q.text.String(), values, types, nil, nil)
	batch.ExecParams("ROLLBACK", nil, nil, nil, nil)
	rows := new(Rows)
	results := s.conn.ExecBatch(ctx, &batch)
	for results.NextResult() {
		result := results.ResultReader()
		for _, field := range result.FieldDescriptions() {
			rows.Columns = append(rows.Columns, s.column(field))
		}
		for result.NextRow() {
			for i, text := range result.Values() {
				rows.cells = append(rows.cells, postgresCell(&rows.Columns[i], text))
			}
		}
		_, _ = result.Close() // closing them all gives the error
	}
	return rows, results.Close()
}

var postgresKinds = []struct {
	one, array uint32
	kind       kind
}{
	{pgtype.Int2OID, pgtype.Int2ArrayOID, number},
	{pgtype.Int4OID, pgtype.Int4ArrayOID, number},
	{pgtype.Int8OID, pgtype.Int8ArrayOID, number},
	{pgtype.NumericOID, pgtype.NumericArrayOID, number},
	{pgtype.Float4OID, pgtype.Float4ArrayOID, float},
	{pgtype.Float8OID, pgtype.Float8ArrayOID, float},
	{pgtype.BoolOID, pgtype.BoolArrayOID, boolean},
	{pgtype.ByteaOID, pgtype.ByteaArrayOID, binary},
	{pgtype.JSONOID, pgtype.JSONArrayOID, document},
	{pgtype.JSONBOID, pgtype.JSONBArrayOID, document},
	{pgtype.DateOID, pgtype.DateArrayOID, day},
	{pgtype.TimestampOID, pgtype.TimestampArrayOID, wall},
	{pgtype.TimestamptzOID, pgtype.TimestamptzArrayOID, instant},
	{pgtype.TextOID, pgtype.TextArrayOID, plain},
	{pgtype.VarcharOID, pgtype.VarcharArrayOID, plain},
	{pgtype.BPCharOID, pgtype.BPCharArrayOID, plain},
	{pgtype.UUIDOID, pgtype.UUIDArrayOID, plain},
}

func (s *postgresSession) column(field pgconn.FieldDescription) Column {
	c := Column{Name: field.Name, dialect: Postgres, zone: s.options.Zone}
	for _, known := range postgresKinds {
		c.array = field.DataTypeOID == known.array
		if c.array || field.DataTypeOID == known.one {
			c.kind = known.kind
			break
		}
	}
	return c
}

func postgresCell(c *Column, text []byte) any {
	switch {
	case text == nil:
		return nil
	case c.array:
	case c.kind == number:
		if whole, err := strconv.Atoi(string(text)); err == nil {
			return whole
		}
	case c.kind == boolean:
		return string(text) == "t"
	case c.kind == binary && len(text) >= len(`\x`):
		if data, err := hex.AppendDecode(nil, text[len(`\x`):]); err == nil {
			return data
		}
	}
	return string(text)
}

// longestIdle is how long a transaction may wait for its node, however long its statements may take.
const longestIdle = 30 * time.Second

// begin has the server end the transaction of a node that freezes, which would otherwise keep the user's rows locked.
func (s *postgresSession) begin(ctx context.Context, timeout time.Duration) error {
	return s.conn.Exec(ctx, fmt.Sprintf(
		"BEGIN; SET LOCAL lock_timeout = %d; SET LOCAL statement_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = %d",
		timeout.Milliseconds()/2, timeout.Milliseconds(), min(timeout, longestIdle).Milliseconds())).Close()
}

func (s *postgresSession) exec(ctx context.Context, q *Query) (int64, error) {
	values, types := postgresArgs(q.args)
	tag, err := s.conn.ExecParams(ctx, q.text.String(), values, types, nil, nil).Close()
	return tag.RowsAffected(), err
}

func (s *postgresSession) ping(ctx context.Context) error { return s.conn.Ping(ctx) }

func (s *postgresSession) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = s.conn.Close(ctx)
}
