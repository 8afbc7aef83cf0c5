package reminder

import (
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/audit"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/workdays"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// CheckBatch says what SetBatch would do with each reminder. It stores nothing.
func (s *Service) CheckBatch(ctx context.Context, actor audit.Actor, batch wire.ReminderBatch) (wire.BatchCheck, error) {
	return s.checkEach(ctx, actor, batch, func(i int) Wish { return Wish{NewReminder: batch.Reminders[i]} })
}

// CheckWishes says what Grant would do with each. It stores nothing.
func (s *Service) CheckWishes(ctx context.Context, actor audit.Actor, wishes []*Wish) (wire.BatchCheck, error) {
	batch := wire.ReminderBatch{Reminders: make([]wire.NewReminder, len(wishes))}
	for i, wish := range wishes {
		batch.Reminders[i] = wish.NewReminder
	}
	return s.checkEach(ctx, actor, batch, func(i int) Wish { return *wishes[i] })
}

// checkEach only reads, and so holds up no write, unless a stored reminder would be planned anew.
func (s *Service) checkEach(ctx context.Context, actor audit.Actor, batch wire.ReminderBatch, wishOf func(i int) Wish) (wire.BatchCheck, error) {
	var check wire.BatchCheck
	requests, refusals, err := s.checkRequests(batch)
	if err != nil {
		return check, err
	}
	var replanned []int
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		replanned = nil
		targets, err := s.channels.Current(tx)
		if err != nil {
			return err
		}
		inboxIsRead, err := inbox.HasReader(tx, actor.Namespace)
		if err != nil {
			return err
		}
		w := &work{Service: s, actor: actor, tx: tx, calendars: workdays.NewFinder(tx)}
		check.Items = make([]wire.ItemCheck, 0, len(requests))
		for first := 0; first < len(requests); first += setChunk {
			var chunk []*upsert
			for i, q := range requests[first:min(first+setChunk, len(requests))] {
				wish := wishOf(first + i)
				wish.Err = refusals[first+i]
				chunk = append(chunk, &upsert{request: q, wish: &wish})
			}
			sound := slices.DeleteFunc(slices.Clone(chunk), func(one *upsert) bool { return one.wish.Err != nil })
			if err := w.prepare(sound, ""); err != nil {
				return err
			}
			for _, one := range chunk {
				item := one.predict(tx.Now(), targets.In(actor.Namespace), inboxIsRead)
				if item.Effect == wire.Updated && !one.keepsPlan() {
					replanned = append(replanned, len(check.Items))
				}
				check.Items = append(check.Items, item)
			}
		}
		return nil
	})
	if err != nil {
		return check, err
	}
	wishes, items := make([]*Wish, len(replanned)), make(map[string]*wire.ItemCheck, len(replanned))
	for n, i := range replanned {
		wishes[n] = new(wishOf(i))
		items[wishes[n].ID] = &check.Items[i]
	}
	err = s.tryWishes(ctx, actor, wishes, items)
	return check, err
}

// predict says what a prepared setting would do. What is late for a stored reminder, it leaves to rehearse.
func (s *upsert) predict(now int64, targets map[string]*target.Target, inboxIsRead bool) wire.ItemCheck {
	item := wire.ItemCheck{Effect: wire.Created}
	switch r := s.row; {
	case s.wish.Err != nil:
		return wire.ItemCheck{Errors: problem.FieldErrors(i18n.English /* TODO() */, s.wish.Err)}
	case s.effect == wire.Unchanged:
		return wire.ItemCheck{Effect: wire.Unchanged}
	case r != nil:
		item.Effect, item.Stored = wire.Updated, &wire.StoredReminder{State: r.state, DueAt: wire.UnixMilli(r.dueAt), Title: r.Title}
		item.Reopens = s.reopens()
		if r.state != wire.ReminderOpen && !item.Reopens {
			return item
		}
	}
	for _, c := range s.planned.recipients {
		for _, fitted := range fit(slices.Clone(c.steps), s.dueAt, now, c.hours, history{}, 0) {
			if s.row == nil {
				noteLate(&item, c, fitted, now)
			}
			if fitted.end == "" && item.Unreachable == "" {
				item.Unreachable = s.planned.whyUnreachable(c, fitted.number, targets, inboxIsRead)
			}
		}
	}
	return item
}

// whyUnreachable is empty if a person has an address for a step's channel, or for the fallback, and the message will be seen there.
func (p *plan) whyUnreachable(c recipientPlan, step int, targets map[string]*target.Target, inboxIsRead bool) string {
	if !inboxIsRead && p.reliesOnInbox(step) {
		return fmt.Sprintf("the policy %s sends to the inbox, which nothing has ever read", problem.Quote(p.Name))
	}
	reaches := func(via string) bool {
		t := targets[via]
		return t == nil || t.Vendor == nil || t.Vendor.Needs == nil || t.Vendor.Needs.IsAmong(c.addresses)
	}
	via := p.steps[step].via
	if reaches(via) || (p.Fallback != nil && reaches(p.Fallback.Via)) {
		return ""
	}
	return fmt.Sprintf("%s has no %s address that the target %s can use", problem.Quote(c.Name), targets[via].Vendor.Needs.Kinds[0], problem.Quote(via))
}
