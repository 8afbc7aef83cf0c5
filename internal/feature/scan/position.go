package scan

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/store"
)

// maxStalls is how many runs may fail at one cursor before the cursor is taken to be stale.
const maxStalls = 3

// position is how far one shard has got. Its times are Unix milliseconds.
type position struct {
	// Holder is the id of the task that is working on the shard, or was when its node died.
	Holder      string `json:"holder,omitempty"`
	Fingerprint string `json:"fingerprint"`
	// Rule is the hash of the rule that the last complete pass used.
	Rule string `json:"rule,omitempty"`
	// Since is where the next pass may start, if it need not read everything.
	Since string `json:"since,omitempty"`
	// FullAt is when the last complete, full pass began.
	FullAt int64 `json:"full_at,omitzero"`
	// CompleteAt is when the last complete pass of any kind ended.
	CompleteAt int64 `json:"complete_at,omitzero"`
	SavedAt    int64 `json:"saved_at"`
	// Basis is the basis of the last complete, full pass.
	Basis string `json:"basis,omitempty"`
	// JudgedAt is the earliest value of now with which the last complete, full pass judged an item.
	JudgedAt int64 `json:"judged_at,omitzero"`
	// Suspect says that the last listing was empty, and was not believed.
	Suspect bool `json:"suspect,omitzero"`
	// Fields lists the fields that the scan has named, and that some item has had.
	Fields []string `json:"fields,omitempty"`
	// Pass is under way if it has a Date.
	Pass pass `json:"pass,omitzero"`
}

// pass is one reading of the source, which may take several runs.
type pass struct {
	Date      string `json:"date"`
	StartedAt int64  `json:"started_at"`
	// Now is the value of now in its first run.
	Now    int64  `json:"now,omitzero"`
	Full   bool   `json:"full,omitzero"`
	Basis  string `json:"basis,omitempty"`
	Cursor string `json:"cursor,omitempty"`
	Items  int64  `json:"items,omitzero"`
	// Parts counts its rows of sightings.
	Parts int64 `json:"parts,omitzero"`
	// Stalls counts the runs that have failed at this cursor.
	Stalls int `json:"stalls,omitzero"`
	// ListedBy is the run that read the last page.
	ListedBy int64 `json:"listed_by,omitzero"`
	// Swept is the number of the last remembered item that has been looked for in the listing.
	Swept int64 `json:"swept,omitzero"`
	// Since is what the latest page gave for the position's Since.
	Since string `json:"since,omitempty"`
}

// noteStall counts a run that has failed. After too many, the pass starts again from its first page.
func (p *pass) noteStall() {
	p.Stalls++
	if p.Stalls >= maxStalls {
		*p = pass{Date: p.Date, StartedAt: p.StartedAt, Now: p.Now, Full: p.Full, Basis: p.Basis}
	}
}

func shardName(shard, shards int) string { return fmt.Sprint(shard, "/", shards) }

// parseShardName undoes shardName.
func parseShardName(name string) (shard, shards int) {
	_, _ = fmt.Sscanf(name, "%d/%d", &shard, &shards)
	return shard, shards
}

// isShardOf reports whether a name is that of one of so many shards.
func isShardOf(name string, shards int) bool {
	return strings.HasSuffix(name, "/"+strconv.Itoa(shards))
}

// loadPositions returns the positions by their shards' names.
func loadPositions(tx *store.Tx, memoryID int64) (map[string]position, error) {
	positions := map[string]position{}
	err := tx.Query(`SELECT shard, position FROM scan_positions WHERE memory = $1`, store.Args{memoryID}, func(row store.Row) error {
		var shard, encoded string
		if err := row.Scan(&shard, &encoded); err != nil {
			return err
		}
		var p position
		if err := json.Unmarshal([]byte(encoded), &p); err != nil {
			return err
		}
		positions[shard] = p
		return nil
	})
	return positions, err
}

func (p position) save(tx *store.Tx, memoryID int64, shard string) error {
	p.SavedAt = tx.Now()
	encoded, err := json.Marshal(p)
	if err != nil {
		return err
	}
	tx.Exec(`
		INSERT INTO scan_positions (memory, shard, position) VALUES ($1, $2, $3)
		{on conflict (memory, shard) update} position = $3`, memoryID, shard, string(encoded))
	return nil
}

// judgedAtWith returns JudgedAt, or 0 if that pass used another rule.
func (p position) judgedAtWith(ruleHash string) int64 {
	if p.Rule != ruleHash {
		return 0
	}
	return p.JudgedAt
}

// shardsCompleteAt returns the time by which each of so many shards had last read everything, or 0 if one never has.
func shardsCompleteAt(positions map[string]position, shards int) int64 {
	at := int64(math.MaxInt64)
	for shard := range shards {
		at = min(at, positions[shardName(shard, shards)].CompleteAt)
	}
	return at
}
