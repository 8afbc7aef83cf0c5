package store

import (
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/plain"
)

// storable gives each i18n.Text among a statement's arguments its stored form. In all texts it replaces what PostgreSQL cannot hold:
// NUL, and bytes that are not UTF-8. Those can come from payloads and receivers, and would fail a commit that many tasks share.
// SQLite gets the same, so that its backup can be restored anywhere. Payloads and results are bytes, and stay as they are.
func storable(args Args) Args {
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			if !plain.IsStorable(value) {
				args[i] = plain.Storable(value)
			}
		case i18n.Text:
			args[i] = plain.Storable(value.Stored())
		case []string:
			if slices.ContainsFunc(value, func(text string) bool { return !plain.IsStorable(text) }) {
				args[i] = storableList(value)
			}
		}
	}
	return args
}

func storableList(texts []string) []string {
	list := make([]string, len(texts))
	for i, text := range texts {
		list[i] = plain.Storable(text)
	}
	return list
}
