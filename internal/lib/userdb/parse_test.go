package userdb

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestEachDialectNamesWhatIsWrongWithAStatement(t *testing.T) {
	const accepted = ""
	for _, c := range []struct {
		sql                     string
		postgres, mysql, sqlite i18n.Code
	}{
		{" -- nothing\n;", "statement_required", "statement_required", "statement_required"},
		{"SELECT 1; -- the end\n", accepted, accepted, accepted},
		{"SELECT ';'; SELECT 2", "several_statements", "several_statements", "several_statements"},
		{"DROP TABLE t", "verb_not_allowed", "verb_not_allowed", "verb_not_allowed"},
		{"SELECT (1", "open_parenthesis", "open_parenthesis", "open_parenthesis"},
		{"SELECT 1)", "stray_parenthesis", "stray_parenthesis", "stray_parenthesis"},
		{"SELECT \x00", "nul_character", "nul_character", "nul_character"},
		{"SELECT ?", accepted, "unnamed_parameter", "unnamed_parameter"},
		{"SELECT $1", "unnamed_parameter", accepted, "unnamed_parameter"},
		{`SELECT 'a\'`, accepted, "open_quotation", accepted},
		{`SELECT 'a\'b'`, "open_quotation", accepted, "open_quotation"},
		{"SELECT $$ a", "open_quotation", accepted, accepted},
		{"SELECT [a", accepted, accepted, "open_quotation"},
		{"SELECT /* /* */ 1", "open_comment", accepted, accepted},
		{"SELECT /*! 1, */ 2", accepted, "executable_comment", accepted},
		{"SELECT 1 # (", "open_parenthesis", accepted, "open_parenthesis"},
		{"SELECT 1 --(", accepted, "open_parenthesis", accepted},
		{"SELECT a FROM t WHERE a = #{id}", "mybatis_parameter", "mybatis_parameter", "mybatis_parameter"},
		{"SELECT a FROM t #{id} is a comment", "mybatis_parameter", accepted, "mybatis_parameter"},
	} {
		for dialect, want := range map[Dialect]i18n.Code{Postgres: c.postgres, MySQL: c.mysql, SQLite: c.sqlite} {
			if want != accepted {
				want = "userdb." + want
			}
			_, err := dialect.Parse(c.sql)
			if got := i18n.Of(err).Code(); got != want || (err == nil) != (want == accepted) {
				t.Errorf("%q in dialect %d: got %q (%v), want %q", c.sql, dialect, got, err, want)
			}
		}
	}
}

func TestOnlyAQueryIsASelect(t *testing.T) {
	for sql, want := range map[string]bool{
		"select 1":                                    true,
		"VALUES (1)":                                  true,
		"WITH a AS (SELECT 1) SELECT * FROM a":        true,
		"WITH a AS (SELECT 1) (SELECT * FROM a)":      true,
		"WITH a AS (SELECT 1) DELETE FROM t":          false,
		"INSERT INTO t SELECT 1":                      false,
		"/* SELECT */ UPDATE t SET a = 1 RETURNING a": false,
	} {
		if _, err := Postgres.ParseSelect(sql); (err == nil) != want {
			t.Errorf("%s: %v", sql, err)
		}
	}
}

func TestAStatementThatAsksForTheTimeIsKnown(t *testing.T) {
	for _, c := range []struct {
		sql         string
		clock, date bool
	}{
		{"SELECT a FROM t WHERE at < :now -- or now()", false, false},
		{"SELECT a FROM t WHERE at < NOW()", true, false},
		{"SELECT a FROM t WHERE day = CURRENT_DATE", true, true},
		{"SELECT a FROM t WHERE day = date( 'now' )", true, true},
		{"SELECT a FROM t WHERE at < datetime('now')", true, false},
	} {
		s, err := SQLite.Parse(c.sql)
		if err != nil || s.ReadsClock() != c.clock || s.ReadsDate() != c.date {
			t.Errorf("%s: %v", c.sql, err)
		}
	}
}

func TestAPortableStatementFailsOnlyInTheDialectThatCannotReadIt(t *testing.T) {
	p, err := NewPortable(func(d Dialect) (*Statement, error) { return d.Parse("SELECT :a, [:b], j ? 'k' # :c") })
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.In(Postgres); err != nil {
		t.Error(err)
	}
	if _, err := p.In(MySQL); err == nil {
		t.Error("MySQL takes a parameter without a name")
	}

	p, err = NewPortable(func(d Dialect) (*Statement, error) { return d.Parse("SELECT :a, [:b] # :c") })
	if err != nil {
		t.Fatal(err)
	}
	if names := p.Names(); !slices.Equal(names, []string{"a"}) {
		t.Errorf("every dialect is said to see %v", names)
	}
}

func TestWhatATaskBinds(t *testing.T) {
	now := time.Date(2027, 3, 1, 4, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		payload, name string
		want          any
	}{
		{`{"order": {"id": 13}}`, "order.id", 13},
		{`{"note": null}`, "note", nil},
		{`{"at": "2027-03-01T04:00:00Z"}`, "at", now},
		{`{"at": "2027-03-01 04:00:00"}`, "at", "2027-03-01 04:00:00"},
		{`{}`, "now", now},
		{`{"now": 1}`, "now", 1},
		{`{}`, "task_id", "task-1"},
		{`{"task_id": "own"}`, "task_id", "own"},
		{``, "id", "task-1"},
	} {
		if got, err := TaskValues("task-1", []byte(c.payload), now)(c.name); err != nil || got != c.want {
			t.Errorf(":%s of %s is %v, %v", c.name, c.payload, got, err)
		}
	}
}

func TestAMissingFieldIsNamedInBothLanguages(t *testing.T) {
	_, err := TaskValues("task-1", []byte(`{"orderId": 13}`), time.Now())("id")
	if !errors.Is(err, ErrNoField) {
		t.Fatalf("got %v", err)
	}
	stored := i18n.FromStored(i18n.Of(err).Stored())
	for language, want := range map[i18n.Language]string{
		i18n.English: "the payload has no field id for :id; bind the right field, or :task_id for the task's own id. It has: orderId",
		i18n.Chinese: "载荷中没有字段 id，无法绑定 :id；请绑定正确的字段，任务自己的 ID 请用 :task_id。现有：orderId",
	} {
		if got := language.Words(stored); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
