package scan

import (
	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

// itemMemory is what a scan remembers of an item. It is stored as JSON, in the column recall.
type itemMemory struct {
	// Legacy says that release 1.0.0 made its hash, its marks or its ids, and that they have not been brought up to date.
	Legacy bool  `json:"former,omitzero"`
	Alias  alias `json:"alias,omitzero"`

	// Version is the scan's version when the item was first remembered, or last matched. It says what the key and the marks mean.
	Version int64 `json:"version,omitzero"`
	// Stop is set while the item does not match, after an action or after its caller's task.
	Stop *stop `json:"stop,omitempty"`

	Presence source.Presence `json:"presence,omitzero"`
	// Hash is the hash of its snapshot, in a scan that tracks changes.
	Hash string `json:"hash,omitempty"`
	// Matched stays false if the rule picks events. Otherwise the run after each event would have to write the item again.
	Matched bool     `json:"matched,omitzero"`
	Readers []string `json:"readers,omitempty"`
	// ReadersRead tells an item that nobody may read from one whose readers are not known. It is set only if Readers is empty.
	ReadersRead bool `json:"readers_read,omitzero"`
	// Error is why the last run failed on it.
	Error i18n.Text `json:"error,omitzero"`
	// Unlisted says that the last listing lacked it, though the source still had it.
	Unlisted bool `json:"unlisted,omitzero"`

	// Acts counts the times that it was acted on. ActedAt is 0 if the last action was withdrawn.
	Acts    int64 `json:"acts,omitzero"`
	ActedAt int64 `json:"acted_at,omitzero"`
	// Taken counts how many of the latest acts were only de-duplicated, because a task had the id already.
	Taken int64 `json:"taken,omitzero"`
	// Marks identify the occasion that it was last acted on for: a level, a hash of its content, or a run.
	Marks []string `json:"marks,omitempty"`
	// Parts holds a hash of each of its fields, or else the dates that the rule looks at.
	Parts map[string]string `json:"parts,omitempty"`
	// Days are the last business dates that it was acted on for, in order.
	Days []string `json:"days,omitempty"`
	// OwedDates are the business dates that it failed for, and has not been acted on for since, in order.
	OwedDates []owedDate `json:"debts,omitempty"`
	// Comebacks counts the times that its task was booked anew after a skip or a cancel. Owed says that this is to be done again.
	Comebacks int  `json:"comebacks,omitzero"`
	Owed      bool `json:"owed,omitzero"`
	// Watched says that it will count as failed if it goes on matching.
	Watched bool `json:"watched,omitzero"`

	// Task and Reminder are the ids of its last action.
	Task     string `json:"task,omitempty"`
	Reminder string `json:"reminder,omitempty"`
	// DueAt is the reminder's due time, which is still needed after the reminder has been pruned.
	DueAt int64 `json:"due_at,omitzero"`
	// Finished says that the scan has finished the reminder.
	Finished bool `json:"finished,omitzero"`
}

// needsRevisit reports whether a run that reads only changes must ask for the item too. It is stored in the column failing.
func (m *itemMemory) needsRevisit() bool {
	return !m.Error.IsZero() || m.Watched || (m.Owed && m.Matched) || len(m.OwedDates) > 0
}

// itemRow is a row of scan_items. Its seq is 0 for an item that has none.
type itemRow struct {
	seq, goneAt int64
	shard       string
	itemMemory
	// encoded is the memory as it is stored.
	encoded string
}

var itemsTable = store.NewTable("scan_items",
	`memory int8, gone_at int8, failing bool, key text, shard text, recall text, snapshot bytea`, `
	{on conflict (key, memory) update}
		gone_at = {new gone_at},
		failing = {new failing},
		shard = {new shard},
		recall = {new recall},
		snapshot = CASE WHEN length({new snapshot}) = 0 THEN NULL ELSE coalesce({new snapshot}, scan_items.snapshot) END
	{returning seq}`)

// dropSnapshot is written in place of a snapshot to remove the stored one. Writing nil keeps that.
var dropSnapshot = []byte{}

// loadItems returns the rows of those of these keys that are remembered.
func loadItems(tx *store.Tx, memoryID int64, keys []string) (map[string]itemRow, error) {
	items := map[string]itemRow{}
	if len(keys) == 0 {
		return items, nil
	}
	query := `SELECT key, seq, gone_at, shard, recall FROM scan_items WHERE seq ` +
		store.InFound(`SELECT seq FROM scan_items WHERE key = value AND memory = $1`, "$2")
	err := tx.Query(query, store.Args{memoryID, keys}, func(row store.Row) error {
		var key string
		var item itemRow
		if err := row.Scan(&key, &item.seq, &item.goneAt, &item.shard, &item.encoded); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(item.encoded), &item.itemMemory); err != nil {
			return err
		}
		items[key] = item
		return nil
	})
	return items, err
}

// forgetActions lets items whose actions were withdrawn be acted on when they match again. taskID is empty for the lines of a digest.
func forgetActions(tx *store.Tx, memoryID int64, keys []string, taskID string) error {
	return editMemory(tx, memoryID, keys, func(m *itemMemory) {
		if m.Task == taskID {
			m.ActedAt = 0
		}
	})
}

// editMemory changes what is remembered of items, outside a run. If a run writes an item meanwhile, the run's version stays.
func editMemory(tx *store.Tx, memoryID int64, keys []string, edit func(*itemMemory)) error {
	items, err := loadItems(tx, memoryID, keys)
	if err != nil {
		return err
	}
	for _, item := range items {
		edit(&item.itemMemory)
		encoded, err := json.Marshal(item.itemMemory)
		if err != nil {
			return err
		}
		tx.Exec(`UPDATE scan_items SET recall = $2 WHERE seq = $1 AND recall = $3`, item.seq, string(encoded), item.encoded)
	}
	return nil
}

func loadSnapshots(tx *store.Tx, seqs []int64) (map[int64][]byte, error) {
	snapshots := map[int64][]byte{}
	if len(seqs) == 0 {
		return snapshots, nil
	}
	err := tx.Query(`SELECT seq, snapshot FROM scan_items WHERE seq {in $1}`, store.Args{seqs}, func(row store.Row) error {
		var seq int64
		var snapshot []byte
		if err := row.Scan(&seq, &snapshot); err != nil {
			return err
		}
		snapshots[seq] = snapshot
		return nil
	})
	return snapshots, err
}
