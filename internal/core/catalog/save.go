package catalog

import (
	"cmp"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// pendingSave is a draft on its way to becoming a definition's next version.
type pendingSave struct {
	draft
	// before is nil unless the definition exists. after is the same as before if nothing changes.
	before, after *Definition
	// checked is the draft's own document. That of after may also have edits that were kept.
	checked    []byte
	references []Reference
	// recorded has all that the draft's origin has submitted before.
	recorded submissions
	// baseline is what the draft is compared with. A value that both have is not a change that the draft asks for.
	baseline submissions
	// stale says that the draft's file is an old copy of one that has been applied since.
	stale bool
	// leftDeleted says that the definition was deleted, and is not brought back.
	leftDeleted bool
	applied     wire.Applied
}

func (p *pendingSave) isWritten() bool { return !p.leftDeleted && p.after != p.before }

// isFirst reports whether there has never been a definition of that name.
func (p *pendingSave) isFirst() bool { return p.before == nil && p.after.Version == 1 }

// result is what the caller is told.
//
// English only: an effect is a fixed value.
func (p *pendingSave) result() wire.Applied {
	applied := p.applied
	switch {
	case p.leftDeleted:
		applied.Effect = wire.LeftDeleted
		applied.Version = p.after.Version - 1
	case p.stale && len(applied.Kept) > 0:
		applied.Effect = PassedOver
	}
	return applied
}

// step is one part of saving a draft.
type step func(*pendingSave) error

// save checks all the drafts, writes those that differ from what is there, and only then follows their references,
// so that their order does not matter. action, if given, is logged in place of create or update.
func (w *writer) save(action string, drafts ...draft) ([]wire.Applied, error) {
	saves := make([]pendingSave, len(drafts))
	for i, d := range drafts {
		saves[i].draft = d
	}
	if err := takeSteps(saves, w.checkKindAllowed, w.prepare); err != nil {
		return nil, err
	}
	restoreReferenced(saves)
	err := takeSteps(saves,
		ifWritten(func(p *pendingSave) error { return w.write(p, action) }),
		ifWritten(w.writeReferences),
		ifWritten(w.notifyKind),
		ifWritten(w.checkDependants),
		ifWritten(w.planVerification),
		w.applyPaused,
		w.recordSubmission,
	)
	if err != nil {
		return nil, err
	}
	applied := make([]wire.Applied, len(saves))
	for i := range saves {
		applied[i] = saves[i].result()
	}
	return applied, nil
}

// takeSteps takes each step for all the drafts, and stops after the first that finds faults.
func takeSteps(saves []pendingSave, steps ...step) error {
	for _, take := range steps {
		var faults problem.List
		for i := range saves {
			err := take(&saves[i])
			faults.Add(problem.Under(saves[i].field, err))
		}
		if err := faults.Err(); err != nil {
			return err
		}
	}
	return nil
}

func ifWritten(take step) step {
	return func(p *pendingSave) error {
		if !p.isWritten() {
			return nil
		}
		return take(p)
	}
}

// prepare checks a draft, and works out what saving it would do. It writes nothing.
func (w *writer) prepare(p *pendingSave) error {
	last, err := Find(w.tx, w.actor.Namespace, p.Key)
	if err != nil {
		return err
	}
	p.checked, p.references, err = w.kinds[p.Kind].Check(w.actor.Namespace, p.document, last.document())
	if err != nil {
		return err
	}
	awaitsKey, err := w.awaitsKey(p, last)
	if err != nil {
		return err
	}
	if awaitsKey {
		p.leaveAsItIs(last)
		return nil
	}

	p.after = w.nextVersion(p, last)
	if last != nil {
		if err := w.findBaseline(p, last); err != nil {
			return err
		}
	}
	p.applied = wire.Applied{Kind: p.Kind, Name: p.Name, Version: p.after.Version}
	if last.exists() {
		return w.prepareUpdate(p, last)
	}
	return w.prepareCreate(p, last)
}

// leaveAsItIs makes the remaining steps do nothing.
func (p *pendingSave) leaveAsItIs(last *Definition) {
	p.before = last
	p.after = last
	p.origin = noOrigin
	p.paused = pausedLeftOut
	p.applied = wire.Applied{Kind: p.Kind, Name: p.Name, Version: last.Version, Effect: wire.Unchanged}
}

// nextVersion returns the version that follows last, or the first if last is nil.
func (w *writer) nextVersion(p *pendingSave, last *Definition) *Definition {
	next := &Definition{
		Namespace: w.actor.Namespace,
		Key:       p.Key,
		Version:   1,
		Document:  p.checked,
		SavedAt:   w.tx.Now(),
		SavedBy:   w.actor.Signature(),
	}
	if last != nil {
		next.ID = last.ID
		next.Version = last.Version + 1
		next.Pause = last.Pause
		next.switches = last.switches
	}
	return next
}

// prepareCreate is given the deleted definition of that name, or nil if there has never been one.
func (w *writer) prepareCreate(p *pendingSave, deleted *Definition) error {
	p.applied.Effect = wire.Created
	if deleted != nil {
		deletion, err := audit.LastDeletion(w.tx, w.actor.Namespace, p.Kind, p.Name)
		if err != nil {
			return err
		}
		p.applied.Deletion = deletion
	}
	p.leftDeleted = p.staysDeleted()
	return w.checkChangeAllowed(p.Kind, nil, p.after)
}

func (w *writer) prepareUpdate(p *pendingSave, current *Definition) (err error) {
	p.before = current
	p.applied.Effect = wire.Updated
	if p.origin.isFile() && !p.force {
		if err := w.keepEdits(p, current); err != nil {
			return err
		}
	}
	p.applied.Fields, err = changedFields(current.Document, p.after.Document)
	if err != nil {
		return err
	}
	if len(p.applied.Fields) == 0 {
		p.after = current
		p.applied.Effect = wire.Unchanged
		p.applied.Version = current.Version
		return nil
	}
	p.applied.Templated, err = newTemplates("", current.Document, p.after.Document)
	if err != nil {
		return err
	}
	return w.checkChangeAllowed(p.Kind, p.before, p.after)
}

// write stores the new version, and logs it.
func (w *writer) write(p *pendingSave, action string) error {
	d := p.after
	if err := w.insertVersion(d); err != nil {
		return err
	}
	if w.skipAudit {
		return nil
	}
	entry := audit.Entry{Action: cmp.Or(action, "create"), Kind: string(d.Kind), Name: d.Name, Version: d.Version}
	if p.before != nil {
		entry.Action = cmp.Or(action, "update")
		entry.Detail = w.describe(p)
	}
	audit.Record(w.tx, w.actor, entry)
	return nil
}

// insertVersion makes a version the current one, and sets its ID. It removes the references of the version before.
func (w *writer) insertVersion(d *Definition) error {
	stored, err := w.seal(d, d.Document)
	if err != nil {
		return err
	}
	if err := w.advanceRevision(); err != nil {
		return err
	}
	_, err = w.tx.Get(`
		INSERT INTO definitions (namespace, kind, name, version, deleted, revision) VALUES ($1, $2, $3, $4, FALSE, $5)
		{on conflict (namespace, kind, name) update} version = $4, deleted = FALSE, revision = $5 {returning id}`,
		store.Args{d.Namespace, string(d.Kind), d.Name, d.Version, w.revision}, &d.ID)
	if err != nil {
		return err
	}
	w.tx.Exec(`INSERT INTO definition_versions (definition, version, document, saved_at, saved_by) VALUES ($1, $2, $3, $4, $5)`,
		d.ID, d.Version, string(stored), d.SavedAt, d.SavedBy)
	w.tx.Exec(`DELETE FROM definition_references WHERE referrer = $1`, d.ID)
	return nil
}

// Describer is a Kind that says more of a change, in the audit log, than which fields it touched.
type Describer interface {
	// Describe compares two checked documents. It may return nothing, and must return no secret.
	Describe(before, after []byte) i18n.Text
}

func (w *writer) describe(p *pendingSave) i18n.Text {
	if kind, ok := w.kinds[p.Kind].(Describer); ok {
		if detail := kind.Describe(p.before.Document, p.after.Document); !detail.IsZero() {
			return detail
		}
	}
	return audit.Changed(p.applied.Fields)
}

// writeReferences records which definitions the new version refers to. Each must exist and suit it.
func (w *writer) writeReferences(p *pendingSave) error {
	for _, reference := range p.references {
		referent, err := Find(w.tx, w.actor.Namespace, reference.Key)
		if err != nil {
			return err
		}
		if !referent.exists() {
			return problem.Field(reference.Field, "there is no %s; define it first, or in the same apply", reference.Text())
		}
		if err := CheckReferences([]Reference{reference}, referent); err != nil {
			return err
		}
		circular, err := leadsTo(w.tx, referent.ID, p.after.ID)
		if err != nil {
			return err
		}
		if circular {
			return problem.Field(reference.Field,
				"%s leads back to %s, which would never end; break the circle", reference.Text(), p.Text())
		}
		w.tx.Exec(`INSERT INTO definition_references (referrer, referent) VALUES ($1, $2) {on conflict ignore}`, p.after.ID, referent.ID)
	}
	return nil
}

// leadsTo reports whether following references from one definition reaches another.
func leadsTo(tx *store.Tx, from, to int64) (bool, error) {
	return tx.Get(`
		WITH RECURSIVE reached (id) AS (
			SELECT CAST($1 AS BIGINT) UNION SELECT referent FROM definition_references JOIN reached ON referrer = id)
		SELECT id FROM reached WHERE id = $2`,
		store.Args{from, to}, new(int64))
}

func (w *writer) notifyKind(p *pendingSave) error {
	return w.kinds[p.Kind].Applied(w.tx, p.before, p.after)
}
