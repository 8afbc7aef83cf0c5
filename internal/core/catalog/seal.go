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
	return holders.SealingKey(w.tx.Keys()), holders, err
}

// seal returns a checked document of a definition as it is to be stored.
// Without a key, a secret that is stored already stays as it is there, and a new one is refused.
func (w *writer) seal(d *Definition, document []byte) ([]byte, error) {
	kind := w.kinds[d.Kind]
	if kind == nil || len(document) == 0 || !slices.Contains(KindsWithSecrets, d.Kind) {
		return document, nil
	}
	secrets, masks, err := findSecrets(kind, document)
	if err != nil || len(secrets) == 0 {
		return document, err
	}
	key, holders, err := w.sealingKey()
	if err != nil {
		return nil, err
	}
	sealed := seals{}
	if key != nil {
		for place, text := range secrets {
			sealed[place] = key.Seal([]byte(text), owner(d.Namespace, d.Key))
		}
		return addSeals(document, sealed, masks)
	}
	known, err := w.storedSecrets(d)
	if err != nil {
		return nil, err
	}
	var faults problem.List
	for _, place := range slices.Sorted(maps.Keys(secrets)) {
		isNew := func(part string) bool { return !known.plain[part] }
		if same, is := known.sealed[secrets[place]]; is {
			sealed[place] = same
		} else if slices.ContainsFunc(secretParts(secrets[place], masks[place]), isNew) {
			faults.Add(problem.Field(fieldAt(place), "holds a new secret, which cannot be stored safely: %s. Or write it as ${secret.NAME}",
				holders.WhyNoKey(w.tx.Keys())))
		}
	}
	if err := faults.Err(); err != nil {
		return nil, err
	}
	return addSeals(document, sealed, masks)
}

// storedSecrets are those that the store has for one definition.
type storedSecrets struct {
	sealed map[string]keyring.Sealed // by the whole string
	plain  map[string]bool           // by the part, so that the rest of a URL can change
}

func (w *writer) storedSecrets(d *Definition) (storedSecrets, error) {
	known := storedSecrets{sealed: map[string]keyring.Sealed{}, plain: map[string]bool{}}
	copies, err := loadCopies(w.tx, []int64{d.ID})
	for _, c := range copies {
		found := c.read(w.kinds[d.Kind])
		for _, sealed := range found.sealed {
			if text, ok := w.tx.Keys().Open(sealed, c.owner()); ok {
				known.sealed[string(text)] = sealed
			}
		}
		for place, text := range found.plain {
			for _, part := range secretParts(text, found.masks[place]) {
				known.plain[part] = true
			}
		}
	}
	return known, err
}

var quotedMask = regexp.MustCompile(regexp.QuoteMeta(regexp.QuoteMeta(wire.Masked)) + `\d*`)

// secretParts returns what the masks in a string stand for.
func secretParts(text, masked string) []string {
	pattern, err := regexp.Compile("^" + quotedMask.ReplaceAllString(regexp.QuoteMeta(masked), "(.*)") + "$")
	if err != nil || !pattern.MatchString(text) {
		return []string{text}
	}
	return pattern.FindStringSubmatch(text)[1:]
}

// awaitsKey reports whether a start must leave a definition as it is: its file would mend it, but could not be stored.
func (w *writer) awaitsKey(r *revision, last *Definition) (bool, error) {
	if !r.atStart || last == nil || len(last.lost) == 0 {
		return false, nil
	}
	key, _, err := w.sealingKey()
	return key == nil, err
}
