package reminder

import (
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/task"
)

// A digest is a task.Batch. Its leader is the first of a person's steps to be claimed.
// Claims on one target take turns, so no step is ever in two digests.

// maxDigestItems is how many reminders go in one message. The rest go in the next.
const maxDigestItems = 200

// fingerprint tells people apart by name and addresses.
// Two people who are described in place under one name must not see each other's reminders in a digest.
func fingerprint(to recipient) string {
	text, _ := json.Marshal(to, json.Deterministic(true)) // cannot fail
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// digestGroup returns the group in which a person's steps are joined, or "" if the policy makes no digests.
func (p *policy) digestGroup(to recipient) string {
	if p.window == 0 {
		return ""
	}
	return fingerprint(to)
}

// digest is a message for several steps, while it is being put together.
type digest struct {
	// leader is the task that is sent.
	leader *task.Record
	// members are the numbers of the other tasks that the message covers.
	members []int64
	// waiting are the numbers of tasks that have not been claimed, and may yet become members.
	waiting []int64
}

// room is how many more members it can take.
func (d *digest) room() int { return maxDigestItems - 1 - len(d.members) }

// gatherDigests decides which claimed tasks lead digests, and which are members.
// It returns the tasks that it has put back in the queue, which must not be sent.
func (w *work) gatherDigests(claimed []*task.Record) (putBack map[*task.Record]bool, err error) {
	var batchable []*task.Record
	for _, t := range claimed {
		if t.Batchable() {
			batchable = append(batchable, t)
		}
	}
	locked, err := task.TryLock(w.tx, seqsOf(batchable))
	if err != nil {
		return nil, err
	}

	type groupKey struct {
		owner int64
		group string
	}
	var digests []*digest
	var settlements []task.Settlement
	filling := map[groupKey]*digest{}
	putBack = map[*task.Record]bool{}
	giveBack := func(t *task.Record, entry task.Entry) {
		putBack[t] = true
		settlements = append(settlements, task.Settlement{Record: t, Step: task.Step{Entry: entry}})
	}
	for _, t := range batchable {
		key := groupKey{t.Owner, t.Terms.Group}
		d := filling[key]
		switch {
		case !slices.Contains(locked, t.Seq):
			// Another transaction is about to change the task, and is waiting for this claim.
			giveBack(t, t.Entry)
		case d == nil || d.room() == 0:
			d = &digest{leader: t}
			filling[key] = d
			digests = append(digests, d)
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

// fillDigests adds to each digest the tasks of its group that are still waiting, and records its members on its leader.
func (w *work) fillDigests(digests []*digest) error {
	for _, d := range digests {
		p, err := w.version(w.tx, d.leader.Owner, stepOf(d.leader).Version)
		if err != nil {
			return err
		}
		windowEnd := w.tx.Now() + p.window.Milliseconds()
		task.FindInGroup(w.tx, d.leader, windowEnd, d.room(), &d.waiting)
	}
	if err := w.tx.Flush(); err != nil {
		return err
	}
	for _, d := range digests {
		if err := w.holdMembers(d); err != nil {
			return err
		}
		// A leader that was a member of an earlier digest must forget that one, even if it now goes alone.
		if len(d.members) > 0 || d.leader.Terms.Leader != "" {
			w.journal.SetBatch(d.leader, task.Batch{Members: d.members})
		}
	}
	return nil
}

// holdMembers makes members of those of a digest's waiting tasks whose time has come.
func (w *work) holdMembers(d *digest) error {
	locked, err := task.TryLock(w.tx, d.waiting)
	if err != nil {
		return err
	}
	waiting, err := w.journal.LockWaiting(locked)
	if err != nil || len(waiting) == 0 {
		return err
	}
	now := w.tx.Now()
	for _, t := range waiting {
		// A fallback is due when its wait for a reading ends, and that wait must not be cut short.
		step := stepOf(t)
		ready := step.At <= now && (!step.Fallback || t.DueAt <= now)
		if ready && t.Batchable() && !t.Held() {
			w.journal.SetBatch(t, task.Batch{Leader: d.leader.ID})
			w.journal.Hold(t)
			d.members = append(d.members, t.Seq)
		}
	}
	return w.journal.Write() // The next digest must see that they are held.
}

func seqsOf(tasks []*task.Record) []int64 {
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = t.Seq
	}
	return seqs
}
