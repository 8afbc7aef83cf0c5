package catalog

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const rollbackAction = "rollback"

// Rollback saves an earlier version again, and leaves a pause as it is. The result says what it did.
// Version 0 is the last one that differs from the current, or a deleted definition's last.
// Unless ifVersion is 0, that must be its last version.
func (c *Catalog) Rollback(ctx context.Context, actor audit.Actor, key Key, version, ifVersion int64) (wire.Definition, error) {
	var done wire.RolledBack
	earlierDocument := func(tx *store.Tx, current *Definition) ([]byte, error) {
		if current == nil {
			return nil, Missing(key)
		}
		if ifVersion != 0 && current.Version != ifVersion {
			return nil, versionConflict(key, ifVersion)
		}
		earlier, err := versionToRestore(tx, current, version)
		if err != nil {
			return nil, err
		}
		if err := earlier.LostSecret(); err != nil {
			return nil, problem.Conflict("version %d of %s cannot be brought back: %s", earlier.Version, key.Text(), err)
		}
		done = wire.RolledBack{From: current.Version, To: earlier.Version}
		return earlier.Document, nil
	}
	saved, applied, err := c.saveOne(ctx, actor, draft{Key: key}, rollbackAction, earlierDocument)
	if err != nil {
		return saved, err
	}
	done.Fields = applied.Fields
	saved.RolledBack = &done
	saved.Document, err = strictjson.Merge(jsontext.Value(saved.Document), map[string]wire.RolledBack{"rolled_back": done})
	return saved, err
}

func versionToRestore(tx *store.Tx, current *Definition, wanted int64) (*Definition, error) {
	if wanted == 0 && current.Deleted {
		return current, nil
	}
	if wanted == 0 {
		var err error
		wanted, err = versionBefore(tx, current)
		if err != nil {
			return nil, err
		}
		if err := checkNotRolledBack(tx, current, wanted); err != nil {
			return nil, err
		}
	}
	if wanted < 1 || wanted > current.Version {
		return nil, problem.Field("version", noSuchVersion, current.Text(), wanted, current.Version)
	}
	return Version(tx, current.ID, wanted)
}

// versionBefore skips the versions that equal the current one, such as those that release 1.0.0 made for a pause and a resume.
func versionBefore(tx *store.Tx, current *Definition) (int64, error) {
	for version := current.Version - 1; version > 0; version-- {
		earlier, err := Version(tx, current.ID, version)
		if err != nil {
			return 0, err
		}
		changed, err := changedFields(earlier.Document, current.Document)
		if err != nil {
			return 0, err
		}
		if len(changed) > 0 {
			return version, nil
		}
	}
	return current.Version - 1, nil
}

// checkNotRolledBack handles two people who both roll back the same mistake while the definition is paused. The second would
// restore the mistake, for all the work that the pause holds, so it is refused. Outside a pause, a second rollback undoes the first.
func checkNotRolledBack(tx *store.Tx, current *Definition, version int64) error {
	if current.Pause == nil {
		return nil
	}
	made := audit.Entry{Kind: string(current.Kind), Name: current.Name, Version: version + 1, Action: rollbackAction}
	by, at, found, err := audit.WhoMade(tx, current.Namespace, made)
	if err != nil || !found {
		return err
	}
	return problem.Conflict("%s has already been rolled back from version %d, by %s at %s, and this would bring that version back; "+
		"name the version that you want with --to, or with \"version\" in the API", current.Text(), version, by, at)
}
