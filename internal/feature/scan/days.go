package scan

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/store"
)

// keptDays is how many business dates an item is remembered as acted on for.
const keptDays = 62

// lastDay returns the latest business date that the item was acted on for, or "".
func (m *itemMemory) lastDay() string {
	if len(m.Days) == 0 {
		return ""
	}
	return m.Days[len(m.Days)-1]
}

// withDays returns the last of all these dates, in order.
func withDays(days []string, more ...string) []string {
	return keepLast(sortedSet(slices.Concat(days, more)), keptDays)
}

// fillInDays works out the business dates of actions that are remembered without them.
// It takes them from the items' findings and marks, or else from the time of the action.
func (s *session) fillInDays(tx *store.Tx, verdicts []*verdict) error {
	if s.per == perItem || s.Action.Reminder != nil {
		return nil
	}
	var lacking []*verdict
	var keys []string
	for _, v := range verdicts {
		if v.was.ActedAt != 0 && v.was.Reminder == "" && len(v.was.Days) == 0 {
			lacking = append(lacking, v)
			keys = append(keys, v.Key)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	dates, err := s.datesOfLastActions(tx, keys)
	if err != nil {
		return err
	}
	for _, v := range lacking {
		var days []string
		if date, found := dates[v.Key]; found {
			days = append(days, date)
		}
		if len(v.was.Marks) > 0 && s.version(v.was.Version).per == perDay {
			days = slices.DeleteFunc(append(days, v.was.Marks...), isNotADate)
		}
		if len(days) == 0 {
			days = []string{s.localTime(v.was.ActedAt).Format(time.DateOnly)}
		}
		v.was.Days = withDays(days)
		v.next.Days = v.was.Days
	}
	return nil
}

func isNotADate(text string) bool {
	_, isDate := expr.ParseDate(text, nil)
	return !isDate
}

// datesOfLastActions returns the business date of the run that last acted on each item, if that run has not been pruned.
func (s *session) datesOfLastActions(tx *store.Tx, keys []string) (map[string]string, error) {
	isLastAction := store.InFound(`SELECT max(seq) FROM findings WHERE key = value AND scan + 0 = $1 AND decision || '' = 'created'`, "$2")
	query := `
		SELECT key, (SELECT r.report FROM scan_runs r WHERE r.scan = f.scan AND r.run = f.run ORDER BY r.shard LIMIT 1)
		FROM findings f
		WHERE seq ` + isLastAction + ` AND EXISTS (SELECT 1 FROM scan_runs r WHERE r.scan = f.scan AND r.run = f.run)`
	dates := map[string]string{}
	err := tx.Query(query, store.Args{s.memoryID(), keys}, func(row store.Row) error {
		var key, encoded string
		if err := row.Scan(&key, &encoded); err != nil {
			return err
		}
		var r report
		if err := json.Unmarshal([]byte(encoded), &r); err != nil {
			return err
		}
		dates[key] = r.Request.BusinessDate
		return nil
	})
	return dates, err
}
