package reminder

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/internal/task"
	"github.com/duly-scheduler/duly/wire"
)

// A digest has no task of its own, so the ledger counts each step once. The first of a person's steps to be claimed carries the others,
// which are held until it has ended. Claims on one target take turns, so no step is ever in two.

// maxDigestItems is how many reminders go in one message. The rest go in the next.
const maxDigestItems = 200

// groupOf tells people apart: two who are described in place under one name must not see each other's reminders.
func groupOf(to recipient) string {
	text, _ := json.Marshal(to, json.Deterministic(true)) // cannot fail
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

func (p *policy) group(to recipient) string {
	if p.window == 0 {
		return ""
	}
	return groupOf(to)
}

// loose reports that a task may carry others or be carried: nothing of it has gone out under its own delivery id.
func loose(t *task.Record) bool {
	return t.Terms.Group != "" && t.Tries == 0 && !t.Unknown && !t.Awaiting && len(t.Terms.Carries) == 0
}

// carried reports that a task went, or is going, in the message of another.
func carried(t, by *task.Record) bool { return t.Terms.With == by.ID && (t.Held() || t.End != "") }

func withTerms(t *task.Record, with string, carries []int64) *task.Terms {
	terms := *t.Terms
	terms.With, terms.Carries = with, carries
	return &terms
}

// gather fixes the members of digests, and returns the claimed tasks that it has put back as such.
func (w *work) gather(claimed []*task.Record) (putBack map[*task.Record]bool, err error) {
	type key struct {
		owner int64
		group string
	}
	type digest struct {
		carrier          *task.Record
		members, waiting []int64
	}
	var digests []*digest
	var settlements []task.Settlement
	filling, putBack := map[key]*digest{}, map[*task.Record]bool{}
	for _, t := range claimed {
		k := key{t.Owner, t.Terms.Group}
		switch d := filling[k]; {
		case !loose(t):
		case d == nil || len(d.members) == maxDigestItems-1:
			filling[k] = &digest{carrier: t}
			digests = append(digests, filling[k])
		default:
			d.members, putBack[t] = append(d.members, t.Seq), true
			w.journal.SetTerms(t, withTerms(t, d.carrier.ID, nil))
			step := task.Step{Entry: t.Entry}
			step.Hold()
			settlements = append(settlements, task.Settlement{Record: t, Step: step})
		}
	}
	for _, d := range digests {
		p, err := w.version(w.tx, d.carrier.Owner, d.carrier.Terms.Rung.Version)
		if err != nil {
			return nil, err
		}
		task.Grouped(w.tx, d.carrier, w.tx.Now()+p.window.Milliseconds(), maxDigestItems-1-len(d.members), &d.waiting)
	}
	if err := w.tx.Flush(); err != nil {
		return nil, err
	}
	for _, d := range digests {
		err := w.journal.Adjust(d.waiting, func(t *task.Record) {
			// A fallback's own time is the end of its wait, which must not be cut short.
			if rung := t.Terms.Rung; loose(t) && !t.Held() && rung.At <= w.tx.Now() && (!rung.Fallback || t.DueAt <= w.tx.Now()) {
				t.Terms, d.members = withTerms(t, d.carrier.ID, nil), append(d.members, t.Seq)
				t.Hold()
			}
		})
		if err == nil && len(d.waiting) > 0 {
			err = w.journal.Write() // the next digest must see them held
		}
		if err != nil {
			return nil, err
		}
		if len(d.members) > 0 || d.carrier.Terms.With != "" {
			w.journal.SetTerms(d.carrier, withTerms(d.carrier, "", d.members))
		}
	}
	return putBack, w.journal.Settle(settlements)
}

// withCarried returns these tasks, each followed by those that its message carries.
func withCarried(tx *store.Tx, carriers []*task.Record) ([]*task.Record, error) {
	var seqs []int64
	for _, t := range carriers {
		seqs = append(seqs, t.Terms.Carries...)
	}
	members, err := task.Standing(tx, seqs)
	if len(members) == 0 {
		return carriers, err
	}
	byCarrier := map[string][]*task.Record{}
	for _, m := range members {
		byCarrier[m.Terms.With] = append(byCarrier[m.Terms.With], m)
	}
	var all []*task.Record
	for _, t := range carriers {
		all = append(append(all, t), slices.DeleteFunc(byCarrier[t.ID], func(m *task.Record) bool { return !carried(m, t) })...)
	}
	return all, err
}

// followDigests ends a digest's members as its message ended. If that was never sent for a reason of the carrier's own, they wait again.
func (w *work) followDigests(events []task.Event) error {
	var reopened []int64
	for _, e := range events {
		if e.Reopened() && (e.Terms.With != "" || len(e.Terms.Carries) > 0) {
			reopened = append(reopened, e.Seq)
		}
		if e.End == "" || e.Was != "" {
			continue
		}
		state := e.End
		switch {
		case e.Unknown && state != wire.Delivered: // cancelled after an attempt that may have got through
			state = wire.Unconfirmed
		case state == wire.Skipped && e.Last != nil && e.Last.Sent:
		case !expected(state) || state == wire.Expired:
			state = ""
		}
		err := w.journal.Adjust(e.Terms.Carries, func(t *task.Record) {
			switch {
			case !carried(t, e.Record):
			case state == "":
				t.Terms, t.RunAt = withTerms(t, "", nil), w.tx.Now()
			default:
				t.Ending = task.Ending{End: state, Reason: "in one message with " + e.ID + ": " + e.Reason, FinishedAt: w.tx.Now()}
				w.moved = append(w.moved, task.Event{Record: t})
			}
		})
		if err != nil {
			return err
		}
	}
	if err := w.journal.Adjust(reopened, func(t *task.Record) { t.Terms = withTerms(t, "", nil) }); err != nil || len(reopened) == 0 {
		return err
	}
	return w.journal.Write()
}
