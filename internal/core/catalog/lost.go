package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// LostSecrets names the secrets of a namespace's current definitions that this node, or another, cannot decrypt.
func LostSecrets(tx *store.Tx, namespace string) (lost []wire.LostSecret, _ error) {
	holders, err := cluster.KeyHolders(tx)
	if err != nil {
		return nil, err
	}
	for _, kind := range KindsWithSecrets {
		err := tx.Query(`
			SELECT d.name, v.document FROM definitions d JOIN definition_versions v ON v.definition = d.id AND v.version = d.version
			WHERE d.namespace = $1 AND d.kind = $2 AND NOT d.deleted AND v.document LIKE '%"$sealed"%' ORDER BY d.name`,
			store.Args{namespace, string(kind)}, func(row store.Row) error {
				c := storedCopy{namespace: namespace, Key: Key{Kind: kind}}
				err := row.Scan(&c.Name, &c.document)
				lost = append(lost, c.lost(tx.Keys(), holders)...)
				return err
			})
		if err != nil {
			return nil, err
		}
	}
	return lost, nil
}

func (c storedCopy) lost(keys keyring.Ring, holders cluster.Holders) (lost []wire.LostSecret) {
	_, sealed, _ := cutSeals(c.document) // whoever loads the definition meets its error
	for _, place := range slices.Sorted(maps.Keys(sealed)) {
		id := sealed[place].KeyID()
		_, opens := keys.Open(sealed[place], c.owner())
		if lacking := holders.Lacking(id); !opens || lacking != nil {
			lost = append(lost, wire.LostSecret{Namespace: c.namespace, Kind: c.Kind, Name: c.Name, Field: fieldAt(place), Key: id, Nodes: lacking})
		}
	}
	return lost
}

// ErrLostSecret marks a definition that cannot be used for want of its key. Work that depends on it should wait.
var ErrLostSecret = errors.New("enter it again, or give this node that key in " + keyring.Variable)

// LostSecret returns an ErrLostSecret if this node could not decrypt some of the version's secrets. Its Document then has masks for them.
func (d *Definition) LostSecret() error {
	if len(d.lost) == 0 {
		return nil
	}
	var fields []string
	for _, place := range slices.Sorted(maps.Keys(d.lost)) {
		fields = append(fields, fmt.Sprintf("%s (key %s)", fieldAt(place), d.lost[place].KeyID()))
	}
	return fmt.Errorf("cannot decrypt %s; %w", strings.Join(fields, ", "), ErrLostSecret)
}
