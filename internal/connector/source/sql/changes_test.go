package sql

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
)

// follower makes pass after pass over the changes of a table c (id, at), with a lookback of five minutes.
type follower struct {
	t      *testing.T
	db     *testDB
	reader *reader
	since  string
}

func follow(t *testing.T, db *testDB, column string, settings map[string]any) *follower {
	db.Run("DROP TABLE IF EXISTS c", "CREATE TABLE c (id INTEGER PRIMARY KEY, at "+column+")")
	query := source.Query{SQL: "SELECT * FROM c", Changes: &source.ChangesSpec{Column: "at"}, Lookback: 5 * time.Minute}
	return &follower{t: t, db: db, reader: newReader(t, open(t, db, settings), query)}
}

func (f *follower) add(id int, at any) {
	f.db.Run(fmt.Sprintf("INSERT INTO c VALUES (%d, %v)", id, at))
}

// expect compares the keys, in any order, that a pass at a time reads.
func (f *follower) expect(at time.Time, want string) {
	f.t.Helper()
	ask := asking(f.since, 0, 1)
	ask.Vars["now"] = at
	f.expectOf(ask, want)
}

func (f *follower) expectOf(ask source.Pass, want string) {
	f.t.Helper()
	var got string
	got, f.since = keys(f.t, f.reader, ask)
	if sorted := strings.Join(slices.Sorted(strings.FieldsSeq(got)), " "); sorted != want {
		f.t.Errorf("at %s the pass read %q, want %q", ask.Vars["now"], sorted, want)
	}
}

func after(minutes int) time.Time { return now.Add(time.Duration(minutes) * time.Minute) }

func TestLookbackOnUnixTime(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		for column, write := range map[string]func(time.Time) any{
			"INTEGER":          func(at time.Time) any { return at.Unix() },
			"BIGINT":           func(at time.Time) any { return at.UnixMilli() },
			"DECIMAL(20)":      func(at time.Time) any { return at.UnixMicro() },
			"DOUBLE PRECISION": func(at time.Time) any { return fmt.Sprint(at.Unix(), ".25") },
		} {
			f := follow(t, db, column, nil)
			f.add(1, write(after(-60)))
			f.add(2, write(now))
			f.expect(now, "1 2")
			f.add(3, write(after(-4))) // committed late
			f.expect(after(1), "2 3")
			f.expect(after(7), "2 3")
			f.expect(after(8), "2")
			f.add(4, write(now.AddDate(5, 0, 0)))
			f.expect(after(9), "2 4")
			f.add(5, write(after(10)))
			f.expect(after(10), "2 4 5")
		}
	})
}

func TestLookbackOnACounter(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		// A version, and a Snowflake id.
		for _, first := range []int{100, 2_100_000_000_000_000_000} {
			f := follow(t, db, "BIGINT", nil)
			f.add(1, first)
			f.add(2, first+1)
			f.expect(now, "1 2")
			f.expect(after(10), "1 2")
			f.add(4, first+9000)
			f.expect(after(20), "2 4")
			f.add(3, first+2) // committed late

			// A full pass keeps the trail.
			full := asking("", 0, 1)
			full.Earlier, full.Vars["now"] = f.since, after(21)
			f.expectOf(full, "1 2 3 4")
			f.expect(after(22), "2 3 4")
			f.expect(after(30), "2 3 4")
			f.expect(after(31), "4")
		}
	})
}

func TestANumberThatTheFirstReleaseSavedIsNotGoneBehind(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		for _, mark := range []int64{9, now.Unix()} {
			f := follow(t, db, "BIGINT", nil)
			f.add(1, mark-1)
			f.add(2, mark)
			f.since = fmt.Sprint("int:", mark)
			f.expect(now, "2")
			f.expect(after(1), "2")
		}
	})
}

func TestARowWithoutATimeIsRead(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		f := follow(t, db, wallType(db), nil)
		f.add(1, "'2027-03-01 01:00:07'")
		f.add(3, "'2027-03-01 03:00:07'")
		f.expect(now, "1 3")
		f.add(2, "NULL")
		f.add(4, "NULL")
		f.add(5, "'2027-03-01 03:30:07'")
		f.expect(now, "2 3 4 5")
	})
}

func TestTheHourThatComesTwice(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		// In each zone the clocks go back at this instant.
		for zone, change := range map[string]time.Time{
			"America/New_York": time.Date(2026, 11, 1, 6, 0, 0, 0, time.UTC),
			"Europe/Berlin":    time.Date(2026, 10, 25, 1, 0, 0, 0, time.UTC),
		} {
			location, err := time.LoadLocation(zone)
			must(t, err)
			layouts := []string{time.DateTime}
			if db.Type == "sqlite" {
				layouts = append(layouts, time.RFC3339)
			}
			for _, layout := range layouts {
				f := follow(t, db, wallType(db), map[string]any{"zone": zone})
				add := func(id int, from time.Duration) {
					f.add(id, "'"+change.Add(from+time.Second).In(location).Format(layout)+"'")
				}
				add(1, -3*time.Hour)
				add(2, -10*time.Minute)
				f.expect(change.Add(-9*time.Minute), "1 2")
				f.expect(change.Add(-time.Minute), "2")
				add(3, 2*time.Minute)
				f.expect(change.Add(3*time.Minute), "2 3")
			}
		}
	})
}
