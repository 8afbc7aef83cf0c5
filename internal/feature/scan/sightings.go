package scan

import (
	"encoding/binary"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
)

// sightings is the set of the remembered items that a full listing has had, by their numbers.
// The numbers lie close together, so each entry holds 64 of them as bits.
type sightings map[int64]uint64

func (s sightings) add(seq int64)      { s[seq/64] |= 1 << (seq % 64) }
func (s sightings) has(seq int64) bool { return s[seq/64]&(1<<(seq%64)) != 0 }

// saveSightings stores the items of one commit. Each is written as its difference from the one before, which is short.
func saveSightings(tx *store.Tx, memoryID int64, shard string, part int64, seqs []int64) {
	var encoded []byte
	var last int64
	for _, seq := range seqs {
		encoded = binary.AppendVarint(encoded, seq-last)
		last = seq
	}
	tx.Exec(`INSERT INTO scan_sightings (memory, shard, part, items) VALUES ($1, $2, $3, $4)`, memoryID, shard, part, encoded)
}

func loadSightings(tx *store.Tx, memoryID int64, shard string) (sightings, error) {
	const query = `SELECT items FROM scan_sightings WHERE memory = $1 AND shard = $2`
	seen := sightings{}
	err := tx.Query(query, store.Args{memoryID, shard}, func(row store.Row) error {
		var encoded []byte
		if err := row.Scan(&encoded); err != nil {
			return err
		}
		var seq int64
		for len(encoded) > 0 {
			difference, size := binary.Varint(encoded)
			seq += difference
			if size <= 0 || seq < 0 {
				return i18n.Errorf("a scan's sightings cannot be read")
			}
			seen.add(seq)
			encoded = encoded[size:]
		}
		return nil
	})
	return seen, err
}

func dropSightings(tx *store.Tx, memoryID int64, shard string) {
	tx.Exec(`DELETE FROM scan_sightings WHERE memory = $1 AND shard = $2`, memoryID, shard)
}
