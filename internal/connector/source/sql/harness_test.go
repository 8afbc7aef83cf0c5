package sql

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

type testDB = userdbtest.Database

var (
	now      = time.Date(2027, 3, 1, 4, 0, 0, 0, time.UTC)
	shanghai = map[string]any{"zone": "Asia/Shanghai"}
)

func kindWith(host source.Host) *source.Kind {
	return &source.Kind{Host: host, Types: map[string]func() source.Settings{"postgres": Postgres, "mysql": MySQL, "sqlite": SQLite}}
}

func open(t *testing.T, db *testDB, fields map[string]any) source.Source {
	t.Helper()
	kind := kindWith(source.Host{Folders: []string{db.Folder}, StoreID: "store-1"})
	s, err := kind.Open(&catalog.Definition{Document: db.Document(fields)})
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

func newReader(t *testing.T, s source.Source, q source.Query) *reader {
	t.Helper()
	if q.Key == "" {
		q.Key = "id"
	}
	if q.PageSize == 0 {
		q.PageSize = 2
	}
	q.Variables = []string{"now", "business_date", "shard", "shards", "n"}
	r, err := s.Reader(q)
	must(t, err)
	return r.(*reader)
}

func asking(since string, shard, shards int) source.Pass {
	return source.Pass{
		Since: since, Shard: shard, Shards: shards,
		Vars: expr.Vars{"now": now, "business_date": "2027-03-01", "shard": shard, "shards": shards, "n": 7},
	}
}

var everything = asking("", 0, 1)

func pass(t *testing.T, r *reader, ask source.Pass) (items []source.Item, since string, _ error) {
	cursor := ""
	for range 1000 {
		page, err := r.Page(t.Context(), ask, cursor)
		if items, cursor = append(items, page.Items...), page.Next; err != nil || cursor == "" {
			return items, page.Since, err
		}
	}
	t.Fatal("the pass does not end")
	return nil, "", nil
}

func keys(t *testing.T, r *reader, ask source.Pass) (joined, since string) {
	t.Helper()
	items, since, err := pass(t, r, ask)
	must(t, err)
	for _, item := range items {
		must(t, item.Err)
		joined += " " + item.Key
	}
	return strings.TrimSpace(joined), since
}

// fill makes a table t of n rows, of which each thousand changed at the same time.
func fill(db *testDB, n int) {
	db.Run("CREATE TABLE t (id INTEGER PRIMARY KEY, title TEXT, at "+wallType(db)+")", "CREATE INDEX t_at ON t (at, id)")
	rows := make([]string, n)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, 'row', '%s')", i+1, now.Add(time.Duration((i-n)/1000)*time.Hour).Format(time.DateTime))
	}
	db.Run("INSERT INTO t VALUES "+strings.Join(rows, ","), db.Pick("ANALYZE t", "ANALYZE TABLE t", "ANALYZE"))
}

func wallType(db *testDB) string { return db.Pick("TIMESTAMP", "DATETIME(6)", "DATETIME") }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, sameDay); diff != "" {
		t.Error(diff)
	}
}

func says(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

var sameDay = cmp.Comparer(func(a, b expr.Date) bool { return a.String() == b.String() && a.Equal(b.Time) })
