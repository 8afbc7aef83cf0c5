package task

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Batch is a task's part in a message that speaks for several. The leader is sent. Its members are held, and end as it does.
// There is no task for the message itself, so the ledger counts each once.
type Batch struct {
	// Members lists, in a leader, those that go with it. Each names its id in Leader.
	Members []int64 `json:"carries,omitempty"`
	Leader  string  `json:"with,omitempty"`
	// Alone keeps it from leading others, and from being a member.
	Alone bool `json:"alone,omitzero"`
	// Part is nil unless it is one of several messages that belong together.
	Part *Part `json:"part,omitempty"`
}

// Part is a message's place among the messages that one person gets together.
type Part struct {
	Number int `json:"number"`
	Of     int `json:"of"`
	// Rows counts those of all the parts, Overdue those of them that are overdue, and Before those of the earlier parts.
	Rows    int `json:"rows"`
	Overdue int `json:"overdue,omitzero"`
	Before  int `json:"before,omitzero"`
}

// Batchable reports that a task may lead others or be a member: nothing of it has gone out under its own delivery id.
func (r *Record) Batchable() bool {
	fixed := len(r.Terms.Members) > 0 || r.Terms.Part != nil || r.Progress() != nil
	return r.Terms.Group != "" && !r.Terms.Alone && r.Tries == 0 && !r.Unknown && !r.Awaiting && !fixed
}

// IsMemberOf reports that a task went, or is going, in the message of another.
func (r *Record) IsMemberOf(leader *Record) bool {
	return r.Terms.Leader == leader.ID && (r.Held() || r.End != "")
}

// SetBatch is a transition that changes nothing else.
func (j *Journal) SetBatch(r *Record, batch Batch) {
	j.editTerms(r, func(t *Terms) { t.Batch = batch })
}

// LeaveBatch puts a member back in the queue, due now. With alone it joins no other.
func (j *Journal) LeaveBatch(r *Record, alone bool) {
	j.SetBatch(r, Batch{Alone: alone})
	j.Reschedule(r, j.tx.Now())
}

// WithMembers returns these tasks, each followed by its members.
func WithMembers(tx *store.Tx, leaders []*Record) ([]*Record, error) {
	var seqs []int64
	for _, leader := range leaders {
		seqs = append(seqs, leader.Terms.Members...)
	}
	members, err := Standing(tx, seqs)
	if err != nil || len(members) == 0 {
		return leaders, err
	}
	byLeader := map[string][]*Record{}
	for _, member := range members {
		byLeader[member.Terms.Leader] = append(byLeader[member.Terms.Leader], member)
	}
	var all []*Record
	for _, leader := range leaders {
		all = append(all, leader)
		for _, member := range byLeader[leader.ID] {
			if member.IsMemberOf(leader) {
				all = append(all, member)
			}
		}
	}
	return all, nil
}

// FollowLeaders passes on to their members what has become of these tasks. It returns the events of the members that it has ended.
func (j *Journal) FollowLeaders(events []Event) ([]Event, error) {
	leaders := map[string]Event{}
	var held, unconfirmed []int64
	for _, e := range events {
		if e.Terms.Group == "" {
			continue
		}
		leaders[e.ID] = e
		if e.Was == wire.Unconfirmed {
			unconfirmed = append(unconfirmed, e.Terms.Members...)
		} else if e.Was == "" && (e.End != "" || e.Unknown) {
			held = append(held, e.Terms.Members...)
		}
	}
	if err := j.unbatchReopened(events); err != nil {
		return nil, err
	}
	ended, err := j.followFromHeld(held, leaders)
	if err != nil {
		return nil, err
	}
	resolved, err := j.followVerdicts(unconfirmed, leaders)
	return append(ended, resolved...), err
}

// unbatchReopened starts afresh the tasks that are sent again. One that may have arrived goes under its old delivery id,
// which a receiver may drop, so it must carry nothing new.
func (j *Journal) unbatchReopened(events []Event) error {
	mayHaveArrived := map[int64]bool{}
	for _, e := range events {
		batched := e.Terms.Leader != "" || len(e.Terms.Members) > 0 || e.Terms.Part != nil
		if e.Terms.Group != "" && e.Reopened() && (batched || e.Was == wire.Unconfirmed) {
			mayHaveArrived[e.Seq] = e.Was == wire.Unconfirmed
		}
	}
	reopened, err := j.LockWaiting(slices.Sorted(maps.Keys(mayHaveArrived)))
	if err != nil || len(reopened) == 0 {
		return err
	}
	for _, r := range reopened {
		j.SetBatch(r, Batch{Alone: mayHaveArrived[r.Seq]})
	}
	return j.Write()
}

func (j *Journal) followFromHeld(seqs []int64, leaders map[string]Event) (ended []Event, err error) {
	slices.Sort(seqs)
	members, err := j.LockWaiting(slices.Compact(seqs))
	if err != nil || len(members) == 0 {
		return nil, err
	}
	for _, member := range members {
		leader, found := leaders[member.Terms.Leader]
		if !found || !member.Held() {
			continue
		}
		j.followLeader(member, leader.Record)
		if member.End != "" {
			ended = append(ended, Event{Record: member})
		}
	}
	return ended, j.Write()
}

// followLeader ends a member as its message ended. If that was not sent for a reason of the leader's own, it waits again.
func (j *Journal) followLeader(member, leader *Record) {
	state := leader.End
	stoppedShort := leader.Last != nil && !leader.Last.Sent
	switch {
	case state == "":
		j.touch(member)
		member.Unknown = true // which counts if it expires or is withdrawn first
		return
	case state == wire.Delivered, state == wire.Previewed:
	case member.Unknown && state != wire.Dead, state == wire.Unconfirmed:
		state = wire.Unconfirmed
	case state == wire.Cancelled, state == wire.Expired, stoppedShort && !member.Unknown, state == wire.Skipped && leader.Last == nil:
		j.LeaveBatch(member, false)
		return
	}
	j.End(member, state, i18n.TODO("in one message with "+leader.ID+": "+leader.Reason.TODO()))
}

// followVerdicts resolves unconfirmed members as someone has resolved their leaders.
func (j *Journal) followVerdicts(seqs []int64, leaders map[string]Event) (resolved []Event, err error) {
	slices.Sort(seqs)
	members, err := j.LockIn(slices.Compact(seqs), wire.Unconfirmed)
	if err != nil || len(members) == 0 {
		return nil, err
	}
	for _, member := range members {
		leader, found := leaders[member.Terms.Leader]
		if !found {
			continue
		}
		j.touch(member)
		member.Ending = leader.Ending
		if member.End == "" {
			member.reopen(j.tx.Now())
			j.LeaveBatch(member, false)
			continue
		}
		resolved = append(resolved, Event{Record: member, Was: wire.Unconfirmed})
	}
	return resolved, j.Write()
}
