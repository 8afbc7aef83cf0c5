package reminder

import (
	"context"
	"fmt"
	"slices"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/core/task"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// pageBytes ends a page early, so that a thousand large reminders are never in memory at once.
	pageBytes = 8 << 20
	// listChunk is how many reminders are loaded before a page's size is checked again.
	listChunk = 25
)

// inDueOrder picks up to $6 reminders with the policy $1 and the state $2. They come after the position ($3, $4), and are due before $5.
const inDueOrder = `policy = $1 AND state = $2 AND (due_at, seq) > ($3, $4) AND due_at < $5 ORDER BY due_at, seq LIMIT $6`

// List returns reminders without their steps, in order of due time.
func (s *Service) List(
	ctx context.Context, namespace string, within *scope.Scope, query wire.ReminderQuery, page wire.Page,
) (wire.List[wire.Reminder], error) {
	var list wire.List[wire.Reminder]
	l, err := newListing(namespace, within, query, page)
	if err != nil {
		return list, err
	}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		policies, err := s.policies.Current(tx)
		if err != nil {
			return err
		}
		found, err := l.find(tx, policies)
		if err != nil {
			return err
		}
		list.Items, err = loadPage(tx, policies, found[:min(l.size, len(found))])
		if err != nil {
			return err
		}
		if shown := len(list.Items); shown < len(found) {
			list.Next = store.Cursor(found[shown-1])
		}
		return nil
	})
	return list, err
}

// listing is a checked request for one page of reminders.
type listing struct {
	namespace string
	within    *scope.Scope
	query     wire.ReminderQuery
	states    []wire.ReminderState
	after     task.Position
	dueBefore int64
	size      int
}

func newListing(namespace string, within *scope.Scope, query wire.ReminderQuery, page wire.Page) (*listing, error) {
	l := &listing{namespace: namespace, within: within, query: query}
	var r field.Reader
	r.Add(within.Check(wire.KindPolicy, query.Policy))
	l.states = []wire.ReminderState{wire.ReminderOpen, wire.ReminderDone, wire.ReminderCancelled}
	r.Check("state", field.OneOf(query.State, l.states...))
	if query.State != "" {
		l.states = []wire.ReminderState{query.State}
	}
	from, to, err := field.Window(query.From, query.To, query.Zone, nil)
	r.Add(err)
	l.after = task.Position{At: from}
	l.dueBefore = to
	l.size, err = store.ReadPage(page, &l.after)
	r.Add(err)
	return l, r.Err()
}

// find returns the positions of the page's reminders in order, followed by more if there is another page.
// The index is by policy and state, so it reads a page for each of those, and merges them.
func (l *listing) find(tx *store.Tx, policies *catalog.Snapshot[policy]) ([]task.Position, error) {
	byName := policies.In(l.namespace)
	if l.query.Policy != "" && byName[l.query.Policy] == nil {
		return nil, unknownPolicy(l.query.Policy)
	}
	filter := listFilter{contact: l.query.Contact}
	if l.query.Import != "" {
		number, err := task.ImportNumber(tx, l.namespace, l.within, wire.ImportOfReminders, l.query.Import)
		if err != nil {
			return nil, err
		}
		filter.importNumber = number
	}
	var found []task.Position
	for name, p := range byName {
		asked := l.query.Policy == "" || l.query.Policy == name
		if !asked || !l.within.Has(wire.KindPolicy, name) {
			continue
		}
		for _, state := range l.states {
			positionsOf(tx, &found, filter, p.ID, string(state), l.after.At, l.after.Seq, l.dueBefore, l.size+1)
		}
	}
	if err := tx.Flush(); err != nil {
		return nil, err
	}
	slices.SortFunc(found, task.Position.Compare)
	return found, nil
}

// loadPage loads the reminders at these positions. It stops early once it has pageBytes of them.
func loadPage(tx *store.Tx, policies *catalog.Snapshot[policy], positions []task.Position) ([]wire.Reminder, error) {
	items := []wire.Reminder{}
	bytes := 0
	for chunk := range slices.Chunk(positions, listChunk) {
		rows, err := loadReminders(tx, `seq {in $1} ORDER BY due_at, seq`, seqsAt(chunk))
		if err != nil {
			return nil, err
		}
		for _, r := range rows {
			items = append(items, r.reply(policies.ByID(r.policy).Name))
			bytes += len(r.contentText)
		}
		if bytes >= pageBytes {
			break
		}
	}
	return items, nil
}

func seqsAt(positions []task.Position) []int64 {
	seqs := make([]int64, len(positions))
	for i, position := range positions {
		seqs[i] = position.Seq
	}
	return seqs
}

// listFilter picks the reminders of one person, or of one import. The zero value picks all.
type listFilter struct {
	contact      string
	importNumber int64
}

// positionsOf appends to *found the positions of the reminders that both filter and inDueOrder pick, by the transaction's next flush.
// args are those of inDueOrder.
func positionsOf(tx *store.Tx, found *[]task.Position, filter listFilter, args ...any) {
	query := `SELECT due_at, seq FROM reminders o WHERE `
	if filter.contact != "" {
		args = append(args, filter.contact)
		query = `SELECT due_at, seq FROM reminder_people o WHERE contact = $7 AND `
	}
	if filter.importNumber != 0 {
		args = append(args, filter.importNumber)
		importOf := task.ImportOf(wire.ImportOfReminders, "r")
		query += fmt.Sprintf(`(SELECT %s FROM reminders r WHERE r.seq = o.seq) = $%d AND `, importOf, len(args))
	}
	tx.QueryLater(query+inDueOrder, args, func(row store.Row) error {
		var position task.Position
		if err := row.Scan(&position.At, &position.Seq); err != nil {
			return err
		}
		*found = append(*found, position)
		return nil
	})
}
