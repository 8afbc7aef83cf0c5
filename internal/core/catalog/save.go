package catalog

import (
	"cmp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// revision is one definition's step from a version to the next.
type revision struct {
	draft
	// before is nil unless the definition exists. after is the same as before if nothing changes.
	before, after *Definition
	// checked is the draft's own document. That of after may have edits that were kept.
	checked    []byte
	references []Reference
	// said is all that its origin has said, and earlier is what it is compared with: a value that it shares with that is no news.
	said, earlier statements
	// stale says that its file is an old copy of one that has been applied since.
	stale bool
	// leftDeleted says that it stays deleted.
	leftDeleted bool
	applied     wire.Applied
}

func (r *revision) isWritten() bool { return !r.leftDeleted && r.after != r.before }

// isFirst reports whether there has never been a definition of that name.
func (r *revision) isFirst() bool { return r.before == nil && r.after.Version == 1 }

// step is one part of saving a revision.
type step func(*revision) error

// save checks all the drafts, writes those that differ from what is there, and only then follows their references,
// so that their order does not matter. action, if given, is logged in place of create or update.
func (w *writer) save(action string, drafts ...draft) ([]wire.Applied, error) {
	revisions := make([]revision, len(drafts))
	for i, d := range drafts {
		revisions[i].draft = d
	}
	if err := takeSteps(revisions, w.admit, w.check); err != nil {
		return nil, err
	}
	reviveNeeded(revisions)
	write := func(r *revision) error { return w.write(r, action) }
	err := takeSteps(revisions, ifWritten(write), ifWritten(w.link), ifWritten(w.finish), ifWritten(w.spare), ifWritten(w.planVerification),
		w.followPaused, w.remember)
	if err != nil {
		return nil, err
	}
	applied := make([]wire.Applied, len(revisions))
	for i, r := range revisions {
		applied[i] = r.applied
		if r.leftDeleted {
			applied[i].Effect, applied[i].Version = wire.LeftDeleted, r.after.Version-1
		} else if r.stale && len(r.applied.Kept) > 0 {
			applied[i].Effect = PassedOver
		}
	}
	return applied, nil
}

// takeSteps takes each step for all the revisions, and stops after the first that finds faults.
func takeSteps(revisions []revision, steps ...step) error {
	for _, take := range steps {
		var faults problem.List
		for i := range revisions {
			faults.Add(problem.Under(revisions[i].field, take(&revisions[i])))
		}
		if err := faults.Err(); err != nil {
			return err
		}
	}
	return nil
}

func ifWritten(take step) step {
	return func(r *revision) error {
		if !r.isWritten() {
			return nil
		}
		return take(r)
	}
}

func (w *writer) check(r *revision) error {
	last, err := Find(w.tx, w.actor.Namespace, r.Key)
	if err != nil {
		return err
	}
	r.checked, r.references, err = w.kinds[r.Kind].Check(w.actor.Namespace, r.document, last.document())
	if err != nil {
		return err
	}
	r.after = &Definition{
		Namespace: w.actor.Namespace, Key: r.Key, Version: 1, Document: r.checked, SavedAt: w.tx.Now(), SavedBy: w.actor.Signature(),
	}
	if awaits, err := w.awaitsKey(r, last); err != nil || awaits {
		r.before, r.after, r.origin, r.paused = last, last, noOrigin, pausedLeftOut
		r.applied = wire.Applied{Kind: r.Kind, Name: r.Name, Version: last.Version, Effect: wire.Unchanged}
		return err
	}
	if last != nil {
		r.after.ID, r.after.Version = last.ID, last.Version+1
		r.after.Pause, r.after.switches = last.Pause, last.switches
		if err := w.recall(r, last); err != nil {
			return err
		}
	}
	r.applied = wire.Applied{Kind: r.Kind, Name: r.Name, Version: r.after.Version, Effect: wire.Created}
	if last.live() {
		return w.checkUpdate(r, last)
	}
	if last != nil {
		if r.applied.Deletion, err = audit.LastDeletion(w.tx, w.actor.Namespace, r.Kind, r.Name); err != nil {
			return err
		}
	}
	r.leftDeleted = r.staysDeleted()
	return w.permit(r.Kind, nil, r.after)
}

func (w *writer) checkUpdate(r *revision, current *Definition) (err error) {
	r.before, r.applied.Effect = current, wire.Updated
	if r.origin.isFile() && !r.force {
		if err := w.keepEdits(r, current); err != nil {
			return err
		}
	}
	if r.applied.Fields, err = changedFields(current.Document, r.after.Document); err != nil {
		return err
	}
	if len(r.applied.Fields) == 0 {
		r.after, r.applied.Effect, r.applied.Version = current, wire.Unchanged, current.Version
		return nil
	}
	if r.applied.Templated, err = newTemplates("", current.Document, r.after.Document); err != nil {
		return err
	}
	return w.permit(r.Kind, r.before, r.after)
}

func (w *writer) write(r *revision, action string) error {
	d := r.after
	stored, err := w.seal(d, d.Document)
	if err := cmp.Or(err, w.advance()); err != nil {
		return err
	}
	_, err = w.tx.Get(`
		INSERT INTO definitions (namespace, kind, name, version, deleted, revision) VALUES ($1, $2, $3, $4, FALSE, $5)
		{on conflict (namespace, kind, name) update} version = $4, deleted = FALSE, revision = $5 {returning id}`,
		store.Args{d.Namespace, string(d.Kind), d.Name, d.Version, w.revision}, &d.ID)
	w.tx.Exec(`INSERT INTO definition_versions (definition, version, document, saved_at, saved_by) VALUES ($1, $2, $3, $4, $5)`,
		d.ID, d.Version, string(stored), d.SavedAt, d.SavedBy)
	w.tx.Exec(`DELETE FROM definition_references WHERE referrer = $1`, d.ID)

	if w.unlogged {
		return err
	}
	entry := audit.Entry{Action: cmp.Or(action, "create"), Kind: string(d.Kind), Name: d.Name, Version: d.Version}
	if r.before != nil {
		entry.Action, entry.Detail = cmp.Or(action, "update"), i18n.TODO(w.describe(r))
	}
	audit.Record(w.tx, w.actor, entry)
	return err
}

// Describer is a Kind that says more of a change, in the audit log, than which fields it touched.
type Describer interface {
	// Describe compares two checked documents. It may return nothing, and must return no secret.
	Describe(before, after []byte) i18n.Text
}

func (w *writer) describe(r *revision) string {
	if kind, ok := w.kinds[r.Kind].(Describer); ok {
		if detail := kind.Describe(r.before.Document, r.after.Document); !detail.IsZero() {
			return detail.TODO()
		}
	}
	return "changed " + strings.Join(r.applied.Fields, ", ")
}

func (w *writer) link(r *revision) error {
	for _, reference := range r.references {
		referent, err := Find(w.tx, w.actor.Namespace, reference.Key)
		if err != nil {
			return err
		}
		if !referent.live() {
			return problem.Field(reference.Field, "there is no %s; define it first, or in the same apply", reference.Key)
		}
		if err := Suit([]Reference{reference}, referent); err != nil {
			return err
		}
		circular, err := w.tx.Get(`
			WITH RECURSIVE reached (id) AS (
				SELECT CAST($1 AS BIGINT) UNION SELECT referent FROM definition_references JOIN reached ON referrer = id)
			SELECT id FROM reached WHERE id = $2`, store.Args{referent.ID, r.after.ID}, new(int64))
		if err != nil {
			return err
		}
		if circular {
			return problem.Field(reference.Field, "%s leads back to %s, which would never end; break the circle", reference.Key, r.Key)
		}
		w.tx.Exec(`INSERT INTO definition_references (referrer, referent) VALUES ($1, $2) {on conflict ignore}`, r.after.ID, referent.ID)
	}
	return nil
}

func (w *writer) finish(r *revision) error { return w.kinds[r.Kind].Applied(w.tx, r.before, r.after) }
