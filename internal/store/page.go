package store

import (
	"bytes"
	"encoding/base64"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const defaultPageSize = 100

// ReadPage checks a request for a page and returns its size. If it has a cursor, that replaces *after,
// the key beyond which the page starts.
func ReadPage[K any](page wire.Page, after *K) (size int, err error) {
	if page.Limit < 0 || page.Limit > wire.MaxPageSize {
		return 0, problem.Field("limit", "must be from 1 to %d; follow next for more", wire.MaxPageSize)
	}
	if page.Cursor != "" {
		if err := readCursor(page.Cursor, after); err != nil {
			return 0, problem.Field("cursor", "is not a cursor of this list; pass the value of next unchanged")
		}
	}
	if page.Limit == 0 {
		return defaultPageSize, nil
	}
	return page.Limit, nil
}

func readCursor(cursor string, key any) error {
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil {
		return err
	}
	if string(text) == "null" || bytes.Contains(text, []byte(`\u0000`)) {
		return errors.New("no stored key is null, or has a NUL")
	}
	return json.Unmarshal(text, key)
}

// NewList makes a page from up to size+1 items: the last, if it is there, shows that more follow.
// key gives the key of the item at an index.
func NewList[T, K any](items []T, size int, key func(int) K) wire.List[T] {
	if len(items) <= size {
		return wire.List[T]{Items: append([]T{}, items...)}
	}
	return wire.List[T]{Items: items[:size], Next: Cursor(key(size - 1))}
}

// Cursor is the cursor of the page that starts beyond a key.
func Cursor[K any](key K) string {
	text, _ := json.Marshal(key, jsontext.AllowInvalidUTF8(true)) // keys are numbers and text
	return base64.RawURLEncoding.EncodeToString(text)
}
