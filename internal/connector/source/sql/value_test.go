package sql

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func TestValues(t *testing.T) {
	type value struct {
		column, literal string
		want            any
	}
	zone, err := time.LoadLocation("Asia/Shanghai")
	must(t, err)
	today := expr.DateOf(now, zone)
	common := []value{
		{"BIGINT", "9007199254740993", 9007199254740993}, {"DECIMAL(10,2)", "19.90", 19.9}, {"DECIMAL(10,2)", "20.00", 20},
		{"FLOAT", "0.1", 0.1}, {"TEXT", "NULL", nil}, {"TEXT", "'订单'", "订单"},
		{"DATE", "'2027-03-01'", today},
	}
	yes, no := value{"BOOLEAN", "TRUE", true}, value{"BOOLEAN", "FALSE", false}
	long := value{"DECIMAL(30,10)", "12345678901234567890.0123456789", json.Number("12345678901234567890.0123456789")}
	own := map[string][]value{
		"postgres": {
			yes, no, long, {"TIMESTAMP", "'2027-03-01 12:00:00'", now}, {"TIMESTAMPTZ", "'2027-03-01 04:00:00Z'", now},
			{"TIMESTAMPTZ", "'infinity'", nil},
			{"JSONB", `'{"a": [1]}'`, map[string]any{"a": []any{1}}}, {"BYTEA", `'\x00ff'`, "00ff"}, {"NUMERIC", "'NaN'", nil},
			{"INT[]", "'{{1,NULL},{2,3}}'", []any{[]any{1, nil}, []any{2, 3}}},
			{"TEXT[]", `ARRAY['a "b"', 'NULL', '']`, []any{`a "b"`, "NULL", ""}},
		},
		"mysql": {
			long, {"DATETIME", "'2027-03-01 12:00:00'", now}, {"TIMESTAMP NULL", fmt.Sprintf("FROM_UNIXTIME(%d)", now.Unix()), now},
			{"DATETIME", "'0000-00-00 00:00:00'", nil}, {"DATE", "'0000-00-00'", nil}, {"BIT(9)", "257", 257}, {"BLOB", "x'00ff'", "00ff"},
			{"BIGINT UNSIGNED", "18446744073709551615", json.Number("18446744073709551615")}, {"TINYINT", "2", 2}, {"JSON", "'[1]'", "[1]"},
			{"BOOLEAN", "TRUE", 1}, {"TINYINT(1)", "0", 0}, {"TINYINT(1)", "2", 2}, {"BIT(1)", "1", 1},
		},
		"sqlite": {
			{"DATETIME", "'2027-03-01 12:00'", now}, {"DATETIME", "'2027-03-01T04:00:00.000Z'", now},
			{"TIMESTAMP", "'2027-02-28 23:00:00 -0500 EST'", now},
			{"JSON", "'[1]'", []any{1}}, {"BLOB", "x'00ff'", "00ff"}, yes, no,
			{"DATE", "'2027-03-01T00:00:00Z'", today}, {"DATE", "'2027-03-01 12:00:00'", now},
		},
	}
	midnights := map[string]map[string]time.Time{"sqlite": {"c7": now.Add(-4 * time.Hour), "c8": now}}
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		columns, literals, want := "id INTEGER", "1", map[string]any{"id": 1}
		for i, v := range append(own[db.Type], common...) {
			columns, literals = fmt.Sprintf("%s, c%d %s", columns, i, v.column), literals+", "+v.literal
			want[fmt.Sprint("c", i)] = v.want
		}
		db.Run("CREATE TABLE v ("+columns+")", "INSERT INTO v VALUES ("+literals+")")
		items, _, err := pass(t, newReader(t, open(t, db, shanghai), source.Query{SQL: "SELECT * FROM v"}), everything)
		must(t, err)
		equal(t, items, []source.Item{{Key: "1", Fields: want, Midnights: midnights[db.Type]}})
		_, _, err = pass(t, newReader(t, open(t, db, map[string]any{"zone": nil}), source.Query{SQL: "SELECT * FROM v"}), everything)
		says(t, err, "give the source a zone")
	})
}

func TestABoundTimeIsInTheSourcesZone(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		db.Run("CREATE TABLE t (id INTEGER, at "+wallType(db)+", day DATE)",
			"INSERT INTO t VALUES (1, '2027-03-01 10:59:59', '2027-03-01'), (2, '2027-03-01 11:00:01', '2027-03-01'), "+
				"(3, '2027-03-01 09:00:00', '2027-03-02')")
		earlier := db.Pick(":now - interval '1h'", ":now - INTERVAL 1 HOUR", "datetime(:now, '-1 hour')")
		r := newReader(t, open(t, db, shanghai),
			source.Query{SQL: "SELECT id FROM t WHERE day = :business_date AND at < :now AND at < " + earlier})
		got, _ := keys(t, r, everything)
		equal(t, got, "1")
		equal(t, r.Traits(), source.Traits{Finds: true, Exact: true, Timed: true, Dated: true})
	})
}

func TestOneBadValueSpoilsOneItem(t *testing.T) {
	db := userdbtest.SQLite(t)
	db.Run("CREATE TABLE t (id INTEGER, at DATETIME)", "INSERT INTO t VALUES (1, 'next Tuesday'), (2, NULL)")
	items, _, err := pass(t, newReader(t, open(t, db, nil), source.Query{SQL: "SELECT * FROM t"}), everything)
	must(t, err)
	says(t, items[0].Err, "next Tuesday")
	must(t, items[1].Err)
}
