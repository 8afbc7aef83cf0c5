package scan

import (
	"cmp"
	"context"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/store"
)

// versions holds a scan's earlier versions. They tell what an item's memory meant when it was written.
type versions struct {
	byNumber map[int64]*scan
	// otherKeys are the fields that they used as the key, apart from the present one.
	otherKeys []string
}

// loadVersions reads the scan's earlier versions, once.
func (s *scan) loadVersions(tx *store.Tx) error {
	if s.versions.Load() != nil {
		return nil
	}
	// A dry run has the version 0, and comes after all the saved ones.
	numbers, err := store.Column[int64](tx, `
		SELECT version FROM definition_versions
		WHERE definition = $1 AND (version < $2 OR $2 = 0)`, s.ID, s.Version)
	if err != nil {
		return err
	}
	earlier := &versions{byNumber: map[int64]*scan{}}
	for _, number := range numbers {
		d, err := catalog.Version(tx, s.ID, number)
		if err != nil {
			return err
		}
		version := compile(d)
		if version.unusable != nil {
			continue
		}
		earlier.byNumber[number] = version
		if key := version.Query.Key; key != s.Query.Key && !slices.Contains(earlier.otherKeys, key) {
			earlier.otherKeys = append(earlier.otherKeys, key)
		}
	}
	s.versions.Store(earlier)
	return nil
}

// version returns an earlier version, or else the scan itself.
func (s *scan) version(number int64) *scan { return cmp.Or(s.versions.Load().byNumber[number], s) }

// versionWithRule returns an earlier version whose rule has this hash, or else the scan itself.
func (s *scan) versionWithRule(hash string) *scan {
	for _, version := range s.versions.Load().byNumber {
		if version.rule.hash == hash {
			return version
		}
	}
	return s
}

// wouldPick reports whether an earlier version would pick the item too. A version that can no longer be run picks nothing.
func (s *session) wouldPick(ctx context.Context, version *scan, env *environment, v *verdict) bool {
	earlier, err := s.service.open(ctx, version)
	if err != nil {
		return false
	}
	defer earlier.close()
	earlierEnv, err := earlier.environmentAt(ctx, env.moment)
	if err != nil {
		return false
	}
	item := v.Item
	sameWhen := version.When == s.When
	switch {
	case version.SQL != s.SQL, s.SQL != "" && sameWhen:
		// The edit was to the query or to its variables, so the earlier query must be asked.
		item, err = earlier.lookUp(ctx, earlierEnv, textOf(v.Fields[version.Query.Key]))
	case sameWhen:
		return false // The edit was to the listing, which cannot be asked for one item.
	}
	if err != nil || !isUsable(item) {
		return false
	}
	if version.when == nil {
		return true
	}
	vars := earlier.varsFor(earlierEnv, &verdict{Item: item, previous: v.previous, finding: v.finding})
	holds, err := version.when.Holds(vars)
	return err == nil && holds
}

// findUnderFormerKeys finds the memory of items that were remembered when another field was the key, if they still have that field.
func (s *session) findUnderFormerKeys(tx *store.Tx, verdicts []*verdict, known map[string]itemRow) error {
	for _, keyField := range s.versions.Load().otherKeys {
		wasKeyedByField := func(item itemRow) bool { return s.version(item.Version).Query.Key == keyField }
		byFormerKey := map[string]*verdict{}
		var formerKeys []string
		for _, v := range verdicts {
			// A row under its present key is its own, unless that row dates from when the other field was the key.
			if item, isKnown := known[v.Key]; isKnown && !wasKeyedByField(item) {
				continue
			}
			formerKey := textOf(v.Fields[keyField])
			if v.Key != "" && formerKey != v.Key && isValidKey(formerKey) {
				byFormerKey[formerKey] = v
				formerKeys = append(formerKeys, formerKey)
			}
		}
		items, err := loadItems(tx, s.memoryID(), formerKeys)
		if err != nil {
			return err
		}
		for formerKey, item := range items {
			if wasKeyedByField(item) {
				v := byFormerKey[formerKey]
				v.formerKey = formerKey
				known[v.Key] = item
			}
		}
	}
	return nil
}

// forgetFormerKeys removes the rows of items that are about to be remembered under their new keys.
func (c *commit) forgetFormerKeys(verdicts []*verdict) {
	for _, v := range verdicts {
		if v.formerKey != "" {
			c.journal.Tx().Exec(`DELETE FROM scan_items WHERE seq = $1 AND recall = $2`, v.was.seq, v.was.encoded)
		}
	}
}
