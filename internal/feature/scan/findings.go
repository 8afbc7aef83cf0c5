package scan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

// Some queries on findings have conditions such as "scan + 0 = $2" or "found_at >= 0". They steer the planner to the right index.

// pageBytes ends a page early, so that a thousand large findings are never in memory at once.
const pageBytes = 8 << 20

// English only: it is SQL.
var findingsTable = store.NewTable("findings",
	`scan int8, run int8, found_at int8, key text, decision text, finding text`, `{returning seq, key}`)

// finding is a wire.Finding as it is stored, with texts in place of words. Release 1.0.0 reads and writes the same keys.
type finding struct {
	ID       int64         `json:"id"`
	Run      int64         `json:"run"`
	Key      string        `json:"key"`
	FoundAt  wire.Time     `json:"found_at"`
	Decision wire.Decision `json:"decision"`
	Reason   i18n.Text     `json:"reason,omitzero"`
	Error    i18n.Text     `json:"error,omitzero"`
	Version  int64         `json:"version"`

	Level       string         `json:"level,omitempty"`
	Change      string         `json:"change,omitempty"`
	ItemVersion string         `json:"item_version,omitempty"`
	Link        string         `json:"link,omitempty"`
	Values      jsontext.Value `json:"values,omitempty"`
	Diff        string         `json:"diff,omitempty"`
	Erased      bool           `json:"erased,omitzero"`

	Judgement      jsontext.Value `json:"judgement,omitempty"`
	JudgementError i18n.Text      `json:"judgement_error,omitzero"`

	Task     string           `json:"task,omitempty"`
	Reminder string           `json:"reminder,omitempty"`
	To       []string         `json:"to,omitempty"`
	People   []wire.Recipient `json:"people,omitempty"`
	Line     string           `json:"line,omitempty"`
	Action   jsontext.Value   `json:"action,omitempty"`
}

// show returns the finding as the API gives it to a reader of a language.
func (f finding) show(language i18n.Language) wire.Finding {
	return wire.Finding{
		ID:             f.ID,
		Run:            f.Run,
		Key:            f.Key,
		FoundAt:        f.FoundAt,
		Decision:       f.Decision,
		Reason:         language.Words(f.Reason),
		ReasonCode:     string(f.Reason.Code()),
		Error:          plain.Storable(language.Words(f.Error)),
		ErrorCode:      string(f.Error.Code()),
		Version:        f.Version,
		Level:          f.Level,
		Change:         f.Change,
		ItemVersion:    f.ItemVersion,
		Link:           f.Link,
		Values:         []byte(f.Values),
		Diff:           f.Diff,
		Erased:         f.Erased,
		Judgement:      []byte(f.Judgement),
		JudgementError: language.Words(f.JudgementError),
		Task:           f.Task,
		Reminder:       f.Reminder,
		To:             f.To,
		People:         f.People,
		Line:           f.Line,
		Action:         []byte(f.Action),
	}
}

// erased returns the finding without the content of its item.
func (f finding) erased() finding {
	return finding{
		ID: f.ID, Run: f.Run, FoundAt: f.FoundAt, Key: f.Key, Decision: f.Decision, Version: f.Version, Change: f.Change,
		Task: f.Task, Reminder: f.Reminder, To: f.To, Erased: true,
	}
}

// forgetAction removes what was rendered for an action that is not taken.
func (f *finding) forgetAction() {
	f.Task = ""
	f.Reminder = ""
	f.To = nil
	f.Line = ""
	f.Action = nil
}

// encode repairs a source's text that is not UTF-8, since refusing it would stop the run.
func (f finding) encode() (string, error) {
	encoded, err := json.Marshal(&f, jsontext.AllowInvalidUTF8(true))
	if err != nil { // The repair has made two names equal.
		f.Values = nil
		f.Action = nil
		encoded, err = json.Marshal(&f, jsontext.AllowInvalidUTF8(true))
	}
	return plain.Storable(string(encoded)), err
}

// saveFindings returns the findings' ids by their keys.
func (c *commit) saveFindings(findings []*finding) (map[string]int64, error) {
	tx := c.journal.Tx()
	var rows store.Args
	for _, f := range findings {
		f.Version = c.Version
		encoded, err := f.encode()
		if err != nil {
			return nil, err
		}
		rows = append(rows, c.ID, c.env.run, tx.Now(), f.Key, string(f.Decision), encoded)
	}
	ids := make(map[string]int64, len(findings))
	err := tx.InsertReturning(findingsTable, rows, func(row store.Row) error {
		var id int64
		var key string
		if err := row.Scan(&id, &key); err != nil {
			return err
		}
		ids[key] = id
		return nil
	})
	return ids, err
}

// loadFindings returns the findings that meet a condition. That may end in ORDER BY and LIMIT.
func loadFindings(tx *store.Tx, where string, args ...any) ([]finding, error) {
	findings, _, err := loadFindingsUpTo(tx, math.MaxInt, where, args...)
	return findings, err
}

// loadFindingsUpTo is loadFindings that stops once it has read maxBytes. It reports whether it left any out.
func loadFindingsUpTo(tx *store.Tx, maxBytes int, where string, args ...any) (findings []finding, cut bool, err error) {
	query := `SELECT seq, run, found_at, finding, failed_task, task_error FROM findings WHERE ` + where
	size := 0
	err = tx.Query(query, args, func(row store.Row) error {
		if size >= maxBytes {
			cut = true
			return store.ErrStop
		}
		var id, run, foundAt int64
		var encoded, failedTask string
		var taskError i18n.Text
		if err := row.Scan(&id, &run, &foundAt, &encoded, &failedTask, &taskError); err != nil {
			return err
		}
		var f finding
		if err := json.Unmarshal([]byte(encoded), &f); err != nil {
			return err
		}
		f.ID = id
		f.Run = run
		f.FoundAt = wire.UnixMilli(foundAt)
		if failedTask != "" {
			f.Decision = wire.DecisionFailed
			f.Reason = i18n.Text{}
			f.Task = failedTask
			f.Error = taskError
		}
		findings = append(findings, f)
		size += len(encoded)
		return nil
	})
	return findings, cut, err
}

// findingCursor is a place in a list of findings.
type findingCursor struct {
	Run int64 `json:"r"`
	Seq int64 `json:"s"`
}

// findingsPage returns the condition for a page of findings. Each of its forms suits an index, and takes the same arguments:
// $1 the scan, $2 and $3 the cursor, $4 the lowest run, $5 the decision, $6 the key, and $7 the limit.
func findingsPage(query wire.FindingQuery) string {
	const page = ` AND (run, seq) < ($2, $3) AND run >= $4 ORDER BY run DESC, seq DESC LIMIT $7`
	switch {
	case query.Key != "":
		return `key = $6 AND scan + 0 = $1 AND ($5 = '' OR decision = $5)` + page
	case query.Decision != "":
		return `scan = $1 AND decision = $5 AND $6 = ''` + page
	}
	return `scan = $1 AND found_at >= 0 AND $5 = '' AND $6 = ''` + page
}

// Findings returns what a scan has found, newest first.
func (s *Service) Findings(
	ctx context.Context, namespace, name string, query wire.FindingQuery, page wire.Page,
) (list wire.List[wire.Finding], err error) {
	var r field.Reader
	r.Check("decision", field.OneOf(query.Decision, wire.Decisions()...))
	before := findingCursor{Run: cmp.Or(query.Run, math.MaxInt64), Seq: math.MaxInt64}
	size, err := store.ReadPage(page, &before)
	r.Add(err)
	if err := r.Err(); err != nil {
		return list, err
	}
	sc, err := s.find(ctx, namespace, name)
	if err != nil {
		return list, err
	}
	var findings []finding
	var cut bool
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		findings, cut, err = loadFindingsUpTo(tx, pageBytes, findingsPage(query),
			sc.ID, before.Run, before.Seq, query.Run, string(query.Decision), query.Key, size+1)
		return err
	})
	if err != nil {
		return list, err
	}
	var shown []wire.Finding
	for _, f := range findings {
		// A digest for a group chat has one recipient, without a name.
		f.To = slices.DeleteFunc(f.To, func(name string) bool { return name == "" })
		shown = append(shown, f.show(i18n.Reader(ctx)))
	}
	cursorAt := func(i int) findingCursor { return findingCursor{Run: shown[i].Run, Seq: shown[i].ID} }
	list = store.NewList(shown, size, cursorAt)
	if cut && list.Next == "" {
		list.Next = store.Cursor(cursorAt(len(shown) - 1))
	}
	return list, nil
}
