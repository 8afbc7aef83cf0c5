package migrations

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// wordsColumn is where release 1.0.0 stored English.
type wordsColumn struct {
	// key and part are the numbers that order the table's rows. only picks the rows that are worth reading.
	table, column, key, part, only string
	recode                         func(stored string) (string, error)
}

// migrateCodes replaces Duly's own English with codes and arguments. Any other words stay, and are shown as they are.
func migrateCodes(ctx context.Context, tx *sql.Tx) error {
	reasons := inColumn(codeReason)
	for _, c := range []wordsColumn{
		{"endings", "reason", "task", "task", `reason <> '' AND reason NOT LIKE 'HTTP ___'`, reasons},
		{"attempts", "detail", "task", "number", `detail <> '' AND detail NOT LIKE 'HTTP ___'`, reasons},
		{"task_changes", "detail", "task", "version", `detail <> ''`, inColumn(codeChange)},
		{"runs", "reason", "schedule", "planned_at", `reason <> '' AND reason NOT LIKE 'HTTP ___'`, reasons},
		{"audit", "detail", "id", "id", `detail <> '' AND kind <> 'Parameter'`, inColumn(codeAuditDetail)},
		{"audit", "detail", "id", "id", `detail <> '' AND kind = 'Parameter'`, inColumn(codeParameterChanges)},
		{"findings", "finding", "seq", "seq", `TRUE`, inMembers("reason", "error", "judgement_error")},
		{"scan_runs", "report", "scan", "run", `report LIKE '%"stopped_because"%'`, inMembers("stopped_because")},
	} {
		if err := c.migrate(ctx, tx); err != nil {
			return fmt.Errorf("give codes to %s.%s: %w", c.table, c.column, err)
		}
	}
	return nil
}

func inColumn(code func(words string) any) func(string) (string, error) {
	return func(words string) (string, error) {
		text, isCoded := code(words).(coded)
		if !isCoded {
			return words, nil
		}
		stored, err := json.Marshal(text, jsontext.AllowInvalidUTF8(true))
		return string(stored), err
	}
}

// inMembers recodes some strings at the top of a JSON object, and keeps every other byte.
func inMembers(names ...string) func(string) (string, error) {
	return func(document string) (string, error) {
		decoder := jsontext.NewDecoder(strings.NewReader(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		if _, err := decoder.ReadToken(); err != nil {
			return "", err
		}
		var out bytes.Buffer
		copied := 0
		for decoder.PeekKind() == '"' {
			name, err := decoder.ReadToken()
			if err != nil {
				return "", err
			}
			isWanted := slices.Contains(names, name.String())
			member, err := decoder.ReadValue()
			if err != nil {
				return "", err
			}
			if !isWanted || member.Kind() != '"' {
				continue
			}
			recoded, err := recodeString(member)
			if err != nil {
				return "", err
			}
			end := int(decoder.InputOffset())
			out.WriteString(document[copied : end-len(member)])
			out.Write(recoded)
			copied = end
		}
		return out.String() + document[copied:], nil
	}
}

func recodeString(quoted jsontext.Value) ([]byte, error) {
	var words string
	if err := json.Unmarshal(quoted, &words, jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	stored, err := inColumn(codeReason)(words)
	if err != nil || stored == words {
		return quoted, err
	}
	return json.Marshal(stored)
}

func (c wordsColumn) migrate(ctx context.Context, tx *sql.Tx) error {
	// A run's shards share its two numbers, so a page is chosen by those, and then read whole.
	query := fmt.Sprintf(`
		SELECT c.%[1]s, c.%[2]s, '', c.%[3]s
		FROM (SELECT DISTINCT %[1]s AS k, %[2]s AS p FROM %[4]s WHERE (%[1]s, %[2]s) > ($1, $2) AND %[5]s ORDER BY 1, 2 LIMIT $3) page
		JOIN %[4]s c ON c.%[1]s = page.k AND c.%[2]s = page.p
		ORDER BY 1, 2`, c.key, c.part, c.column, c.table, c.only)
	var last storedText
	for {
		rows, err := storedTextsAfter(ctx, tx, query, last)
		if err != nil || len(rows) == 0 {
			return err
		}
		// Most rows repeat their neighbours' words, so one statement serves for many.
		byWords := map[string][]storedText{}
		for _, row := range rows {
			byWords[string(row.text)] = append(byWords[string(row.text)], row)
		}
		for words, alike := range byWords {
			if err := c.update(ctx, tx, words, alike); err != nil {
				return fmt.Errorf("the row with the number %d: %w", alike[0].key, err)
			}
		}
		last = rows[len(rows)-1]
	}
}

func (c wordsColumn) update(ctx context.Context, tx *sql.Tx, words string, rows []storedText) error {
	if strings.HasPrefix(words, `{"duly":`) {
		return nil // an earlier page's statement has reached these
	}
	stored, err := c.recode(words)
	if err != nil || stored == words {
		return err
	}
	keys := make([]string, len(rows))
	parts := make([]int64, len(rows))
	for i, row := range rows {
		keys[i] = strconv.FormatInt(row.key, 10)
		parts[i] = row.part
	}
	update := fmt.Sprintf(`UPDATE %[1]s SET %[2]s = $1 WHERE %[3]s IN (%[4]s) AND %[5]s BETWEEN $2 AND $3 AND %[2]s = $4`,
		c.table, c.column, c.key, strings.Join(keys, ", "), c.part)
	_, err = tx.ExecContext(ctx, update, stored, slices.Min(parts), slices.Max(parts), words)
	return err
}
