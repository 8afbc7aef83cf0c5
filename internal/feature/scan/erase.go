package scan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/feature/inbox"
	"github.com/duly-scheduler/duly/internal/feature/reminder"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

// digestsPerRead is how many tasks are read at once in the search for an item's digests.
const digestsPerRead = 1000

// erased is a finding without what it had of its item.
func erased(f wire.Finding) wire.Finding {
	return wire.Finding{
		ID: f.ID, Run: f.Run, FoundAt: f.FoundAt, Key: f.Key, Decision: f.Decision, Version: f.Version, Change: f.Change,
		Task: f.Task, Reminder: f.Reminder, To: f.To, Erased: true,
	}
}

// erase removes what is kept of items that may no longer be read: in findings, judgements, previews, reminders, tasks' records and inboxes.
func (c *commit) erase(unreadable []*verdict) error {
	tx := c.journal.Tx()
	lines := map[int64]wire.Finding{}
	for _, v := range unreadable {
		findings, _, err := loadFindings(tx, math.MaxInt, `key = $1 AND scan + 0 = $2`, v.Key, c.ID)
		ids := []string{v.was.Task}
		for _, f := range findings {
			text, encodeErr := encodeFinding(erased(f))
			tx.Exec(`UPDATE findings SET finding = $2, task_error = '' WHERE seq = $1`, f.ID, text)
			if err = cmp.Or(err, encodeErr); f.Line != "" {
				lines[f.ID] = f
			} else {
				ids = append(ids, f.Task)
			}
		}
		if err := cmp.Or(err, c.eraseActions(v.Key, ids)); err != nil {
			return err
		}
		tx.Exec(`DELETE FROM judgements WHERE key = $1 AND scan = $2`, v.Key, c.ID)
		tx.Exec(`UPDATE scan_items SET snapshot = NULL WHERE key = $1 AND memory = $2`, v.Key, -c.ID)
	}
	return c.eraseLines(lines)
}

// eraseActions erases an item's reminders, and those of the tasks with these ids that are the scan's own.
func (c *commit) eraseActions(key string, ids []string) error {
	tx := c.journal.Tx()
	tasks, err := task.Named(tx, c.Namespace, ids)
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t *task.Record) bool { return t.Owner != c.ID })
	if err := c.cancel(seqsOf(tasks), unreadableItem); err != nil {
		return err
	}
	steps, err := c.service.Reminders.Erase(c.journal, c.actor(), reminder.Item{Scan: c.ID, Key: key})
	if err != nil {
		return err
	}
	return c.eraseTasks(append(tasks, steps...), func(m *wire.InboxMessage) { eraseMessage(m, cmp.Or(m.Reminder, key)) })
}

// eraseTasks erases the records of tasks and of their follow-ups, and lets edit change what those have put in inboxes.
func (c *commit) eraseTasks(tasks []*task.Record, edit func(*wire.InboxMessage)) error {
	if len(tasks) == 0 {
		return nil
	}
	tx := c.journal.Tx()
	followUps, err := task.FollowUpsOf(tx, c.Namespace, tasks)
	if err != nil {
		return err
	}
	waiting, err := c.journal.LockWaiting(seqsOf(followUps))
	if err != nil {
		return err
	}
	for _, t := range waiting {
		c.journal.Withdraw(t, i18n.TODO(withdrawn+unreadableItem))
	}
	if err := c.journal.Write(); err != nil {
		return err
	}
	tasks = slices.Concat(tasks, followUps)
	c.journal.Erase(tasks, payloadQuotes)
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	return inbox.Reword(tx, c.Namespace, ids, edit)
}

// payloadQuotes is false of steps and digests, which are worded as they are sent. A preview keeps a digest's words.
func payloadQuotes(t *task.Record) bool {
	return t.OwnerKind != wire.KindPolicy && (!isDigest(t) || t.End == wire.Previewed)
}

// eraseMessage keeps a step's link, whose page shows the other reminders of a digest.
func eraseMessage(m *wire.InboxMessage, title string) {
	if m.Link == m.URL {
		m.Link = ""
	}
	m.Title, m.Body, m.URL, m.Erased = title, "", "", true
}

// eraseLines takes findings' lines out of the digests that have had them. One that waits will be worded without them.
func (c *commit) eraseLines(lines map[int64]wire.Finding) error {
	after := task.Position{At: math.MaxInt64}
	for _, f := range lines {
		after.At = min(after.At, f.FoundAt.UnixMilli())
	}
	for len(lines) > 0 {
		tasks, err := task.OwnedSince(c.journal.Tx(), c.Namespace, c.ID, after, false, digestsPerRead)
		if err != nil || len(tasks) == 0 {
			return err
		}
		for _, t := range tasks {
			var its []wire.Finding
			for _, id := range foundOf(t).Findings {
				if f, found := lines[id]; found {
					its = append(its, f)
				}
			}
			if len(its) == 0 {
				continue
			}
			if err := c.eraseTasks([]*task.Record{t}, func(m *wire.InboxMessage) { c.leaveOut(m, its) }); err != nil {
				return err
			}
		}
		after = tasks[len(tasks)-1].DuePosition()
	}
	return nil
}

// leaveOut puts the keys of findings in the place of their entries. If one is not found whole, nothing of the message can stay.
func (s *scan) leaveOut(m *wire.InboxMessage, findings []wire.Finding) {
	for _, f := range findings {
		body := m.Body + "\n"
		if s.line != nil {
			for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
				body = strings.ReplaceAll(body, s.entry(f, language)+"\n", "- "+f.Key+"\n")
			}
		}
		if body == m.Body+"\n" || strings.Contains(body, "- "+f.Key+"\n  ") {
			eraseMessage(m, s.Name)
			return
		}
		m.Body, m.Erased = strings.TrimSuffix(body, "\n"), true
	}
}

func seqsOf(tasks []*task.Record) []int64 {
	seqs := make([]int64, len(tasks))
	for i, t := range tasks {
		seqs[i] = t.Seq
	}
	return seqs
}
