package task

import (
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Batch is a task's role in a message that covers several tasks. The leader is sent. Its members are held, and end as it does.
// There is no task for the message itself, so the ledger counts each task once.
type Batch struct {
	// A leader has the numbers of its members in Members. A member has the id of its leader in Leader.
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
	// Rows counts the rows of all the parts, Overdue the overdue ones among them, and Before the rows of the earlier parts.
	Rows    int `json:"rows"`
	Overdue int `json:"overdue,omitzero"`
	Before  int `json:"before,omitzero"`
}

// Batchable reports that a task may lead others or be a member: nothing of it has gone out under its own delivery id.
func (r *Record) Batchable() bool {
	mayJoin := r.Terms.Group != "" && !r.Terms.Alone
	tried := r.Tries != 0 || r.Unknown || r.Awaiting
	hasMessage := len(r.Terms.Members) > 0 || r.Terms.Part != nil || r.Progress() != nil
	return mayJoin && !tried && !hasMessage
}

// IsMemberOf reports that a task went, or is going, in the message of another.
func (r *Record) IsMemberOf(leader *Record) bool {
	return r.Terms.Leader == leader.ID && (r.Held() || r.End != "")
}

// SetBatch is the transition that sets a task's role in a batch, and changes nothing else.
func (j *Journal) SetBatch(r *Record, batch Batch) {
	j.editTerms(r, func(t *Terms) { t.Batch = batch })
}

// LeaveBatch puts a member back in the queue, due now. With alone it joins no other batch.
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
	members, err := LoadWithoutData(tx, seqs)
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

// FollowLeaders passes the outcome of each leader among the events on to its members.
// It returns the events of the members that it has ended.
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
	ended, err := j.followOutcomes(held, leaders)
	if err != nil {
		return nil, err
	}
	resolved, err := j.followVerdicts(unconfirmed, leaders)
	if err != nil {
		return nil, err
	}
	return append(ended, resolved...), nil
}

// unbatchReopened takes the tasks that are to be sent again out of their batches. One that may have arrived keeps its delivery id,
// so a receiver may drop it as a repeat. It must therefore go alone.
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

// followOutcomes passes on the outcomes of leaders to the members that are held for them.
func (j *Journal) followOutcomes(seqs []int64, leaders map[string]Event) (ended []Event, err error) {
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

// followLeader ends a member as its leader ended.
// If the message was not sent for a reason that only concerns the leader, the member goes back into the queue.
func (j *Journal) followLeader(member, leader *Record) {
	state := leader.End
	stoppedBeforeSend := leader.Last != nil && !leader.Last.Sent
	skippedUntried := state == wire.Skipped && leader.Last == nil
	switch {
	case state == "":
		// The leader may have been sent. That matters if the member expires or is withdrawn before the leader ends.
		j.touch(member)
		member.Unknown = true
		return
	case state == wire.Delivered, state == wire.Previewed:
		// The member ends in the same state.
	case state == wire.Unconfirmed, member.Unknown && state != wire.Dead:
		state = wire.Unconfirmed
	case state == wire.Cancelled, state == wire.Expired, skippedUntried, stoppedBeforeSend && !member.Unknown:
		j.LeaveBatch(member, false)
		return
	}
	j.End(member, state, i18n.Say("in one message with %s: %s", leader.ID, leader.Reason))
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
