package health

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

func (e *examination) secretsLost() ([]string, error) {
	lost, err := catalog.LostSecrets(e.tx, e.namespace)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, s := range lost {
		found = append(found, e.language.Say("%s: %s", catalog.Key{Kind: s.Kind, Name: s.Name}.Text(), lostSecretFault(s)))
	}
	return found, nil
}

// lostSecretFault says what is wrong with a secret, without naming its definition.
func lostSecretFault(s wire.LostSecret) i18n.Text {
	if len(s.Nodes) == 0 {
		return i18n.Say("%s cannot be decrypted without the key %s", s.Field, s.Key)
	}
	return i18n.Say("%s cannot be decrypted without the key %s, which is lacking on %s", s.Field, s.Key, strings.Join(s.Nodes, ", "))
}

// secretsUnresolved looks for references in each document's whole text, so that it need not know which fields take secrets.
func (e *examination) secretsUnresolved() ([]string, error) {
	var found []string
	for _, kind := range catalog.KindsWithSecrets {
		err := catalog.Each(e.tx, e.namespace, kind, func(d *catalog.Definition) {
			for _, fault := range e.Vault.Unresolved(e.namespace, secret.Value(d.Document)) {
				found = append(found, e.language.Say("%s: %s", d.Text(), fault))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// secretsPlain concerns the whole store. So only the default namespace has it, as with the alerts about the cluster.
func (e *examination) secretsPlain() ([]string, error) {
	if e.namespace != wire.DefaultNamespace {
		return nil, nil
	}
	keys, err := e.Sealing.KeyUses(e.tx)
	if err != nil {
		return nil, err
	}
	var found []string
	if keys.Plain > 0 {
		found = append(found, e.language.Say("stored secrets that are not encrypted: %d", keys.Plain))
	}
	if keys.NoKey != "" {
		found = append(found, keys.NoKey)
	}
	switch {
	case keys.Residue && e.tx.Shared():
		found = append(found, e.language.Say("dead rows may hold secrets as they were; "+
			"a node rewrites their tables once no older transaction is open, if its role owns them"))
	case keys.Residue:
		found = append(found, e.language.Say("the store's file may hold secrets as they were; "+
			"make room for a copy of it both beside it and in TMPDIR, and start again"))
	}
	return found, nil
}
