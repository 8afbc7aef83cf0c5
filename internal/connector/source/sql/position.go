package sql

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/userdb"
)

// position is what a cursor holds. Its values are arguments, and nil where they do not apply.
type position struct {
	// key is that of the next row. In an incremental pass changed is its last change, and until the newest that the pass reads.
	key, changed, until any
	// mark becomes Page.Since.
	mark string
}

func (p position) incremental() bool { return p.until != nil }

// withUndated reports that the pass reads, in order of key, the rows from changed on and those whose column is NULL.
func (p position) withUndated() bool { return p.changed != nil && p.until == nil }

func (p position) encode() string {
	return url.Values{
		"key": {encodeValue(p.key)}, "changed": {encodeValue(p.changed)}, "until": {encodeValue(p.until)}, "mark": {p.mark},
	}.Encode()
}

func decodePosition(cursor string) (position, error) {
	parts, err := url.ParseQuery(cursor)
	key, keyErr := decodeValue(parts.Get("key"))
	changed, changedErr := decodeValue(parts.Get("changed"))
	until, untilErr := decodeValue(parts.Get("until"))
	if errors.Join(err, keyErr, changedErr, untilErr) != nil || key == nil {
		return position{}, i18n.Errorf("the saved position is not that of an SQL source; start the scan afresh")
	}
	return position{key, changed, until, parts.Get("mark")}, nil
}

// encodeValue keeps a value's type, which decides how a database compares it.
func encodeValue(value any) string {
	switch v := value.(type) {
	case nil:
		return ""
	case int:
		return "int:" + strconv.Itoa(v)
	case bool: // a TINYINT(1)
		return map[bool]string{false: "int:0", true: "int:1"}[v]
	case float64:
		return fmt.Sprint("float:", v)
	case json.Number:
		return "number:" + string(v)
	case []byte:
		return "bytes:" + string(v)
	case time.Time:
		return "wall:" + v.UTC().Format(time.RFC3339Nano)
	case userdb.Instant:
		return "time:" + time.Time(v).UTC().Format(time.RFC3339Nano)
	}
	return fmt.Sprint("text:", value)
}

func decodeValue(encoded string) (any, error) {
	switch kind, text, _ := strings.Cut(encoded, ":"); kind {
	case "int":
		return strconv.Atoi(text)
	case "float":
		return strconv.ParseFloat(text, 64)
	case "number":
		return json.Number(text), nil
	case "bytes":
		return []byte(text), nil
	case "wall":
		return time.Parse(time.RFC3339Nano, text)
	case "time":
		t, err := time.Parse(time.RFC3339Nano, text)
		return userdb.Instant(t), err
	case "text":
		return text, nil
	}
	return nil, nil
}
