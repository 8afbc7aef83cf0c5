package scan

import (
	"context"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxBodyBytes bounds a message on a channel with no limit of its own. It leaves room for escapes in a preview's payload.
	maxBodyBytes = 96 << 10
	// titleMargin is the room left for a title to grow as its template is filled in, and for words in another language.
	titleMargin = 96
)

// A part of a digest waits for the part before it to be sent.
const (
	longestWaitForPart = 30 * time.Second
	partPollInterval   = 50 * time.Millisecond
)

// digestMessage is one message of a digest. part is nil if the digest has no other.
type digestMessage struct {
	found *ActionData
	part  *task.Part
}

// splitDigests gives each digest as many messages as its channel needs, with whole lines in each.
// Each message is a task, so one that fails is retried by itself.
func (s *scan) splitDigests(tx *store.Tx, via *target.Target, digests []*ActionData) ([]digestMessage, error) {
	entries, err := s.entriesToMeasure(tx, digests)
	if err != nil {
		return nil, err
	}
	var all []digestMessage
	for _, whole := range digests {
		var messages []digestMessage
		for rest := whole.Findings; len(rest) > 0; {
			count := s.linesThatFit(via, whole, rest, entries)
			found := *whole
			found.Findings = rest[:count]
			messages = append(messages, digestMessage{found: &found})
			rest = rest[count:]
		}
		if len(messages) > 1 {
			for i := range messages {
				messages[i].part = &task.Part{Number: i + 1, Of: len(messages), Rows: len(whole.Findings)}
			}
		}
		all = append(all, messages...)
	}
	return all, nil
}

// entriesToMeasure words the findings of the digests that have several, and returns the words by the findings' ids.
func (s *scan) entriesToMeasure(tx *store.Tx, digests []*ActionData) (map[int64]string, error) {
	var ids []int64
	for _, found := range digests {
		if len(found.Findings) > 1 {
			ids = append(ids, found.Findings...)
		}
	}
	slices.Sort(ids)
	entries := map[int64]string{}
	for chunk := range slices.Chunk(slices.Compact(ids), maxLines) {
		findings, err := loadFindings(tx, `seq {in $1}`, chunk)
		if err != nil {
			return nil, err
		}
		for _, f := range findings {
			entries[f.ID] = s.wordEntry(f, i18n.English)
		}
	}
	return entries, nil
}

// linesThatFit returns how many of the first findings fit in one message.
// That is at least 1, since the dispatcher splits a line that is longer than a message.
func (s *scan) linesThatFit(via *target.Target, whole *ActionData, findingIDs []int64, entries map[int64]string) int {
	var lines []string
	size := 0
	for _, id := range findingIDs {
		size += len(entries[id])
		if len(lines) == maxLines || (size > maxBodyBytes && len(lines) > 0) {
			break
		}
		lines = append(lines, entries[id])
	}
	longestTitle := s.Action.Digest.Title + s.Name + whole.To + strings.Repeat(".", titleMargin)
	longestPart := &task.Part{Number: 99, Of: 99}
	fits := func(count int) bool {
		return via.Fits(fillMessage(wire.Message{Title: longestTitle}, whole, longestPart, lines[:count], i18n.English))
	}
	if len(lines) == 1 || fits(len(lines)) {
		return len(lines)
	}
	most := sort.Search(len(lines), func(count int) bool { return !fits(count + 1) })
	return max(1, most)
}

// awaitEarlierPart keeps a digest's parts in order. A part that has failed, or is slow, does not keep the others from going.
func (d *draft) awaitEarlierPart(ctx context.Context) {
	earlierID := foundOf(d.task).After
	if earlierID == "" {
		return
	}
	ctx, stop := context.WithTimeout(ctx, longestWaitForPart)
	defer stop()
	for {
		var tasks []*task.Record
		err := d.service.DB.Read(ctx, func(tx *store.Tx) (err error) {
			tasks, err = task.LoadByIDs(tx, d.task.Namespace, []string{earlierID})
			return err
		})
		if err != nil || len(tasks) == 0 || tasks[0].State() != wire.Running {
			return
		}
		select {
		case <-time.After(partPollInterval):
		case <-ctx.Done():
			return
		}
	}
}
