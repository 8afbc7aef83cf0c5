package sealing

import (
	"crypto/rand"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
)

// linksPurpose names the first key that signs links. Any later one has a space and a random word after it.
const linksPurpose = "links"

// signingKey is a row of signing_keys.
type signingKey struct {
	purpose string
	// sealed is empty for one that is stored plain, and value is nil for one that this node cannot open.
	sealed keyring.Sealed
	value  []byte
}

func loadSigningKeys(tx *store.Tx) (keys []signingKey, err error) {
	err = tx.Query(`SELECT purpose, secret FROM signing_keys ORDER BY purpose`, nil, func(row store.Row) error {
		var k signingKey
		if err := row.Scan(&k.purpose, &k.value); err != nil {
			return err
		}
		if strings.Contains(string(k.value), ".") { // a plain key is base32, which has no dot
			k.sealed = keyring.Sealed(k.value)
			k.value, _ = tx.Keys().Open(k.sealed, k.purpose)
		}
		keys = append(keys, k)
		return nil
	})
	return keys, err
}

// save stores the key plain if sealingKey is nil.
func (k signingKey) save(tx *store.Tx, sealingKey *keyring.Key) {
	stored := k.value
	if sealingKey != nil {
		stored = []byte(sealingKey.Seal(k.value, k.purpose))
	}
	tx.Exec(`INSERT INTO signing_keys (purpose, secret) VALUES ($1, $2) {on conflict (purpose) update} secret = $2`, k.purpose, stored)
}

// LinkKey returns a key to sign links with, which every node can read. If there is none, it adds one.
// Those that cannot be read stay, so their links work again when their encryption key comes back.
func LinkKey(tx *store.Tx) ([]byte, error) {
	tx.Lock(store.LockCatalog)
	holders, err := cluster.KeyHolders(tx)
	if err != nil {
		return nil, err
	}
	keys, err := loadSigningKeys(tx)
	if err != nil {
		return nil, err
	}
	for _, k := range keys {
		allNodesCanRead := k.sealed == "" || holders.Lacking(k.sealed.KeyID()) == nil
		if k.value != nil && allNodesCanRead {
			return k.value, nil
		}
	}
	added := signingKey{purpose: linksPurpose, value: []byte(rand.Text() + rand.Text())}
	if len(keys) > 0 {
		added.purpose += " " + rand.Text()
	}
	added.save(tx, holders.SealingKey(tx.Keys()))
	return added.value, nil
}

// LinkKeys returns every key that may have signed a link, and that this node can read.
func LinkKeys(tx *store.Tx) ([][]byte, error) {
	keys, err := loadSigningKeys(tx)
	if err != nil {
		return nil, err
	}
	var values [][]byte
	for _, k := range keys {
		if k.value != nil {
			values = append(values, k.value)
		}
	}
	return values, nil
}

func resealSigningKeys(tx *store.Tx) (changed int, err error) {
	tx.Lock(store.LockCatalog)
	holders, err := cluster.KeyHolders(tx)
	if err != nil {
		return 0, err
	}
	keys, err := loadSigningKeys(tx)
	if err != nil {
		return 0, err
	}
	sealingKey := holders.SealingKey(tx.Keys())
	if sealingKey == nil {
		return 0, nil
	}
	for _, k := range keys {
		if k.value != nil && (k.sealed == "" || holders.Outdated(k.sealed, sealingKey)) {
			k.save(tx, sealingKey)
			cluster.RequestPurge(tx)
			changed++
		}
	}
	return changed, nil
}
