package catalog

import (
	"maps"
	"regexp"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// sealingKey returns nil if there is none that every node has.
func (w *writer) sealingKey() (*keyring.Key, cluster.Holders, error) {
	holders, err := cluster.KeyHolders(w.tx)
	if err != nil {
		return nil, nil, err
	}
	return holders.SealingKey(w.tx.Keys()), holders, nil
}

// seal returns a checked document of a definition as it is to be stored, with its secrets encrypted.
func (w *writer) seal(d *Definition, document []byte) ([]byte, error) {
	kind := w.kinds[d.Kind]
	if kind == nil || len(document) == 0 || !slices.Contains(KindsWithSecrets, d.Kind) {
		return document, nil
	}
	secrets, masks, err := findSecrets(kind, document)
	if err != nil {
		return nil, err
	}
	if len(secrets) == 0 {
		return document, nil
	}
	key, holders, err := w.sealingKey()
	if err != nil {
		return nil, err
	}
	if key == nil {
		sealed, err := w.reuseSeals(d, secrets, masks, holders)
		if err != nil {
			return nil, err
		}
		return addSeals(document, sealed, masks)
	}
	sealed := seals{}
	for place, text := range secrets {
		sealed[place] = key.Seal([]byte(text), owner(d.Namespace, d.Key))
	}
	return addSeals(document, sealed, masks)
}

// reuseSeals is for when there is no key to encrypt with. A secret that is stored already stays as it is there. A new one is refused.
func (w *writer) reuseSeals(d *Definition, secrets, masks texts, holders cluster.Holders) (seals, error) {
	known, err := w.storedSecrets(d)
	if err != nil {
		return nil, err
	}
	isNew := func(part string) bool { return !known.plain[part] }
	sealed := seals{}
	var faults problem.List
	for _, place := range slices.Sorted(maps.Keys(secrets)) {
		if stored, isSealed := known.sealed[secrets[place]]; isSealed {
			sealed[place] = stored
			continue
		}
		if slices.ContainsFunc(secretParts(secrets[place], masks[place]), isNew) {
			faults.Add(problem.Field(fieldAt(place),
				"holds a new secret, which cannot be stored safely: %s. Or write it as ${secret.NAME}", holders.WhyNoKey(w.tx.Keys())))
		}
	}
	return sealed, faults.Err()
}

// storedSecrets are those that the store has for one definition.
type storedSecrets struct {
	// sealed gives the encrypted form of each whole string.
	sealed map[string]keyring.Sealed
	// plain has only the secret parts of strings, so that the rest of a URL can change.
	plain map[string]bool
}

func (w *writer) storedSecrets(d *Definition) (storedSecrets, error) {
	known := storedSecrets{sealed: map[string]keyring.Sealed{}, plain: map[string]bool{}}
	copies, err := loadStoredCopies(w.tx, []int64{d.ID})
	if err != nil {
		return storedSecrets{}, err
	}
	for _, stored := range copies {
		found := stored.read(w.kinds[d.Kind])
		for _, sealed := range found.sealed {
			if text, ok := w.tx.Keys().Open(sealed, stored.owner()); ok {
				known.sealed[string(text)] = sealed
			}
		}
		for place, text := range found.plain {
			for _, part := range secretParts(text, found.masks[place]) {
				known.plain[part] = true
			}
		}
	}
	return known, nil
}

// quotedMask matches a mask, with its position in a list, in a string that regexp.QuoteMeta has escaped.
var quotedMask = regexp.MustCompile(regexp.QuoteMeta(regexp.QuoteMeta(wire.Masked)) + `\d*`)

// secretParts returns what the masks in a string stand for.
func secretParts(text, masked string) []string {
	withGroups := quotedMask.ReplaceAllString(regexp.QuoteMeta(masked), "(.*)")
	pattern, err := regexp.Compile("^" + withGroups + "$")
	if err != nil || !pattern.MatchString(text) {
		return []string{text}
	}
	return pattern.FindStringSubmatch(text)[1:]
}

// awaitsKey reports whether a node's start must leave a definition as it is.
// The file has the secrets that this node cannot decrypt, but there is no key to store them with.
func (w *writer) awaitsKey(p *pendingSave, last *Definition) (bool, error) {
	if !p.atStart || last == nil || len(last.lost) == 0 {
		return false, nil
	}
	key, _, err := w.sealingKey()
	if err != nil {
		return false, err
	}
	return key == nil, nil
}
