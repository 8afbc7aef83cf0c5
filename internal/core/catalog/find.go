package catalog

import (
	"fmt"
	"math"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// pageBytes ends a page early, so that a thousand large documents are never in memory at once.
const pageBytes = 8 << 20

// load returns the versions that meet a condition. In it, d is the table definitions and v is definition_versions.
func load(tx *store.Tx, condition string, args ...any) ([]*Definition, error) {
	found, _, err := loadUpTo(tx, math.MaxInt, condition, args...)
	return found, err
}

// loadUpTo is load that stops once the documents come to maxBytes. cut says that it left some out.
func loadUpTo(tx *store.Tx, maxBytes int, condition string, args ...any) (found []*Definition, cut bool, err error) {
	loadedBytes := 0
	err = tx.Query(`
		SELECT d.id, d.namespace, d.kind, d.name, d.deleted, v.version, v.document, v.saved_at, v.saved_by,
			d.paused_at, d.paused_by, d.pause_reason, d.switches
		FROM definitions d JOIN definition_versions v ON v.definition = d.id WHERE `+condition, args,
		func(row store.Row) error {
			if loadedBytes >= maxBytes {
				cut = true
				return store.ErrStop
			}
			d, err := scanDefinition(row, tx.Keys())
			if err != nil {
				return err
			}
			found = append(found, d)
			loadedBytes += len(d.Document)
			return nil
		})
	if err != nil {
		return nil, false, err
	}
	return found, cut, nil
}

func scanDefinition(row store.Row, keys keyring.Ring) (*Definition, error) {
	var d Definition
	var pausedAt int64
	var pausedBy, pauseReason string
	err := row.Scan(&d.ID, &d.Namespace, &d.Kind, &d.Name, &d.Deleted, &d.Version, &d.Document, &d.SavedAt, &d.SavedBy,
		&pausedAt, &pausedBy, &pauseReason, &d.switches)
	if err != nil {
		return nil, err
	}
	d.Document, d.lost, err = unseal(keys, d.Namespace, d.Key, d.Document)
	if err != nil {
		return nil, err
	}
	if pausedAt != 0 {
		d.Pause = &wire.Pause{At: wire.UnixMilli(pausedAt), Reason: pauseReason}
		d.Pause.By, d.Pause.As = audit.Signer(pausedBy)
	}
	if err := d.cutStoredPaused(); err != nil {
		return nil, err
	}
	return &d, nil
}

// loadOne is load for a condition that at most one version meets. It returns nil if none does.
func loadOne(tx *store.Tx, condition string, args ...any) (*Definition, error) {
	found, err := load(tx, condition, args...)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// ByIDs returns the last versions of definitions, even of deleted ones, in any order.
func ByIDs(tx *store.Tx, ids []int64) ([]*Definition, error) {
	return load(tx, `v.version = d.version AND d.id {in $1}`, ids)
}

// WithSuccessor returns a version that is not the last, and the one after it.
func WithSuccessor(tx *store.Tx, id, version int64) ([]*Definition, error) {
	return load(tx, `v.definition = $1 AND v.version >= $2 ORDER BY v.version LIMIT 2`, id, version)
}

// Version returns one version of a definition, which must exist.
func Version(tx *store.Tx, id, version int64) (*Definition, error) {
	found, err := loadOne(tx, `v.definition = $1 AND v.version = $2`, id, version)
	if err != nil {
		return nil, err
	}
	if found == nil {
		// English only: callers ask only for versions that exist, so this is a bug.
		return nil, fmt.Errorf("the definition %d has no version %d", id, version)
	}
	return found, nil
}

// ByNames returns the current versions of those definitions that exist, in any order.
func ByNames(tx *store.Tx, namespace string, kind wire.Kind, names []string) ([]*Definition, error) {
	isNamed := `d.id ` + store.InFound(`SELECT id FROM definitions WHERE namespace = $1 AND kind = $2 AND name = value`, "$3")
	return load(tx, `v.version = d.version AND NOT d.deleted AND `+isNamed, namespace, string(kind), names)
}

// Each calls fn with the current version of every definition of a kind, by name. It holds only some of them at a time.
func Each(tx *store.Tx, namespace string, kind wire.Kind, fn func(*Definition)) error {
	after := ""
	for {
		found, cut, err := pageOf(tx, namespace, kind, after, wire.MaxPageSize)
		if err != nil {
			return err
		}
		for _, d := range found {
			fn(d)
			after = d.Name
		}
		if len(found) < wire.MaxPageSize && !cut {
			return nil
		}
	}
}

// pageOf leaves out deleted and derived definitions.
func pageOf(tx *store.Tx, namespace string, kind wire.Kind, after string, size int) (found []*Definition, cut bool, err error) {
	return loadUpTo(tx, pageBytes, `
		v.version = d.version AND d.namespace = $1 AND d.kind = $2 AND d.name > $3 AND NOT d.deleted AND d.name NOT LIKE '%:%'
		ORDER BY d.name LIMIT $4`, namespace, string(kind), after, size)
}

// Find returns the last version of a definition, even of a deleted one, or nil.
func Find(tx *store.Tx, namespace string, key Key) (*Definition, error) {
	return loadOne(tx, `v.version = d.version AND d.namespace = $1 AND d.kind = $2 AND d.name = $3`, namespace, string(key.Kind), key.Name)
}

// FindLive is Find for a definition that must exist.
func FindLive(tx *store.Tx, namespace string, key Key) (*Definition, error) {
	current, err := Find(tx, namespace, key)
	if err != nil {
		return nil, err
	}
	if !current.exists() {
		return nil, Missing(key)
	}
	return current, nil
}

// findEvenDeleted is Find for a definition that must exist, or once have existed.
func findEvenDeleted(tx *store.Tx, namespace string, key Key) (*Definition, error) {
	last, err := Find(tx, namespace, key)
	if err != nil {
		return nil, err
	}
	if last == nil {
		return nil, Missing(key)
	}
	return last, nil
}

// Missing says that the definition which a request's path names does not exist.
func Missing(key Key) error {
	return problem.NotFound("there is no %s; see what exists with: duly get %s", key.Text(), key.Kind.Collection())
}

// VersionAt returns the version of a definition that was in force at a time, or nil.
func VersionAt(tx *store.Tx, id, at int64) (*Definition, error) {
	return loadOne(tx, `v.definition = $1 AND v.saved_at <= $2 ORDER BY v.version DESC LIMIT 1`, id, at)
}
