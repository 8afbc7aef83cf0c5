package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"syscall"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
)

const (
	scanQuery = `SELECT id, title, owner, days_left, revision FROM tasks`
	pageRows  = 500
)

// scanned is a user's table, in a database of the same kind as the store. One row in a hundred is overdue.
type scanned struct {
	store
	db   *sql.DB
	rows int
}

func (b *bench) newTable(kind storeKind, rows int) scanned {
	t := scanned{store: b.newStore(kind), rows: rows}
	driver := "pgx"
	numbers := fmt.Sprintf(`generate_series(1, %d) AS i`, rows)
	if kind == sqlite {
		driver = "sqlite"
		numbers = fmt.Sprintf(`(WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d) SELECT i FROM n)`, rows)
	}
	t.db = must(sql.Open(driver, t.address))
	for _, statement := range []string{
		`CREATE TABLE tasks (id INTEGER PRIMARY KEY, title TEXT, owner TEXT, days_left INTEGER, revision INTEGER)`,
		`INSERT INTO tasks SELECT i, 'Follow up on order ' || i, 'owner-' || i % 1000, i % 100 - 1, i FROM ` + numbers,
		`CREATE INDEX tasks_by_revision ON tasks (revision, id)`, `ANALYZE`,
	} {
		must(t.db.Exec(statement))
	}
	syscall.Sync()
	return t
}

func (t scanned) remove() {
	check(t.db.Close())
	t.store.remove()
}

// bareLoop reads the same pages, and returns the seconds that it took.
func (t scanned) bareLoop() float64 {
	page := must(t.db.Prepare(fmt.Sprintf(`%s WHERE id > $1 ORDER BY id LIMIT %d`, scanQuery, pageRows)))
	defer page.Close()
	started := time.Now()
	var id, daysLeft, revision int64
	var title, owner string
	overdue := 0
	for read := pageRows; read == pageRows; {
		rows := must(page.Query(id))
		for read = 0; rows.Next(); read++ {
			check(rows.Scan(&id, &title, &owner, &daysLeft, &revision))
			if daysLeft < 0 {
				overdue++
			}
		}
		check(rows.Err())
	}
	if overdue != t.rows/100 {
		panic(fmt.Sprint("the bare loop found ", overdue))
	}
	return time.Since(started).Seconds()
}

// startScanning gives a fresh store a scan of the table. Its target is paused, so that only the scan is measured.
// It has no lookback, within which a run would read everything again.
func (b *bench) startScanning(t scanned) (d *duly, stop func()) {
	s := b.newStore(t.kind)
	d = b.startDuly(s, "--allow-files", filepath.Clean(b.dir))
	d.admin(http.MethodPost, "/v1/targets/bench/pause", "", nil)
	d.admin(http.MethodPut, "/v1/sources/shop", fmt.Sprintf(`{"type": %q, "dsn": %q}`, t.kind, t.address), nil)
	d.admin(http.MethodPut, "/v1/scans/overdue", fmt.Sprintf(`{"source": "shop", "query": %q, "key": "id", "page_size": %d,
		"changes": {"column": "revision", "lookback": "0s"},
		"when": "item.days_left < 0", "action": {"target": "bench", "payload": {"id": "{{ item.id }}", "title": "{{ item.title }}"}}}`,
		scanQuery, pageRows), nil)
	return d, func() {
		d.close()
		s.remove()
	}
}

// scan runs it to its end, and returns the seconds that it took by its own record.
func (d *duly) scan(request string, leastScanned, wantCreated int) float64 {
	d.admin(http.MethodPost, "/v1/scans/overdue/run", request, nil)
	for {
		var runs struct {
			Items []struct {
				State, Coverage  string
				Scanned, Created int
				StartedAt        time.Time `json:"started_at"`
				FinishedAt       time.Time `json:"finished_at"`
			}
		}
		time.Sleep(100 * time.Millisecond)
		d.admin(http.MethodGet, "/v1/scans/overdue/runs?limit=1", "", &runs)
		switch run := runs.Items[0]; {
		case run.FinishedAt.IsZero():
		case run.Coverage != "complete" || run.Scanned < leastScanned || run.Created != wantCreated:
			panic(fmt.Sprintf("the run went wrong: %+v", run))
		default:
			return run.FinishedAt.Sub(run.StartedAt).Seconds()
		}
	}
}

func (b *bench) scans(kind storeKind) {
	n := b.size(1_000_000)
	t := b.newTable(kind, n)
	var bare, first, again, changes []float64
	var memory float64
	for i := range b.runs {
		bare = append(bare, t.bareLoop())
		d, stop := b.startScanning(t)
		b.profileFrom(time.Now(), d)
		first = append(first, d.scan("", n, n/100))
		again = append(again, d.scan(`{"full": true}`, n, 0))
		must(t.db.Exec(fmt.Sprintf(`UPDATE tasks SET revision = id + %d WHERE id <= %d`, (i+1)*n, n/1000)))
		changes = append(changes, d.scan("", n/1000, 0))
		memory = max(memory, d.peakMemory())
		stop()
	}
	t.remove()
	rate := func(seconds []float64) string { return figure(float64(n) / median(seconds)) }
	b.table.add("A first scan of "+figure(float64(n))+" rows, of which 1% match, rows/s", kind, rate(first)+"; bare loop "+rate(bare),
		atLeast(100*median(bare)/median(first), 20, "% of bare"), atMost(memory, 200, " MB"))
	b.table.add("Again with nothing new; then reading only the 0.1% that changed",
		kind, fmt.Sprintf("%s rows/s; %s ms", rate(again), figure(1000*median(changes))))

	t = b.newTable(kind, 10*n)
	defer t.remove()
	seconds := medianOf(b.runs, func() float64 {
		d, stop := b.startScanning(t)
		defer stop()
		defer func() { memory = max(memory, d.peakMemory()) }()
		return d.scan("", 10*n, n/10)
	})
	b.table.add("A first scan of ten times the rows", kind, figure(seconds)+" s", atMost(seconds/median(first), 12, "× as long"),
		atMost(memory, 200, " MB"))
}
