package scan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// maxLines is the most findings that one message has.
	maxLines = 200
	// linesPerCommit is the most lines that one commit makes digests of. What one person has beyond that goes into a supplement.
	linesPerCommit = 10 * maxLines
)

var linesTable = store.NewTable("digest_lines", `memory int8, recipient text, finding int8`, "")

// queuedLine is a finding that waits for the end of its run, to go into one person's digest.
type queuedLine struct {
	recipient string
	finding   int64
}

// newLineRecipients lists those who are to get a line for the item.
func (v *verdict) newLineRecipients() []string {
	if !v.acting() {
		return nil
	}
	var recipients []string
	for _, id := range v.finding.To {
		if !slices.Contains(v.amendment.addressed, id) {
			recipients = append(recipients, id)
		}
	}
	return recipients
}

// queueLines keeps a line for each recipient of each item, until the run ends.
func (c *commit) queueLines(verdicts []*verdict, findingIDs map[string]int64) {
	var rows store.Args
	for _, v := range verdicts {
		for _, id := range v.newLineRecipients() {
			rows = append(rows, c.memoryID(), id, findingIDs[v.Key])
		}
	}
	c.journal.Tx().Insert(linesTable, rows)
}

// loadQueuedLines returns the first lines, in order of recipient.
func loadQueuedLines(tx *store.Tx, memoryID int64, limit int) ([]queuedLine, error) {
	const query = `SELECT recipient, finding FROM digest_lines WHERE memory = $1 ORDER BY recipient, finding LIMIT $2`
	var lines []queuedLine
	err := tx.Query(query, store.Args{memoryID, limit}, func(row store.Row) error {
		var line queuedLine
		if err := row.Scan(&line.recipient, &line.finding); err != nil {
			return err
		}
		lines = append(lines, line)
		return nil
	})
	return lines, err
}

// makeDigests turns some of the queued lines into tasks, if this is the last shard of its run to end. It reports whether more are queued.
// A digest's lines are fixed here. What is found later goes into a supplement.
func (r *run) makeDigests(j *task.Journal) (more bool, err error) {
	tx := j.Tx()
	s, err := r.scan.versionForDigests(tx)
	if err != nil || s == nil {
		return false, err
	}
	lockScan(tx, s.ID)
	others, err := loadReports(tx, `scan = $1 AND run = $2 AND shard <> $3`, s.ID, r.report.run, int64(r.report.shard))
	if err != nil {
		return false, err
	}
	isUnfinished := func(other report) bool { return other.FinishedAt == 0 }
	if len(others) < r.report.Shards-1 || slices.ContainsFunc(others, isUnfinished) {
		return false, nil
	}
	lines, err := loadQueuedLines(tx, s.memoryID(), linesPerCommit)
	if err != nil || len(lines) == 0 {
		return false, err
	}
	digests := groupByRecipient(lines, ActionData{
		Run:     r.report.run,
		Now:     r.report.StartedAt,
		Date:    r.report.Request.BusinessDate,
		Shards:  r.report.Shards,
		Partial: r.report.isPartial() || slices.ContainsFunc(others, report.isPartial),
	})
	more = len(lines) == linesPerCommit
	if more && len(digests) > 1 {
		digests = digests[:len(digests)-1] // The last recipient may have more lines, so they wait for the next commit.
	}
	return more, s.sendDigests(j, digests)
}

// groupByRecipient makes a copy of common for each recipient, with their lines. The lines must be in order of recipient.
func groupByRecipient(lines []queuedLine, common ActionData) []*ActionData {
	var digests []*ActionData
	var current *ActionData
	for _, line := range lines {
		if current == nil || current.To != line.recipient {
			current = new(common)
			current.To = line.recipient
			digests = append(digests, current)
		}
		current.Findings = append(current.Findings, line.finding)
	}
	return digests
}

// sendDigests makes the tasks of some digests, no two of which are for the same recipient. The tasks' ids end in idSuffix.
func (s *scan) sendDigests(j *task.Journal, digests []*ActionData, idSuffix ...string) error {
	tx := j.Tx()
	if err := s.markSupplements(tx, digests); err != nil {
		return err
	}
	via, err := j.TargetNamed(s.Namespace, s.Action.Digest.Via)
	if err != nil {
		return err
	}
	messages, err := s.splitDigests(tx, via, digests)
	if err != nil {
		return err
	}
	tasks := make([]*task.Owned, len(messages))
	for i, message := range messages {
		if message.part != nil && message.part.Number > 1 {
			message.found.After = tasks[i-1].ID
		}
		tasks[i], err = s.digestTask(tx, message, idSuffix)
		if err != nil {
			return err
		}
	}
	return s.makeTasks(j, s.Action.Digest.Via, 0, tasks)
}

// markSupplements marks the digests whose recipients have had one for the same business date.
// A recipient's row lists their last dates with spaces between, since dates are not always run in order.
func (s *scan) markSupplements(tx *store.Tx, digests []*ActionData) error {
	recipients := make([]string, len(digests))
	for i, found := range digests {
		recipients[i] = found.To
	}
	dates := map[string][]string{}
	const query = `SELECT recipient, business_date FROM digest_days WHERE memory = $1 AND recipient {in $2}`
	err := tx.Query(query, store.Args{s.memoryID(), recipients}, func(row store.Row) error {
		var recipient, list string
		if err := row.Scan(&recipient, &list); err != nil {
			return err
		}
		dates[recipient] = strings.Fields(list)
		return nil
	})
	if err != nil {
		return err
	}
	for _, found := range digests {
		found.Supplement = slices.Contains(dates[found.To], found.Date)
		list := strings.Join(withDays(dates[found.To], found.Date), " ")
		tx.Exec(`
			INSERT INTO digest_days (memory, recipient, business_date) VALUES ($1, $2, $3)
			{on conflict (memory, recipient) update} business_date = $3`, s.memoryID(), found.To, list)
	}
	return nil
}

// versionForDigests returns the version of the scan that sends its queued lines, or nil if there is nothing to send.
// If an edit has replaced the digest by another action, the lines that are left go out by the last version that had a digest.
func (s *scan) versionForDigests(tx *store.Tx) (*scan, error) {
	if s.Action.Digest != nil {
		return s, nil
	}
	hasLines, err := tx.Get(`SELECT finding FROM digest_lines WHERE memory = $1 LIMIT 1`, store.Args{s.memoryID()}, new(int64))
	if err != nil || !hasLines {
		return nil, err
	}
	for version := s.Version - 1; version > 0; version-- {
		d, err := catalog.Version(tx, s.ID, version)
		if err != nil {
			return nil, err
		}
		earlier := compile(d)
		if earlier.Action.Digest != nil && earlier.Preview == s.Preview {
			return earlier, nil
		}
	}
	return nil, nil
}

// digestTask takes a message's lines off the queue, and returns its task. Outside a preview the task has no content.
// That is read from the findings as it is sent, so it can still be held back or erased.
func (s *scan) digestTask(tx *store.Tx, m digestMessage, idSuffix []string) (*task.Owned, error) {
	found := m.found
	tx.Exec(`DELETE FROM digest_lines WHERE memory = $1 AND recipient = $2 AND finding <= $3 AND finding + 0 {in $4}`,
		s.memoryID(), found.To, slices.Max(found.Findings), found.Findings)
	message := wire.Message{To: found.To, Title: s.Name}
	if s.Preview {
		findings, to, err := s.loadDigest(tx, found)
		if err != nil {
			return nil, err
		}
		// The title is left as it is written, since no expression is evaluated in a transaction.
		message = s.wordDigest(found, m.part, findings, to, cmp.Or(s.Action.Digest.Title, s.Name))
	}
	payload, err := wire.Marshal(message)
	if err != nil {
		return nil, err
	}
	idParts := append([]string{s.Name, found.To, strconv.FormatInt(found.Findings[0], 10)}, idSuffix...)
	return &task.Owned{
		ID:       derivedID(task.DerivedPrefix+"digest:", idParts...),
		Owner:    s.Definition,
		Follows:  true,
		Retimes:  true,
		Priority: s.Action.Priority,
		By:       s.actorName(),
		Payload:  payload,
		Terms:    task.Terms{Data: dataFor(found), Batch: task.Batch{Part: m.part}},
	}, nil
}

// loadDigest returns a digest's findings, and whom it is for.
func (s *scan) loadDigest(tx *store.Tx, found *ActionData) ([]finding, addressee, error) {
	findings, err := loadFindings(tx, `seq {in $1} ORDER BY seq`, found.Findings)
	if err != nil {
		return nil, addressee{}, err
	}
	to, err := s.addresseeOf(tx, found.To, findings)
	return findings, to, err
}
