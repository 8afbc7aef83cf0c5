package catalog

import (
	"bytes"
	"slices"

	"github.com/duly-scheduler/duly/internal/store"
)

// ConfigActor is the name under which the files of `duly serve --config` are saved.
const ConfigActor = "--config"

// maxFiles is how many files are remembered for each definition and origin.
const maxFiles = 10

// origin is how a document was submitted. A file or a PUT is often repeated unchanged, and must not then undo what people have done
// since. So the table definition_origins records what each last submitted.
type origin string

const (
	// noOrigin is that of a rollback, and of a PUT that names the version which it replaces.
	noOrigin origin = ""
	// fromFile is an apply, or a start with --config.
	fromFile origin = "file"
	// fromCopy is the apply of a document that was read from this store. It does not count as a change of the files.
	fromCopy origin = "copy"
	// fromPut replaces the whole document each time, so only its `paused` is remembered.
	fromPut origin = "put"
	// fromHistory marks a definition that is older than the table. Its submission has no document.
	fromHistory origin = "history"
)

func (o origin) isFile() bool { return o == fromFile || o == fromCopy }

// submission is what one file, or a PUT, last gave for a definition.
type submission struct {
	file string
	// document has been checked.
	document []byte
	paused   pausedValue
	copyOf   int64
	// turn is highest for the file that was applied last.
	turn int64
	// appliedAt is when an apply, and not a start, last found the file changed.
	appliedAt int64
}

func (s submission) equals(other submission) bool {
	return s.paused == other.paused && s.copyOf == other.copyOf && bytes.Equal(s.document, other.document)
}

// submissions are for one definition, the latest first.
type submissions []submission

func loadSubmissions(tx *store.Tx, d *Definition, from origin) (submissions, error) {
	var found submissions
	err := tx.Query(`
		SELECT file, document, paused, copy_of, turn, applied_at FROM definition_origins
		WHERE definition = $1 AND origin = $2 ORDER BY turn DESC`, store.Args{d.ID, string(from)},
		func(row store.Row) error {
			var s submission
			var stored, paused string
			if err := row.Scan(&s.file, &stored, &paused, &s.copyOf, &s.turn, &s.appliedAt); err != nil {
				return err
			}
			document, _, err := unseal(tx.Keys(), d.Namespace, d.Key, []byte(stored))
			if err != nil {
				return err
			}
			s.document = document
			s.paused = pausedValue(paused)
			found = append(found, s)
			return nil
		})
	return found, err
}

func (all submissions) ofFile(file string) (submission, bool) {
	for _, s := range all {
		if s.file == file {
			return s, true
		}
	}
	return submission{}, false
}

func (all submissions) hasPaused(paused pausedValue) bool {
	return slices.ContainsFunc(all, func(s submission) bool { return s.paused == paused })
}

func (all submissions) documents() [][]byte {
	var documents [][]byte
	for _, s := range all {
		if len(s.document) > 0 {
			documents = append(documents, s.document)
		}
	}
	return documents
}

// submission is what the draft itself gives.
func (p *pendingSave) submission() submission {
	current := submission{file: p.file, paused: p.paused}
	if p.origin.isFile() {
		current.document = p.checked
	}
	if p.origin == fromCopy {
		current.copyOf = p.copyOf
	}
	return current
}

// findBaseline finds what a document is compared with, for a definition that exists or once did.
func (w *writer) findBaseline(p *pendingSave, last *Definition) error {
	if p.origin == noOrigin {
		return nil
	}
	original, err := w.originalOf(p, last)
	if err != nil {
		return err
	}
	if original != nil {
		p.origin = fromCopy
	}
	p.recorded, err = loadSubmissions(w.tx, last, p.origin)
	if err != nil {
		return err
	}
	current := p.submission()
	previous, known := p.recorded.ofFile(p.file)
	// The file of a node's start may be older than the form of it that someone has applied since.
	isOutdated := p.atStart && p.modifiedAt < previous.appliedAt && !current.equals(previous)
	switch {
	case original != nil && previous.copyOf != p.copyOf:
		p.baseline = submissions{{document: original.Document}}
	case isOutdated && len(last.lost) == 0:
		// Compared with itself, the file asks for no change.
		p.stale = true
		p.baseline = submissions{current}
	case known:
		p.baseline = submissions{previous}
	case p.origin == fromFile:
		return w.findBaselineForNewFile(p, last)
	}
	return nil
}

// findBaselineForNewFile handles a file whose name is not on record. If it equals a file that is, it is that file under a new name.
// Otherwise it is taken for an edit of the file that was applied last.
func (w *writer) findBaselineForNewFile(p *pendingSave, last *Definition) error {
	if current := p.submission(); slices.ContainsFunc(p.recorded, current.equals) {
		p.baseline = submissions{current}
		return nil
	}
	if len(p.recorded) > 0 {
		p.baseline = submissions{p.recorded[0]}
		if !p.atStart {
			return nil
		}
	}
	history, err := loadSubmissions(w.tx, last, fromHistory)
	if err != nil || len(history) == 0 {
		return err
	}
	old := history[0]
	old.document, err = w.fileInHistory(last, p.checked)
	if err != nil {
		return err
	}
	p.baseline = append(p.baseline, old)
	return nil
}

// originalOf returns the version that an applied document is a copy of, or nil.
func (w *writer) originalOf(p *pendingSave, last *Definition) (*Definition, error) {
	if p.origin != fromFile || p.atStart || p.copyOf < 1 || p.copyOf > last.Version {
		return nil, nil
	}
	original, err := Version(w.tx, last.ID, p.copyOf)
	if err != nil {
		return nil, err
	}
	if !p.copySavedAt.IsZero() && p.copySavedAt.UnixMilli() != original.SavedAt {
		return nil, nil // it was read from another store or namespace
	}
	return original, nil
}

// Migrated is a Kind whose stored versions got a setting from an upgrade. Their files do not have that setting.
type Migrated interface {
	// AsFiled returns a stored version without that setting, unless the file has it. Both are checked documents.
	AsFiled(stored, file []byte) ([]byte, error)
}

// fileInHistory works out what a file last gave, for a definition that is older than the record of that.
// It is the newest version that equals the file, or that --config saved.
func (w *writer) fileInHistory(last *Definition, file []byte) ([]byte, error) {
	for version := last.Version; version > 0; version-- {
		d, err := Version(w.tx, last.ID, version)
		if err != nil {
			return nil, err
		}
		if kind, migrated := w.kinds[last.Kind].(Migrated); migrated {
			d.Document, err = kind.AsFiled(d.Document, file)
			if err != nil {
				return nil, err
			}
		}
		changed, err := changedFields(d.Document, file)
		if err != nil {
			return nil, err
		}
		if len(changed) == 0 || d.SavedBy == ConfigActor {
			return d.Document, nil
		}
	}
	return nil, nil
}

// recordSubmission keeps what a draft gave, to compare with the next one from its file.
// Beyond maxFiles, it forgets the file that was applied longest ago.
func (w *writer) recordSubmission(p *pendingSave) error {
	if p.origin == noOrigin || p.stale {
		return nil
	}
	current := p.submission()
	previous, known := p.recorded.ofFile(p.file)
	changed := !known || !current.equals(previous)
	isLatest := known && p.recorded[0].file == p.file
	if isLatest && !changed {
		return nil
	}
	current.appliedAt = previous.appliedAt
	if changed && !p.atStart {
		current.appliedAt = w.tx.Now()
	}
	if len(p.recorded) > 0 {
		current.turn = p.recorded[0].turn + 1
	}
	stored, err := w.seal(p.after, current.document)
	if err != nil {
		return err
	}
	w.tx.Exec(`
		INSERT INTO definition_origins (definition, origin, file, document, paused, copy_of, turn, applied_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
		{on conflict (definition, origin, file) update} document = $4, paused = $5, copy_of = $6, turn = $7, applied_at = $8`,
		p.after.ID, string(p.origin), current.file, string(stored), string(current.paused),
		current.copyOf, current.turn, current.appliedAt)
	if !known && len(p.recorded) >= maxFiles {
		w.tx.Exec(`DELETE FROM definition_origins WHERE definition = $1 AND origin = $2 AND turn <= $3`,
			p.after.ID, string(p.origin), p.recorded[maxFiles-1].turn)
	}
	return nil
}
