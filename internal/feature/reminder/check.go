package reminder

import (
	"context"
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
	return s.checkEach(ctx, actor, batch, func(i int) SetRequest { return SetRequest{NewReminder: batch.Reminders[i]} })
}

// CheckAll says what SetAll would do with each request. It stores nothing.
func (s *Service) CheckAll(ctx context.Context, actor audit.Actor, requests []*SetRequest) (wire.BatchCheck, error) {
	batch := wire.ReminderBatch{Reminders: make([]wire.NewReminder, len(requests))}
	for i, setRequest := range requests {
		batch.Reminders[i] = setRequest.NewReminder
	}
	return s.checkEach(ctx, actor, batch, func(i int) SetRequest { return *requests[i] })
}

// checkEach checks a batch, for which requestAt gives each reminder's request.
// It only reads, so that it delays no write, unless a stored reminder would be planned anew.
func (s *Service) checkEach(
	ctx context.Context, actor audit.Actor, batch wire.ReminderBatch, requestAt func(i int) SetRequest,
) (wire.BatchCheck, error) {
	requests, refusals, err := s.checkRequests(batch)
	if err != nil {
		return wire.BatchCheck{}, err
	}
	var c *batchChecker
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		c, err = s.newBatchChecker(tx, actor, len(requests))
		if err != nil {
			return err
		}
		for first := 0; first < len(requests); first += setChunk {
			end := min(first+setChunk, len(requests))
			var chunk []*upsert
			for i := first; i < end; i++ {
				setRequest := requestAt(i)
				setRequest.Err = refusals[i]
				chunk = append(chunk, &upsert{request: requests[i], setRequest: &setRequest})
			}
			if err := c.check(chunk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return wire.BatchCheck{}, err
	}

	setRequests := make([]*SetRequest, 0, len(c.replanned))
	checks := make(map[string]*wire.ItemCheck, len(c.replanned))
	for _, i := range c.replanned {
		setRequest := requestAt(i)
		setRequests = append(setRequests, &setRequest)
		checks[setRequest.ID] = &c.items[i]
	}
	err = s.trySetting(ctx, actor, setRequests, checks)
	return wire.BatchCheck{Items: c.items}, err
}

// batchChecker works out, in a read, what setting each reminder of a batch would do.
type batchChecker struct {
	work *work
	// targets are those of the namespace, by name.
	targets     map[string]*target.Target
	inboxIsRead bool
	reader      i18n.Language

	items []wire.ItemCheck
	// replanned has the indexes of the items whose stored reminders would be planned anew.
	replanned []int
}

func (s *Service) newBatchChecker(tx *store.Tx, actor audit.Actor, size int) (*batchChecker, error) {
	targets, err := s.channels.Current(tx)
	if err != nil {
		return nil, err
	}
	inboxIsRead, err := inbox.HasReader(tx, actor.Namespace)
	if err != nil {
		return nil, err
	}
	return &batchChecker{
		work:        &work{Service: s, actor: actor, tx: tx, calendars: workdays.NewFinder(tx)},
		targets:     targets.In(actor.Namespace),
		inboxIsRead: inboxIsRead,
		reader:      i18n.Reader(tx.Context()),
		items:       make([]wire.ItemCheck, 0, size),
	}, nil
}

// check adds an item for each upsert.
func (c *batchChecker) check(chunk []*upsert) error {
	valid := slices.DeleteFunc(slices.Clone(chunk), func(u *upsert) bool { return u.setRequest.Err != nil })
	if err := c.work.prepare(valid, noLock); err != nil {
		return err
	}
	for _, u := range chunk {
		item := c.predict(u)
		if item.Effect == wire.Updated && !u.keepsPlan() {
			c.replanned = append(c.replanned, len(c.items))
		}
		c.items = append(c.items, item)
	}
	return nil
}

// predict says what a prepared upsert would do. For a stored reminder, it leaves the late steps to trySetting.
func (c *batchChecker) predict(u *upsert) wire.ItemCheck {
	if u.setRequest.Err != nil {
		return wire.ItemCheck{Errors: problem.FieldErrors(c.reader, u.setRequest.Err)}
	}
	if u.effect == wire.Unchanged {
		return wire.ItemCheck{Effect: wire.Unchanged}
	}
	item := wire.ItemCheck{Effect: wire.Created}
	if r := u.row; r != nil {
		item.Effect = wire.Updated
		item.Stored = &wire.StoredReminder{State: r.state, DueAt: wire.UnixMilli(r.dueAt), Title: r.Title}
		item.Reopens = u.reopens()
		if r.state != wire.ReminderOpen && !item.Reopens {
			return item
		}
	}
	now := c.work.tx.Now()
	for _, to := range u.planned.recipients {
		for _, step := range fit(slices.Clone(to.steps), u.dueAt, now, to.hours, history{}, 0) {
			if u.row == nil {
				noteLate(&item, to, step, now)
			}
			if step.isToBeSent() && item.Unreachable == "" {
				item.Unreachable = c.whyUnreachable(u.planned.policy, to, step.number)
			}
		}
	}
	return item
}

// whyUnreachable says why a step's message would not reach a person, by its own channel or by the fallback. It is empty if it would.
func (c *batchChecker) whyUnreachable(p *policy, to recipientPlan, number int) string {
	if !c.inboxIsRead && p.reliesOnInbox(number) {
		return c.reader.Say("the policy %s sends to the inbox, which nothing has ever read", problem.Quote(p.Name))
	}
	reaches := func(via string) bool {
		t := c.targets[via]
		return t == nil || canAddress(t, to.addresses)
	}
	via := p.steps[number].via
	if reaches(via) || (p.Fallback != nil && reaches(p.Fallback.Via)) {
		return ""
	}
	kind := c.targets[via].Vendor.Needs.Kinds[0]
	return c.reader.Say("%s has no %s address that the target %s can use", problem.Quote(to.Name), kind, problem.Quote(via))
}
