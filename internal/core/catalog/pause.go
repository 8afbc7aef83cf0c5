package catalog

import (
	"bytes"
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	pausedField    = "paused"
	maxReasonBytes = 500
)

// Pausable is a Kind whose definitions can be paused.
// The catalog takes `paused` out of their documents, and keeps it in Definition.Pause.
type Pausable interface {
	// Switched does what follows from a pause or a resume, in its transaction, or refuses it.
	// ended is the pause that a resume has ended, and nil for a pause.
	Switched(tx *store.Tx, d *Definition, ended *wire.Pause) error
}

// pausedValue is what a document says in `paused`.
type pausedValue string

const (
	pausedLeftOut pausedValue = ""
	pausedTrue    pausedValue = "true"
	pausedFalse   pausedValue = "false"
)

// cutPaused returns a document without `paused`, and what that said.
func cutPaused(document []byte) ([]byte, pausedValue, error) {
	var parts struct {
		Paused jsontext.Value `json:"paused"`
		Rest   jsontext.Value `json:",embed"`
	}
	if err := json.Unmarshal(document, &parts); err != nil {
		return nil, pausedLeftOut, err
	}
	if len(parts.Rest) == 0 {
		parts.Rest = jsontext.Value("{}")
	}
	switch paused := pausedValue(parts.Paused); paused {
	case pausedLeftOut, pausedTrue, pausedFalse:
		return parts.Rest, paused, nil
	case "null":
		return parts.Rest, pausedLeftOut, nil
	}
	return nil, pausedLeftOut, problem.Field(pausedField, "must be true or false")
}

// cutStoredPaused takes `paused` out of a version that release 1.0.0 saved, so that it is only history and can pause nothing.
func (d *Definition) cutStoredPaused() error {
	if !bytes.Contains(d.Document, []byte(`"paused":true`)) {
		return nil
	}
	document, paused, err := cutPaused(d.Document)
	if err != nil {
		return err
	}
	if paused == pausedTrue {
		d.Document = document
		d.savedPaused = true
	}
	return nil
}

// Pause holds a definition's work back. It checks no document, so a target can be paused though its secret has gone missing.
// Pausing again changes nothing, except that a new reason replaces the old one.
func (c *Catalog) Pause(ctx context.Context, actor audit.Actor, key Key, reason string) (wire.Definition, error) {
	return c.pauseOrResume(ctx, actor, key, reason, (*writer).pause)
}

// Resume ends a definition's pause, if it has one. The reason goes to the audit log.
func (c *Catalog) Resume(ctx context.Context, actor audit.Actor, key Key, reason string) (wire.Definition, error) {
	return c.pauseOrResume(ctx, actor, key, reason, (*writer).resume)
}

func (c *Catalog) pauseOrResume(
	ctx context.Context, actor audit.Actor, key Key, reason string,
	act func(w *writer, d *Definition, reason string) error,
) (shown wire.Definition, err error) {
	if err := checkReason("reason", reason); err != nil {
		return shown, err
	}
	err = c.transact(ctx, actor, func(w *writer) error {
		current, err := FindLive(w.tx, actor.Namespace, key)
		if err != nil {
			return err
		}
		if err := act(w, current, reason); err != nil {
			return err
		}
		shown, err = c.showCurrent(w.tx, current)
		return err
	})
	return shown, err
}

func checkReason(field, reason string) error {
	if !plain.IsLine(reason, maxReasonBytes) {
		return problem.Field(field, "must be one line of up to %d bytes; shorten it", maxReasonBytes)
	}
	return nil
}

func (w *writer) pause(d *Definition, reason string) error {
	if d.Pause != nil {
		if reason == "" || reason == d.Pause.Reason {
			return nil
		}
		d.Pause = &wire.Pause{At: d.Pause.At, By: w.actor.Name, As: w.actor.As, Reason: reason}
		return w.writePause(d, "pause", reason)
	}
	d.Pause = &wire.Pause{At: wire.UnixMilli(w.tx.Now()), By: w.actor.Name, As: w.actor.As, Reason: reason}
	d.switches++
	if err := w.writePause(d, "pause", reason); err != nil {
		return err
	}
	return w.kinds[d.Kind].(Pausable).Switched(w.tx, d, nil)
}

func (w *writer) resume(d *Definition, reason string) error {
	ended := d.Pause
	if ended == nil {
		return nil
	}
	d.Pause = nil
	d.switches++
	if err := w.writePause(d, "resume", reason); err != nil {
		return err
	}
	return w.kinds[d.Kind].(Pausable).Switched(w.tx, d, ended)
}

// writePause gives the definition a new revision as well, which is how every node's cache learns of it.
func (w *writer) writePause(d *Definition, action, reason string) error {
	if err := w.advanceRevision(); err != nil {
		return err
	}
	var at int64
	var pause wire.Pause
	if d.Pause != nil {
		at = d.Pause.At.UnixMilli()
		pause = *d.Pause
	}
	w.tx.Exec(`UPDATE definitions SET paused_at = $2, paused_by = $3, pause_reason = $4, switches = $5, revision = $6 WHERE id = $1`,
		d.ID, at, audit.Sign(pause.By, pause.As), pause.Reason, d.switches, w.revision)
	entry := audit.Entry{Action: action, Kind: string(d.Kind), Name: d.Name, Version: d.Version, Detail: i18n.Verbatim(reason)}
	audit.Record(w.tx, w.actor, entry)
	return nil
}

// applyPaused pauses or resumes a definition if its document asks for that.
// A document that only repeats an earlier one does neither.
func (w *writer) applyPaused(p *pendingSave) error {
	if p.leftDeleted {
		return nil
	}
	d := p.after
	p.applied.Pause = d.Pause
	wantsPause := p.paused == pausedTrue
	isPaused := d.Pause != nil
	if p.paused == pausedLeftOut || wantsPause == isPaused {
		return nil
	}
	endsUnseenPause := !wantsPause && !p.showsPause(d.Pause)
	if endsUnseenPause && p.byHand() && !p.force {
		return problem.FieldStatus(http.StatusConflict, pausedField,
			"is false, but %s paused %s at %s, which this copy does not show; leave paused out, and resume it when that is safe",
			audit.Label(d.Pause.By, d.Pause.As), d.Text(), d.Pause.At)
	}
	if !p.decidesPause() {
		p.applied.Kept = append(p.applied.Kept, pausedField)
		return nil
	}
	var err error
	if wantsPause {
		err = w.pause(d, p.shownPause.Reason)
	} else {
		err = w.resume(d, "")
	}
	if err != nil {
		return err
	}
	p.applied.Pause = d.Pause
	if p.applied.Effect != wire.Created {
		p.applied.Effect = wire.Updated
		p.applied.Fields = append(p.applied.Fields, pausedField)
	}
	return nil
}

// decidesPause reports whether a document's `paused` wins, when it differs from the definition's state.
func (p *pendingSave) decidesPause() bool {
	switch {
	case p.force || p.isFirst():
		return true
	case !p.shownPause.At.IsZero():
		// The document was read during a pause. It may end that pause, but not a later one, and may not bring it back.
		return p.showsPause(p.after.Pause)
	case p.byHand():
		return true
	}
	return !p.baseline.hasPaused(p.paused)
}

// showsPause reports whether the document was read during this pause.
func (d draft) showsPause(pause *wire.Pause) bool {
	return pause != nil && d.shownPause.At.Equal(pause.At.Time)
}
