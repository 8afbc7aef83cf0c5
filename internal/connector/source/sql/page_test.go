package sql

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

func TestPagesAndFind(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 5)
		s := open(t, db, nil)
		for _, end := range []string{"", ";", " -- last", "; /* done */\n", " ORDER BY id DESC;", " ORDER BY id DESC LIMIT 9"} {
			got, _ := keys(t, newReader(t, s,
				source.Query{SQL: "SELECT id, '09:00' AS x FROM t WHERE id <> 3 AND id < :n AND title <> :n" + end}), everything)
			equal(t, got, "1 2 4 5")
		}
		r := newReader(t, s, source.Query{SQL: "SELECT id FROM t WHERE id <> 3"})
		for key, want := range map[string]source.Presence{"2": source.Present, "3": source.Deleted, "2x": source.Deleted} {
			item, err := r.Find(t.Context(), everything, key)
			must(t, err)
			equal(t, item.Presence, want)
		}
	})
}

func TestTypesOfKey(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		s := open(t, db, shanghai)
		times := "('2027-03-01 08:00:00.25'), ('2027-03-01 08:00:00.5'), ('2027-03-02 00:00:00')"
		for i, c := range [][2]string{
			{"VARCHAR(9)", "('a''?'), ('订单'), ('10')"},
			{
				db.Pick("UUID", "UUID", "TEXT"),
				"('123e4567-e89b-12d3-a456-426614174000'), ('023e4567-e89b-12d3-a456-426614174001'), " +
					"('f23e4567-e89b-12d3-a456-426614174002')",
			},
			{
				db.Pick("BYTEA", "BINARY(2)", "BLOB"),
				db.Pick(`('\x00ff'), ('\x1027'), ('\xff00')`, "(x'00ff'), (x'1027'), (x'ff00')", "(x'00ff'), (x'1027'), (x'ff00')"),
			},
			{db.Pick("NUMERIC", "BIGINT UNSIGNED", "TEXT"), "('18446744073709551613'), ('18446744073709551614'), ('18446744073709551615')"},
			{wallType(db), times},
			{db.Pick("TIMESTAMPTZ", "TIMESTAMP(6)", "TEXT"), times},
		} {
			db.Run(fmt.Sprintf("CREATE TABLE k%d (id %s PRIMARY KEY)", i, c[0]), fmt.Sprintf("INSERT INTO k%d VALUES %s", i, c[1]))
			r := newReader(t, s, source.Query{SQL: fmt.Sprint("SELECT id FROM k", i), PageSize: 1})
			items, _, err := pass(t, r, everything)
			must(t, err)
			equal(t, len(items), 3)
			for _, item := range items {
				found, err := r.Find(t.Context(), everything, item.Key)
				must(t, err)
				equal(t, found, item)
			}
		}
	})
}

func TestBadKeys(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 5)
		s := open(t, db, nil)
		for query, want := range map[string]string{
			"SELECT NULLIF(id, 4) AS id FROM t":                    "is NULL",
			"SELECT COALESCE(NULLIF(id, 2), 1) AS id FROM t":       "is repeated",
			"SELECT COALESCE(NULLIF(id, 3), 2) AS id FROM t":       "is repeated",
			"SELECT title FROM t":                                  "no column id for the key",
			"SELECT id FROM t WHERE nothing_of_the_sort IS NULL ;": "nothing_of_the_sort",
		} {
			_, _, err := pass(t, newReader(t, s, source.Query{SQL: query}), everything)
			says(t, err, want)
		}
		_, _, err := pass(t, newReader(t, s, source.Query{SQL: "SELECT NULLIF(id, 4) AS id FROM t"}), asking("", 0, 3))
		says(t, err, "is NULL")
		for query, want := range map[string]string{"SELECT :other": ":other", "DELETE FROM t": "must be a SELECT", "": "is required"} {
			_, err := s.Reader(source.Query{SQL: query, Key: "id"})
			says(t, err, want)
		}
	})
}

func TestShards(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 60)
		s := open(t, db, nil)
		for _, query := range []string{"SELECT id FROM t", "SELECT id FROM t WHERE id % :shards = :shard"} {
			r, seen, total := newReader(t, s, source.Query{SQL: query, PageSize: 7}), map[string]bool{}, 0
			for shard := range 3 {
				got, _ := keys(t, r, asking("", shard, 3))
				equal(t, got != "", true)
				for key := range strings.FieldsSeq(got) {
					seen[key], total = true, total+1
				}
			}
			equal(t, []int{len(seen), total}, []int{60, 60})
			item, err := r.Find(t.Context(), asking("", 0, 3), "4")
			must(t, err)
			equal(t, item.Presence, source.Present)
		}
	})
}

func TestPagesUseAnIndex(t *testing.T) {
	slow := regexp.MustCompile(`Seq Scan|Sort|Materialize|filesort|DERIVED| ALL |SCAN t\b|MATERIALIZE|TEMP B-TREE`)
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 20_000)
		r := newReader(t, open(t, db, nil), source.Query{
			SQL: "SELECT id, title, at FROM t WHERE title <> 'done' ORDER BY title; -- all", PageSize: 100,
			Changes: &source.ChangesSpec{Column: "at"},
		})
		for _, at := range []position{{key: 9000}, {key: 9000, changed: "2027-02-28 17:00:00", until: "2027-03-01 04:00:00"}} {
			rows, err := r.db.Read(t.Context(), r.pageQuery(asking("", 0, 2), at).Explain(), 0)
			must(t, err)
			plan := ""
			for i := range rows.Len() {
				plan += fmt.Sprintln(rows.Row(i)...)
			}
			if t.Log(plan); slow.MatchString(plan) {
				t.Error("a page costs more than its rows")
			}
		}
	})
}

func TestTimeout(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		fill(db, 2000)
		s := open(t, db, nil)
		_, _, err := pass(t, newReader(t, s,
			source.Query{SQL: "SELECT SUM(a.id + b.id + c.id) AS id FROM t a, t b, t c", Timeout: 50 * time.Millisecond}), everything)
		says(t, err, "time-out of 50ms")
		got, _ := keys(t, newReader(t, s, source.Query{SQL: "SELECT id FROM t WHERE id = 1"}), everything)
		equal(t, got, "1")
	})
}

func TestChanges(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		s := open(t, db, shanghai)
		for _, column := range []string{wallType(db), db.Pick("TIMESTAMPTZ", "TIMESTAMP NULL", "TEXT")} {
			db.Run("DROP TABLE IF EXISTS c", "CREATE TABLE c (id INTEGER PRIMARY KEY, at "+column+")")
			add := func(id int, clock string) {
				at := "'2027-03-01 " + clock + ":00'"
				switch column {
				case "TIMESTAMPTZ":
					at = "'2027-03-01 " + clock + ":00+08'"
				case "TIMESTAMP NULL":
					at = "CONVERT_TZ(" + at + ", '+08:00', @@time_zone)"
				case "TEXT":
					at = "strftime('%Y-%m-%dT%H:%M:%SZ', " + at + ", '-8 hours')"
				}
				db.Run(fmt.Sprintf("INSERT INTO c VALUES (%d, %s)", id, at))
			}
			r := newReader(t, s,
				source.Query{SQL: "SELECT * FROM c", Changes: &source.ChangesSpec{Column: "at"}, Lookback: 5 * time.Minute})
			since := ""
			expect := func(want string) {
				t.Helper()
				var got string
				got, since = keys(t, r, asking(since, 0, 1))
				equal(t, got, want)
				equal(t, since != "", true)
			}
			expect("")
			add(1, "09:00")
			add(9, "10:00")
			expect("1 9")
			add(8, "09:57") // committed late
			for id := 2; id <= 6; id++ {
				add(id, "11:00")
			}
			expect("8 9 2 3 4 5 6")
			add(7, "23:00") // in the future
			expect("2 3 4 5 6 7")
			add(10, "12:01")
			expect("10 7")
		}
	})
}

func TestChangesByNumber(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		db.Run("CREATE TABLE c (id INTEGER, v BIGINT)", "INSERT INTO c VALUES (1, 8), (2, 9)")
		r := newReader(t, open(t, db, nil), source.Query{SQL: "SELECT * FROM c", Changes: &source.ChangesSpec{Column: "v"}})
		_, since := keys(t, r, everything)
		db.Run("INSERT INTO c VALUES (4, 10), (3, 11)")
		got, _ := keys(t, r, asking(since, 0, 1))
		equal(t, got, "2 4 3")
		item, err := r.Find(t.Context(), everything, "3")
		must(t, err)
		equal(t, item.Version, "11")
		db.Run("INSERT INTO c VALUES (NULL, 10)")
		_, _, err = pass(t, r, asking(since, 0, 1))
		says(t, err, "is NULL")
	})
}

func TestALoadIsNotReadAgainForEver(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		db.Run("CREATE TABLE c (id INTEGER, at "+wallType(db)+")",
			"INSERT INTO c VALUES (1, '2027-02-27 09:00:07'), (2, '2027-02-27 09:00:07')")
		r := newReader(t, open(t, db, nil),
			source.Query{SQL: "SELECT * FROM c", Changes: &source.ChangesSpec{Column: "at"}, Lookback: 5 * time.Minute})
		since := ""
		expect := func(minutes int, want string) {
			t.Helper()
			ask := asking(since, 0, 1)
			ask.Vars["now"] = ask.Vars["now"].(time.Time).Add(time.Duration(minutes) * time.Minute)
			var got string
			got, since = keys(t, r, ask)
			equal(t, got, want)
		}
		expect(0, "1 2")
		expect(5, "1 2")
		db.Run("INSERT INTO c VALUES (3, '2027-02-27 09:00:07')")
		expect(6, "1 2 3")
		expect(7, "")
		db.Run("INSERT INTO c VALUES (4, '2027-02-27 11:00:07')")
		expect(8, "4")
		db.Run("INSERT INTO c VALUES (5, '2027-02-27 10:58:00')")
		expect(9, "5 4")
	})
}
