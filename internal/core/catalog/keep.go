package catalog

import (
	"bytes"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// PassedOver is the effect of ApplyConfig on a definition whose file is older than the last apply of a file of that name.
//
// English only: it is a fixed value.
const PassedOver wire.Effect = "passed over"

// keepEdits puts back into a file's document what people have changed since, wherever the file itself has not changed.
func (w *writer) keepEdits(p *pendingSave, current *Definition) error {
	var allEdits merger
	err := w.mergeInto(p, current, &allEdits)
	refusal, isRefused := problem.As(err)
	if !isRefused {
		return err
	}

	// The file and the edits do not fit together, as when the file lowers a bound below an edited value.
	// So the file wins in the fields that are at fault. If that is refused too, the file's document is saved as it is.
	var someEdits merger
	for _, fault := range refusal.Faults {
		someEdits.fileWins = append(someEdits.fileWins, fault.Field)
	}
	err = w.mergeInto(p, current, &someEdits)
	if _, isRefused := problem.As(err); err != nil && !isRefused {
		return err
	}
	isStillKept := func(field string) bool { return slices.Contains(p.applied.Kept, field) }
	p.applied.Replaced = slices.DeleteFunc(allEdits.kept, isStillKept)
	return nil
}

// mergeInto makes the merged document the one to be saved, unless its kind refuses it.
func (w *writer) mergeInto(p *pendingSave, current *Definition, m *merger) error {
	merged := m.merge("", p.checked, current.Document, p.baseline.documents())
	if m.err != nil {
		return m.err
	}
	isChecked := bytes.Equal(merged, p.checked) || bytes.Equal(merged, current.Document)
	if !isChecked {
		checked, references, err := w.kinds[p.Kind].Check(w.actor.Namespace, merged, current.Document)
		if err != nil {
			return err
		}
		merged = checked
		p.references = references
	}
	p.after.Document = merged
	p.applied.Kept = m.kept
	return nil
}

// staysDeleted reports whether a definition that a person deleted is to stay deleted, although its file still has it.
// If the file has not changed, a node's start never brings one back. An apply does, since people delete and apply to start afresh.
// The exception is a contact, who was deleted because they have left. But a document without a file's name comes from a program,
// or was typed just now, so it does bring a contact back.
func (p *pendingSave) staysDeleted() bool {
	isContactInFile := p.Kind == wire.KindContact && p.origin == fromFile && p.file != "" && !p.force
	isUnchanged := hasValue(p.baseline.documents(), p.checked)
	return (p.atStart || isContactInFile) && isUnchanged
}

// restoreReferenced brings back the definitions that would stay deleted, if those that are being written need them.
func restoreReferenced(saves []pendingSave) {
	deleted := map[Key]*pendingSave{}
	var needed []Reference
	for i := range saves {
		p := &saves[i]
		if p.leftDeleted {
			deleted[p.Key] = p
		} else if p.isWritten() {
			needed = append(needed, p.references...)
		}
	}
	for len(needed) > 0 {
		p := deleted[needed[0].Key]
		needed = needed[1:]
		if p != nil && p.leftDeleted {
			p.leftDeleted = false
			needed = append(needed, p.references...)
		}
	}
}
