package reminder

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// A digest is a task.Batch, led by the first of a person's steps to be claimed.
// Claims on one target take turns, so no step is ever in two.

// maxDigestItems is how many reminders go in one message. The rest go in the next.
const maxDigestItems = 200

// fingerprint tells people apart: two who are described in place under one name must not see each other's reminders.
func fingerprint(to recipient) string {
	text, _ := json.Marshal(to, json.Deterministic(true)) // cannot fail
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

func (p *policy) digestGroup(to recipient) string {
	if p.window == 0 {
		return ""
	}
	return fingerprint(to)
}

// digest is one message in the making: the task that will be sent, and those that it will speak for.
type digest struct {
	leader           *task.Record
	members, waiting []int64
}

// gatherDigests fixes the members of digests, and returns the claimed tasks that it has put back as such.
func (w *work) gatherDigests(claimed []*task.Record) (putBack map[*task.Record]bool, err error) {
	type key struct {
		owner int64
		group string
	}
	var digests []*digest
	var settlements []task.Settlement
	filling, putBack := map[key]*digest{}, map[*task.Record]bool{}
	giveBack := func(t *task.Record, entry task.Entry) {
		putBack[t], settlements = true, append(settlements, task.Settlement{Record: t, Step: task.Step{Entry: entry}})
	}
	locked, err := task.TryLock(w.tx, seqsOf(slices.DeleteFunc(slices.Clone(claimed), func(t *task.Record) bool { return !t.Batchable() })))
	if err != nil {
		return nil, err
	}
	for _, t := range claimed {
		k := key{t.Owner, t.Terms.Group}
		switch d := filling[k]; {
		case !t.Batchable():
		case !slices.Contains(locked, t.Seq): // a change to it is waiting for this claim
			giveBack(t, t.Entry)
		case d == nil || len(d.members) == maxDigestItems-1:
			filling[k] = &digest{leader: t}
			digests = append(digests, filling[k])
		default:
			d.members = append(d.members, t.Seq)
			w.journal.SetBatch(t, task.Batch{Leader: d.leader.ID})
			giveBack(t, t.OnHold())
		}
	}
	if err := w.fillDigests(digests); err != nil {
		return nil, err
	}
	return putBack, w.journal.Settle(settlements)
}

// fillDigests adds to each digest the tasks of its group that are still waiting, and tells its leader of all its members.
func (w *work) fillDigests(digests []*digest) (err error) {
	for _, d := range digests {
		p, err := w.version(w.tx, d.leader.Owner, stepOf(d.leader).Version)
		if err != nil {
			return err
		}
		task.Grouped(w.tx, d.leader, w.tx.Now()+p.window.Milliseconds(), maxDigestItems-1-len(d.members), &d.waiting)
	}
	if err := w.tx.Flush(); err != nil {
		return err
	}
	for _, d := range digests {
		if d.waiting, err = task.TryLock(w.tx, d.waiting); err != nil {
			return err
		}
		if err := w.holdMembers(d); err != nil {
			return err
		}
		if len(d.members) > 0 || d.leader.Terms.Leader != "" {
			w.journal.SetBatch(d.leader, task.Batch{Members: d.members})
		}
	}
	return nil
}

// holdMembers takes into a digest those of its waiting tasks whose time has come.
func (w *work) holdMembers(d *digest) error {
	waiting, err := w.journal.LockWaiting(d.waiting)
	if err != nil || len(waiting) == 0 {
		return err
	}
	now := w.tx.Now()
	for _, t := range waiting {
		// A fallback's own time is the end of its wait, which must not be cut short.
		step := stepOf(t)
		ready := step.At <= now && (!step.Fallback || t.DueAt <= now)
		if ready && t.Batchable() && !t.Held() {
			w.journal.SetBatch(t, task.Batch{Leader: d.leader.ID})
			w.journal.Hold(t)
			d.members = append(d.members, t.Seq)
		}
	}
	return w.journal.Write() // the next digest must see them held
}

func seqsOf(tasks []*task.Record) []int64 {
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = t.Seq
	}
	return seqs
}
