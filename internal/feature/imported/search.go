package imported

import (
	"context"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/scope"
	"github.com/duly-scheduler/duly/internal/store"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// searchPage bounds the payloads that are in memory at once.
	searchPage = 250
	// searchWindow is how many ids a page may look at.
	searchWindow = 20_000
	// derivedEnd sorts after every id that was derived from a row, and everyIDEnd after every id.
	derivedEnd = "row."
	everyIDEnd = "\U0010FFFF"
)

// searchCursor is where a search has got to. An import's rows come in the order of their numbers, and others in that of their ids.
type searchCursor struct {
	ID     string `json:"i"`
	Number int64  `json:"n"`
}

// Search returns one page of the rows that a search picks.
func (s *Service) Search(
	ctx context.Context, namespace string, within *scope.Scope, search wire.RowSearch,
) (wire.List[wire.ImportedRow], error) {
	var list wire.List[wire.ImportedRow]
	from, err := s.recordsOf(search.Kind)
	if err != nil {
		return list, err
	}
	var after searchCursor
	if _, err := store.ReadPage(wire.Page{Cursor: search.Cursor}, &after); err != nil {
		return list, err
	}
	if err := checkSearch(search); err != nil {
		return list, err
	}
	in := realm{namespace: namespace, kind: search.Kind, scope: within}
	err = s.DB.Read(ctx, func(tx *store.Tx) error {
		query, err := newIDQuery(tx, in, search, after)
		if err != nil {
			return err
		}
		ids, last, err := query.run(tx)
		if err != nil {
			return err
		}
		byID, err := lookUp(tx, nil, from, in, ids)
		if err != nil {
			return err
		}
		list = wire.List[wire.ImportedRow]{Items: showFound(search, ids, byID)}
		if last != (searchCursor{}) {
			list.Next = store.Cursor(last)
		}
		return nil
	})
	return list, err
}

func showFound(search wire.RowSearch, ids []string, byID map[string]known) []wire.ImportedRow {
	rows := []wire.ImportedRow{}
	for _, id := range ids {
		stored := byID[id]
		unremembered := stored.memory == nil
		if stored.foreign || unremembered != search.Unremembered {
			continue
		}
		row := stored.shown(id)
		if search.Key != "" && stored.record != nil && strings.HasPrefix(id, wire.DerivedRowPrefix) {
			row.Key = stored.record.member(search.Key)
		}
		rows = append(rows, row)
	}
	return rows
}

// member gives a member of a task's payload, or of a reminder's data, as text.
func (r *record) member(name string) string {
	var text []byte
	if r.task != nil {
		text = r.task.Request.Payload
	} else {
		text = r.reminder.Data
	}
	members, _ := membersOf(text)
	for _, m := range members {
		if m.key == name {
			return shownMember(string(m.value))
		}
	}
	return ""
}

func checkSearch(search wire.RowSearch) error {
	ways := 0
	for _, given := range []bool{search.Import != "", len(search.Like) > 0, search.Unremembered} {
		if given {
			ways++
		}
	}
	if ways != 1 {
		return problem.Field("import", "give exactly one of import, like and unremembered")
	}
	if len(search.CreatedAt) > 0 && !search.Unremembered {
		return problem.Field("created_at", "goes only with unremembered")
	}
	return checkCount("like", len(search.Like))
}

// withinScope keeps the rows t of each table to the definitions $6. No sheet has made a task that has an owner.
var withinScope = map[wire.ImportKind]string{
	wire.ImportOfTasks:     ` AND t.target {in $6} AND t.owner = 0`,
	wire.ImportOfReminders: ` AND t.policy {in $6}`,
}

// idQuery finds the ids of a search. Its statement gives an id and a number, and wanted picks among those.
type idQuery struct {
	statement string
	args      store.Args
	wanted    func(id string, number int64) bool
}

func newIDQuery(tx *store.Tx, in realm, search wire.RowSearch, after searchCursor) (idQuery, error) {
	switch {
	case search.Import != "":
		return rowsOfImport(tx, in, search.Import, after)
	case search.Unremembered:
		return unrememberedRecords(in, search.CreatedAt, after), nil
	}
	return rowsLike(tx, in, search.Like, after)
}

func rowsOfImport(tx *store.Tx, in realm, name string, after searchCursor) (idQuery, error) {
	sheet, err := findImport(tx, in, name)
	if err != nil {
		return idQuery{}, err
	}
	return idQuery{
		statement: `SELECT id, seq FROM imported_rows WHERE import_id = $1 AND seq > $2 ORDER BY seq LIMIT $3`,
		args:      store.Args{sheet.number, after.Number, searchPage},
		wanted:    func(string, int64) bool { return true },
	}, nil
}

// unrememberedRecords finds the records without a memory that have a derived id, or were created at one of these instants.
func unrememberedRecords(in realm, instants []int64, after searchCursor) idQuery {
	from := max(after.ID, wire.DerivedRowPrefix)
	before := derivedEnd
	if len(instants) > 0 {
		from = after.ID
		before = everyIDEnd
	}
	// The kinds are named as their tables. The number is when a record was created, or -1 if it has a memory.
	statement := `
		SELECT t.id, coalesce(
			(SELECT CAST(-1 AS BIGINT) FROM imported_rows r WHERE r.namespace = $1 AND r.kind = $2 AND r.id = t.id), t.created_at)
		FROM ` + string(in.kind) + ` t WHERE t.namespace = $1 AND t.id > $3 AND t.id < $4`
	args := store.Args{in.namespace, string(in.kind), from, before, searchWindow}
	// The cursor shows the last id that was looked at, so the statement itself must keep to the scope.
	if in.scope != nil {
		statement += withinScope[in.kind]
		args = append(args, in.scope.IDs(in.kind.GoesTo()))
	}
	sorted := slices.Sorted(slices.Values(instants))
	wanted := func(id string, createdAt int64) bool {
		_, among := slices.BinarySearch(sorted, createdAt)
		return createdAt >= 0 && (among || strings.HasPrefix(id, wire.DerivedRowPrefix))
	}
	return idQuery{statement: statement + ` ORDER BY t.id LIMIT $5`, args: args, wanted: wanted}
}

// rowsLike finds the remembered rows with derived ids whose Likeness.What is one of these.
func rowsLike(tx *store.Tx, in realm, like []int64, after searchCursor) (idQuery, error) {
	statement := `SELECT id, what FROM imported_rows WHERE namespace = $1 AND kind = $2 AND id > $3 AND id < $4`
	args := store.Args{in.namespace, string(in.kind), max(after.ID, wire.DerivedRowPrefix), derivedEnd, searchWindow}
	if in.scope != nil {
		numbers, err := importsIn(tx, in)
		if err != nil {
			return idQuery{}, err
		}
		statement += ` AND import_id {in $6}`
		args = append(args, numbers)
	}
	sorted := slices.Sorted(slices.Values(like))
	wanted := func(_ string, what int64) bool {
		_, among := slices.BinarySearch(sorted, what)
		return among
	}
	return idQuery{statement: statement + ` ORDER BY id LIMIT $5`, args: args, wanted: wanted}, nil
}

// run gives a page of ids. If more may follow, it also gives the last that it looked at.
func (q idQuery) run(tx *store.Tx) (ids []string, last searchCursor, err error) {
	seen := 0
	err = tx.Query(q.statement, q.args, func(row store.Row) error {
		if err := row.Scan(&last.ID, &last.Number); err != nil {
			return err
		}
		seen++
		if q.wanted(last.ID, last.Number) {
			ids = append(ids, last.ID)
		}
		if len(ids) == searchPage {
			return store.ErrStop
		}
		return nil
	})
	if err != nil {
		return nil, searchCursor{}, err
	}
	reachedEnd := len(ids) < searchPage && seen < searchWindow
	if reachedEnd {
		return ids, searchCursor{}, nil
	}
	return ids, last, nil
}
