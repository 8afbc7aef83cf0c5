package backup_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/store/backup"
	"github.com/duly-scheduler/duly/internal/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sample is a backup with a blob that is NULL, one that is empty, one that is no text, and both booleans.
func sample(t *testing.T, kind storetest.Kind) []byte {
	db := storetest.Open(t, kind(t), new(storetest.Clock))
	must(t, db.Write(t.Context(), func(tx *store.Tx) error {
		tx.Exec(`UPDATE installation SET id = 'used'`)
		for i, result := range [][]byte{nil, {}, {0, 0xff}} {
			tx.Exec(`
				INSERT INTO endings (task, target, due_at, finished_at, attempts, state, reason, result)
				VALUES ($1, 1, $2, 0, 0, 1, $3, $4)`,
				int64(i+1), int64(1<<53+1), "提醒\n\"", result)
			tx.Exec(`
				INSERT INTO definitions (namespace, kind, name, version, deleted, revision)
				VALUES ('default', 'Target', $1, 1, $2, 0)`,
				fmt.Sprint(i), i == 1)
		}
		return nil
	}))
	var file bytes.Buffer
	must(t, backup.Write(t.Context(), db, &file))
	return file.Bytes()
}

func TestABackupRestoresIntoEveryKindOfStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, from storetest.Kind) {
		file := sample(t, from)
		storetest.Each(t, func(t *testing.T, to storetest.Kind) {
			address := to(t)
			_, err := backup.Restore(t.Context(), bytes.NewReader(file), address)
			must(t, err)
			_, err = backup.Restore(t.Context(), bytes.NewReader(file), address)
			if err == nil || !strings.Contains(err.Error(), "not empty") {
				t.Errorf("a second restore: %v", err)
			}

			var results, names []string
			must(t, storetest.Open(t, address, nil).Write(t.Context(), func(tx *store.Tx) (err error) {
				tx.Exec(`
					INSERT INTO definitions (namespace, kind, name, version, deleted, revision)
					VALUES ('default', 'Target', 'new', 1, FALSE, 0)`)
				if names, err = store.Column[string](tx, `SELECT name FROM definitions WHERE NOT deleted ORDER BY id`); err != nil {
					return err
				}
				return tx.Query(`SELECT due_at, reason, result IS NULL, result FROM endings ORDER BY task`, nil, func(row store.Row) error {
					var dueAt int64
					var reason string
					var isNull bool
					var result []byte
					err := row.Scan(&dueAt, &reason, &isNull, &result)
					results = append(results, fmt.Sprintf("%d %q %t %x", dueAt, reason, isNull, result))
					return err
				})
			}))
			const rest = `9007199254740993 "提醒\n\"" `
			if got, want := strings.Join(results, ";"), rest+"true ;"+rest+"false ;"+rest+"false 00ff"; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			if got := strings.Join(names, " "); got != "0 2 new" {
				t.Errorf("the definitions are %s", got)
			}
		})
	})
}

func TestADamagedBackupLeavesTheStoreEmpty(t *testing.T) {
	zipped := sample(t, storetest.SQLite)
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	must(t, err)
	unzipped, err := io.ReadAll(unzipper)
	must(t, err)
	text := string(unzipped)
	lines := strings.SplitAfter(text, "\n")
	firstRow := strings.Index(text, "\n[")
	withoutARow := text[:firstRow] + text[firstRow+1+strings.Index(text[firstRow+1:], "\n"):]

	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		address := kind(t)
		for _, c := range []struct{ file, want string }{
			{"", "not a backup"},
			{"id,target\n1,orders\n", "not a backup"},
			{string(zipped[:len(zipped)-4]), "cut short or damaged"},
			{strings.Join(lines[:len(lines)-2], ""), "cut short or damaged"},
			{withoutARow, "does not match"},
			{strings.Replace(text, `"table":"endings"`, `"table":"others"`, 1), "not as its format has it"},
			{strings.Replace(text, `"duly_backup":`, `"duly_backup":99`, 1), "newer version"},
		} {
			_, err := backup.Restore(t.Context(), strings.NewReader(c.file), address)
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		}
		_, err := backup.Restore(t.Context(), strings.NewReader("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), address)
		must(t, err)
	})
}
