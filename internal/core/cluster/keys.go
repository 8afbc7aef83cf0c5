package cluster

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
)

// Holder is a running node, with the IDs of its encryption keys. A node of release 1.0.0 has none.
type Holder struct {
	Lease int64
	Name  string
	Keys  []string
}

// Holders are the nodes that must be able to read what is stored.
type Holders []Holder

// KeyHolders returns the running nodes, sorted by name. It also leaves out those that have not renewed their leases in time,
// since after a crash there may be no node left to end those leases.
func KeyHolders(tx *store.Tx) (holders Holders, err error) {
	if !tx.Shared() {
		return nil, nil // no other process has the file open
	}
	const query = `
		SELECT id, name, key_ids
		FROM nodes
		WHERE NOT lapsed AND renewed_at + term > $1
		ORDER BY name, id`
	err = tx.Query(query, store.Args{tx.Now()}, func(row store.Row) error {
		var h Holder
		var keyIDs string
		if err := row.Scan(&h.Lease, &h.Name, &keyIDs); err != nil {
			return err
		}
		h.Keys = splitList(keyIDs)
		holders = append(holders, h)
		return nil
	})
	return holders, err
}

// Lacking names the nodes that do not have a key.
func (holders Holders) Lacking(id string) (names []string) {
	for _, h := range holders {
		if !slices.Contains(h.Keys, id) {
			names = append(names, h.Name)
		}
	}
	return names
}

// allPrefer reports whether a key is every node's first.
func (holders Holders) allPrefer(id string) bool {
	return !slices.ContainsFunc(holders, func(h Holder) bool { return len(h.Keys) == 0 || h.Keys[0] != id })
}

// SealingKey returns the first of a node's own keys that all the others have too, or nil.
func (holders Holders) SealingKey(own keyring.Ring) *keyring.Key {
	for _, key := range own {
		if holders.Lacking(key.ID) == nil {
			return &key
		}
	}
	return nil
}

// WhyNoKey says why there is no SealingKey, and how to get one.
func (holders Holders) WhyNoKey(own keyring.Ring) i18n.Text {
	if len(own) == 0 {
		return i18n.Say("this node has no encryption key; give every node the store's key as %s, or make its first with `duly key new`",
			keyring.Variable)
	}
	return i18n.Say("the encryption key %s is lacking on %s; start every node on this version with the same %s",
		own[0].ID, strings.Join(holders.Lacking(own[0].ID), ", "), keyring.Variable)
}

// Outdated reports whether a value should be encrypted again with a key. That waits until every node has the key as its first,
// or the nodes would move the value back and forth between their keys.
func (holders Holders) Outdated(sealed keyring.Sealed, key *keyring.Key) bool {
	return sealed.KeyID() != key.ID && holders.allPrefer(key.ID)
}

// RequestPurge is called when secrets have been encrypted anew. It notes that the database's files still hold their old form.
// The value is random, so that a purge that began earlier is not mistaken for the one that is now needed.
func RequestPurge(tx *store.Tx) {
	store.MarkResealed.Write(tx, store.Mark{At: tx.Now(), Value: 1 + rand.Int64N(math.MaxInt64)})
}
