package catalog

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// LostSecrets names the secrets of a namespace's current definitions that this node, or another, cannot decrypt.
func LostSecrets(tx *store.Tx, namespace string) ([]wire.LostSecret, error) {
	holders, err := cluster.KeyHolders(tx)
	if err != nil {
		return nil, err
	}
	var lost []wire.LostSecret
	for _, kind := range KindsWithSecrets {
		err := tx.Query(`
			SELECT d.name, v.document FROM definitions d JOIN definition_versions v ON v.definition = d.id AND v.version = d.version
			WHERE d.namespace = $1 AND d.kind = $2 AND NOT d.deleted AND v.document LIKE '%"$sealed"%' ORDER BY d.name`,
			store.Args{namespace, string(kind)}, func(row store.Row) error {
				stored := storedCopy{namespace: namespace, Key: Key{Kind: kind}}
				if err := row.Scan(&stored.Name, &stored.document); err != nil {
					return err
				}
				lost = append(lost, stored.lost(tx.Keys(), holders)...)
				return nil
			})
		if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

func (c storedCopy) lost(keys keyring.Ring, holders cluster.Holders) (lost []wire.LostSecret) {
	_, sealed, _ := cutSeals(c.document) // a damaged document is reported when the definition is loaded
	for _, place := range slices.Sorted(maps.Keys(sealed)) {
		id := sealed[place].KeyID()
		_, opens := keys.Open(sealed[place], c.owner())
		lacking := holders.Lacking(id)
		if !opens || lacking != nil {
			lost = append(lost, wire.LostSecret{
				Namespace: c.namespace, Kind: c.Kind, Name: c.Name, Field: fieldAt(place), Key: id, Nodes: lacking,
			})
		}
	}
	return lost
}

// ErrLostSecret marks a definition that cannot be used because its key is missing. Work that depends on it should wait.
var ErrLostSecret = i18n.Errorf("enter it again, or give this node that key in %s", keyring.Variable)

// LostSecret returns an ErrLostSecret if this node could not decrypt some of the version's secrets.
// Its Document then has masks for them.
func (d *Definition) LostSecret() error {
	if len(d.lost) == 0 {
		return nil
	}
	var fields []i18n.Text
	for _, place := range slices.Sorted(maps.Keys(d.lost)) {
		fields = append(fields, i18n.Say("%s (key %s)", fieldAt(place), d.lost[place].KeyID()))
	}
	return i18n.Errorf("cannot decrypt %s; %w", i18n.Join("list|%s, %s", fields...), ErrLostSecret)
}
