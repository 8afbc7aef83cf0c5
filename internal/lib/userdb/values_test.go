package userdb_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func wallType(server *testDB) string { return server.Pick("TIMESTAMP", "DATETIME(6)", "DATETIME") }

func TestAValueComesBackAsItWasBound(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		shanghai := zoneNamed(t, "Asia/Shanghai")
		noon := time.Date(2027, 3, 1, 12, 0, 0, 123456000, shanghai)
		day := expr.DateOf(noon, shanghai)
		const awkward = `it's "订单" \ ? :name 😀`
		const long = json.Number("12345678901234567890.0123456789")
		cases := []struct {
			columnType  string
			bound, want any
		}{
			{"BIGINT", 9007199254740993, 9007199254740993},
			{"INTEGER", nil, nil},
			{"DECIMAL(10,2)", 12.5, 12.5},
			{"DECIMAL(10,2)", 12, 12},
			{server.Pick("FLOAT8", "DOUBLE", "REAL"), 0.1, 0.1},
			{"TEXT", awkward, awkward},
			{"TEXT", "", ""},
			{server.Pick("BYTEA", "BLOB", "BLOB"), []byte{0, 0xff}, "00ff"},
			{"DATE", day, day},
			{wallType(server), noon.UTC(), noon},
			{server.Pick("TIMESTAMPTZ", "DATETIME(6)", "TIMESTAMPTZ"), noon.UTC(), noon},
			{"BOOLEAN", true, true},
			{"DECIMAL(30,10)", long, long},
		}
		switch server.Type {
		case "mysql": // its BOOLEAN is a TINYINT(1), which often holds a status
			cases[len(cases)-2].want = 1
		case "sqlite": // it has no exact decimals
			cases = cases[:len(cases)-1]
		}
		columns := "id INTEGER"
		for i, c := range cases {
			columns += fmt.Sprintf(", c%d %s", i, c.columnType)
		}
		server.Run("CREATE TABLE t ("+columns+")", "INSERT INTO t (id) VALUES (1)")
		db := open(t, server, userdb.Options{Zone: shanghai, Writable: true})
		for i, c := range cases {
			_, err := write(t, db, fmt.Sprintf("UPDATE t SET c%d = :value", i), fields{"value": c.bound})
			must(t, err)
			if got := firstColumn(t, db, fmt.Sprintf("SELECT c%d FROM t", i), nil); !reflect.DeepEqual(got, []any{c.want}) {
				t.Errorf("%s: got %#v, want %#v", c.columnType, got, c.want)
			}
		}
	})
}

func TestPostgresArraysAndDocumentsAreRead(t *testing.T) {
	db := open(t, userdbtest.Postgres(t), userdb.Options{})
	for expression, want := range map[string]any{
		`'{}'::int[]`:                         []any{},
		`'[0:1]={1,NULL}'::int[]`:             []any{1, nil},
		`ARRAY[ARRAY[true], ARRAY[false]]`:    []any{[]any{true}, []any{false}},
		`ARRAY['a,"b"\', 'NULL', '{}', NULL]`: []any{`a,"b"\`, "NULL", "{}", nil},
		`'{"a": [1, 2.5]}'::jsonb`:            fields{"a": []any{1, 2.5}},
		`'{"a": 1, "a": 1}'::json`:            fields{"a": 1},
		`'NaN'::numeric`:                      nil,
		`'Infinity'::float8`:                  nil,
	} {
		if got := firstColumn(t, db, "SELECT "+expression, nil); !reflect.DeepEqual(got, []any{want}) {
			t.Errorf("%s: got %#v, want %#v", expression, got, want)
		}
	}
}

// One of the two times has another offset than the present one, whenever the test is run.
func TestATimeIsComparedRightInWinterAndInSummer(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		server.Run("CREATE TABLE t (id INTEGER, wall " + wallType(server) + ", instant " +
			server.Pick("TIMESTAMPTZ", "TIMESTAMP NULL", "DATETIME") + ")")
		inUTC := open(t, server, userdb.Options{Zone: time.UTC, Writable: true})
		db := open(t, server, userdb.Options{Zone: zoneNamed(t, "America/New_York")})
		utc := server.Pick("+00", "", "Z")
		for id, c := range []struct{ wall, instant string }{
			{"2027-01-15 07:00:00", "2027-01-15 12:00:00"},
			{"2027-07-15 08:00:00", "2027-07-15 12:00:00"},
		} {
			_, err := write(t, inUTC, fmt.Sprintf("INSERT INTO t VALUES (%d, '%s', '%s')", id, c.wall, c.instant+utc), nil)
			must(t, err)
			at, err := time.Parse(time.DateTime, c.instant)
			must(t, err)
			for _, column := range []string{"wall", "instant"} {
				got := firstColumn(t, db, "SELECT "+column+" FROM t WHERE "+column+" = :at", fields{"at": at})
				if len(got) != 1 || !got[0].(time.Time).Equal(at) {
					t.Errorf("%s = %v gives %v", column, at, got)
				}
			}
		}
	})
}

func TestADateNeedsNoZoneButATimeDoes(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		server.Run("CREATE TABLE t (day DATE, at "+wallType(server)+")", "INSERT INTO t VALUES ('2027-03-01', '2027-03-01 12:00:00')")
		db := open(t, server, userdb.Options{})
		day, _ := expr.ParseDate("2027-03-01", nil)
		if got := firstColumn(t, db, "SELECT day FROM t WHERE day = :day", fields{"day": day}); !reflect.DeepEqual(got, []any{day}) {
			t.Errorf("got %v", got)
		}
		rows, err := db.Read(t.Context(), db.Query("SELECT at FROM t"), 0)
		must(t, err)
		if _, err := rows.Columns[0].Value(rows.Row(0)[0]); !errors.Is(err, userdb.ErrNoZone) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNumbersAreNotComparedWithATime(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, server *testDB) {
		server.Run("CREATE TABLE t (seconds BIGINT, at " + wallType(server) + ")")
		db := open(t, server, userdb.Options{Zone: time.UTC})
		values := fields{"now": time.Now(), "unix": 1}
		must(t, db.CheckNumbers(t.Context(), parse(t, db, "SELECT 1 FROM t WHERE at < :now AND seconds < :unix"), valuesOf(values)))

		const wrong = "SELECT 1 FROM t WHERE seconds < :now"
		if server.Type == "postgres" { // it refuses the query itself
			if _, err := db.Read(t.Context(), query(t, db, wrong, values), 0); !userdb.IsMistake(err) {
				t.Errorf("got %v", err)
			}
			return
		}
		if err := db.CheckNumbers(t.Context(), parse(t, db, wrong), valuesOf(values)); !errors.Is(err, userdb.ErrNumbersAsTime) {
			t.Errorf("got %v", err)
		}
	})
}
