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

// erase removes what is kept of items that may no longer be read.
// That is in findings, judgements, previews, reminders, tasks' records and inboxes.
func (c *commit) erase(unreadable []*verdict) error {
	tx := c.journal.Tx()
	lines := map[int64]finding{}
	for _, v := range unreadable {
		findings, err := loadFindings(tx, `key = $1 AND scan + 0 = $2`, v.Key, c.ID)
		if err != nil {
			return err
		}
		taskIDs := []string{v.was.Task}
		for _, f := range findings {
			encoded, err := f.erased().encode()
			if err != nil {
				return err
			}
			tx.Exec(`UPDATE findings SET finding = $2, task_error = '' WHERE seq = $1`, f.ID, encoded)
			if f.Line != "" {
				lines[f.ID] = f
			} else {
				taskIDs = append(taskIDs, f.Task)
			}
		}
		if err := c.eraseActions(v.Key, taskIDs); err != nil {
			return err
		}
		previewMemoryID := -c.ID
		tx.Exec(`DELETE FROM judgements WHERE key = $1 AND scan = $2`, v.Key, c.ID)
		tx.Exec(`UPDATE scan_items SET snapshot = NULL WHERE key = $1 AND memory = $2`, v.Key, previewMemoryID)
	}
	return c.eraseLines(lines)
}

// eraseActions erases an item's reminders, and those of these tasks that are the scan's own.
func (c *commit) eraseActions(key string, taskIDs []string) error {
	tasks, err := task.LoadByIDs(c.journal.Tx(), c.Namespace, taskIDs)
	if err != nil {
		return err
	}
	tasks = slices.DeleteFunc(tasks, func(t *task.Record) bool { return t.Owner != c.ID })
	if err := c.withdrawTasks(seqsOf(tasks), itemUnreadable); err != nil {
		return err
	}
	steps, err := c.service.Reminders.Erase(c.journal, c.actor(), reminder.Item{Scan: c.ID, Key: key})
	if err != nil {
		return err
	}
	return c.eraseTasks(append(tasks, steps...), func(m *wire.InboxMessage) { eraseMessage(m, cmp.Or(m.Reminder, key)) })
}

// eraseTasks erases the records of tasks and of their follow-ups. It calls edit for each message that those have put in an inbox.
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
		c.journal.Withdraw(t, withdrawnBecause(itemUnreadable.text()))
	}
	if err := c.journal.Write(); err != nil {
		return err
	}
	tasks = slices.Concat(tasks, followUps)
	c.journal.Erase(tasks, payloadQuotesItem)
	ids := make([]string, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	return inbox.Reword(tx, c.Namespace, ids, edit)
}

// payloadQuotesItem is false for reminders' steps and for digests, which are worded as they are sent. A previewed digest keeps its words.
func payloadQuotesItem(t *task.Record) bool {
	if isDigest(t) {
		return t.End == wire.Previewed
	}
	return t.OwnerKind != wire.KindPolicy
}

// eraseMessage keeps the link of a reminder's step, because that page also shows the other reminders of the same message.
func eraseMessage(m *wire.InboxMessage, title string) {
	if m.Link == m.URL {
		m.Link = ""
	}
	m.Title = title
	m.Body = ""
	m.URL = ""
	m.Erased = true
}

// eraseLines takes these findings' lines out of the digests that had them. A digest that is still waiting will be worded without them.
func (c *commit) eraseLines(lines map[int64]finding) error {
	if len(lines) == 0 {
		return nil
	}
	// No digest is due before its lines were found.
	after := task.Position{At: math.MaxInt64}
	for _, f := range lines {
		after.At = min(after.At, f.FoundAt.UnixMilli())
	}
	for {
		tasks, err := task.OwnedSince(c.journal.Tx(), c.Namespace, c.ID, after, false, digestsPerRead)
		if err != nil || len(tasks) == 0 {
			return err
		}
		for _, t := range tasks {
			if err := c.eraseLinesOf(t, lines); err != nil {
				return err
			}
		}
		after = tasks[len(tasks)-1].DuePosition()
	}
}

func (c *commit) eraseLinesOf(digest *task.Record, lines map[int64]finding) error {
	var inDigest []finding
	for _, id := range foundOf(digest).Findings {
		if f, found := lines[id]; found {
			inDigest = append(inDigest, f)
		}
	}
	if len(inDigest) == 0 {
		return nil
	}
	return c.eraseTasks([]*task.Record{digest}, func(m *wire.InboxMessage) { c.eraseEntries(m, inDigest) })
}

// eraseEntries replaces each finding's entry in a message by its key. If an entry is not found whole, all of the message is erased.
func (s *scan) eraseEntries(m *wire.InboxMessage, findings []finding) {
	for _, f := range findings {
		before := m.Body + "\n"
		after := before
		keyLine := "- " + f.Key + "\n"
		if s.line != nil {
			for _, language := range []i18n.Language{i18n.English, i18n.Chinese} {
				after = strings.ReplaceAll(after, s.wordEntry(f, language)+"\n", keyLine)
			}
		}
		// An indented line after the key is a part of the entry that was not replaced.
		if after == before || strings.Contains(after, keyLine+"  ") {
			eraseMessage(m, s.Name)
			return
		}
		m.Body = strings.TrimSuffix(after, "\n")
		m.Erased = true
	}
}
