package catalog

import (
	"cmp"
	"fmt"
	"math"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// pageBytes ends a page early, so that a thousand large documents are never in memory at once.
const pageBytes = 8 << 20

func load(tx *store.Tx, condition string, args ...any) ([]*Definition, error) {
	found, _, err := loadUpTo(tx, math.MaxInt, condition, args...)
	return found, err
}

// loadUpTo stops once the documents come to so many bytes. cut says that it left some out.
func loadUpTo(tx *store.Tx, room int, condition string, args ...any) (found []*Definition, cut bool, err error) {
	err = tx.Query(`
		SELECT d.id, d.namespace, d.kind, d.name, d.deleted, v.version, v.document, v.saved_at, v.saved_by,
			d.paused_at, d.paused_by, d.pause_reason, d.switches
		FROM definitions d JOIN definition_versions v ON v.definition = d.id WHERE `+condition, args,
		func(row store.Row) error {
			if room <= 0 {
				cut = true
				return store.ErrStop
			}
			var d Definition
			var pause wire.Pause
			var pausedAt int64
			err := row.Scan(&d.ID, &d.Namespace, &d.Kind, &d.Name, &d.Deleted, &d.Version, &d.Document, &d.SavedAt, &d.SavedBy,
				&pausedAt, &pause.By, &pause.Reason, &d.switches)
			if err != nil {
				return err
			}
			if d.Document, d.lost, err = unseal(tx.Keys(), d.Namespace, d.Key, d.Document); err != nil {
				return err
			}
			if pausedAt != 0 {
				pause.At = wire.UnixMilli(pausedAt)
				pause.By, pause.As = audit.Signer(pause.By)
				d.Pause = &pause
			}
			found = append(found, &d)
			room -= len(d.Document)
			return d.cutStoredPaused()
		})
	return found, cut, err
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
	found, err := load(tx, `v.definition = $1 AND v.version = $2`, id, version)
	if len(found) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("the definition %d has no version %d", id, version))
	}
	return found[0], err
}

// ByNames returns the current versions of those definitions that exist, in any order.
func ByNames(tx *store.Tx, namespace string, kind wire.Kind, names []string) ([]*Definition, error) {
	return load(tx, `v.version = d.version AND NOT d.deleted AND d.id `+
		store.InFound(`SELECT id FROM definitions WHERE namespace = $1 AND kind = $2 AND name = value`, "$3"), namespace, string(kind), names)
}

// Each calls fn with the current version of every definition of a kind, by name. It holds only some of them at a time.
func Each(tx *store.Tx, namespace string, kind wire.Kind, fn func(*Definition)) error {
	for after := ""; ; {
		found, cut, err := pageOf(tx, namespace, kind, after, wire.MaxPageSize)
		for _, d := range found {
			fn(d)
			after = d.Name
		}
		if err != nil || (len(found) < wire.MaxPageSize && !cut) {
			return err
		}
	}
}

func pageOf(tx *store.Tx, namespace string, kind wire.Kind, after string, size int) (found []*Definition, cut bool, err error) {
	return loadUpTo(tx, pageBytes, `
		v.version = d.version AND d.namespace = $1 AND d.kind = $2 AND d.name > $3 AND NOT d.deleted AND d.name NOT LIKE '%:%'
		ORDER BY d.name LIMIT $4`, namespace, string(kind), after, size)
}

// Find returns the last version of a definition, even of a deleted one, or nil.
func Find(tx *store.Tx, namespace string, key Key) (*Definition, error) {
	found, err := load(tx, `v.version = d.version AND d.namespace = $1 AND d.kind = $2 AND d.name = $3`, namespace, string(key.Kind), key.Name)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0], nil
}

// FindLive is Find for a definition that must exist.
func FindLive(tx *store.Tx, namespace string, key Key) (*Definition, error) {
	current, err := Find(tx, namespace, key)
	if !current.live() {
		return nil, missing(key, err)
	}
	return current, nil
}

func (d *Definition) live() bool { return d != nil && !d.Deleted }

func missing(key Key, err error) error {
	if err != nil {
		return err
	}
	return Missing(key)
}

// Missing says that the definition which a request's path names does not exist.
func Missing(key Key) error {
	return problem.NotFound("there is no %s; see what exists with: duly get %s", key, key.Kind.Collection())
}

// VersionAt returns the version of a definition that was in force at a time, or nil.
func VersionAt(tx *store.Tx, id, at int64) (*Definition, error) {
	found, err := load(tx, `v.definition = $1 AND v.saved_at <= $2 ORDER BY v.version DESC LIMIT 1`, id, at)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}
