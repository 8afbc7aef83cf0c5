package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/wire"
)

// print writes a result to standard output: v as JSON under --json, and otherwise the text for people.
func (a *app) print(v any, text string) error {
	if a.json {
		encoded, err := wire.Marshal(v)
		if err != nil {
			return err
		}
		text = string(encoded) + "\n"
	}
	return a.write(text)
}

func (a *app) write(text string) error {
	_, err := io.WriteString(a.stdout, text)
	return err
}

// notef writes one line to standard error, which keeps advice out of pipes.
func (a *app) notef(format string, args ...any) {
	_, _ = io.WriteString(a.stderr, a.advice(linef(format, args...)))
}

// linef formats one line that is safe for a terminal.
func linef(format string, args ...any) string { return printable(fmt.Sprintf(format, args...)) + "\n" }

func number[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

func countTasks(n int) string { return counted(n, "task") }

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

// joinGiven joins the parts that are not empty.
func joinGiven(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// prefixed puts a prefix before a value, unless that is empty.
func prefixed(prefix, value string) string {
	if value == "" {
		return ""
	}
	return prefix + value
}

func wordIf(holds bool, word string) string {
	if holds {
		return word
	}
	return ""
}

// pairs lists a map as key:value, in order of keys.
func pairs(values map[string]string) string {
	keys := slices.Sorted(maps.Keys(values))
	for i, key := range keys {
		keys[i] = key + ":" + values[key]
	}
	return strings.Join(keys, ", ")
}

// paging is the part of a list that a call asks for.
type paging struct {
	wire.Page
	all bool
}

func pagingFlags(cmd *cobra.Command) *paging {
	p := &paging{}
	cmd.Flags().Var(setter(func(value string) (err error) {
		p.Limit, err = strconv.Atoi(value)
		if err != nil || p.Limit < 1 || p.Limit > wire.MaxPageSize {
			return fmt.Errorf("give a number from 1 to %d, or use --all", wire.MaxPageSize)
		}
		return nil
	}), "limit", "show at most `N` (default 100)")
	cmd.Flags().StringVar(&p.Cursor, "cursor", "", "go on from the `CURSOR` that the page before ended with")
	cmd.Flags().BoolVar(&p.all, "all", false, "show every page")
	cmd.MarkFlagsMutuallyExclusive("limit", "all")
	return p
}

// pager fetches one page of a list.
type pager[T any] func(context.Context, wire.Page) (wire.List[T], error)

// listing says how to fetch and show a list.
type listing[T any] struct {
	fetch   pager[T]
	columns []string
	row     func(T) []string
	// block stands in for columns and row, where an item has too much for one line.
	block func(T) string
	// empty says what to do next when there is nothing to show.
	empty string
}

// print writes each page as it comes, so that a list of any length takes little memory.
func (l listing[T]) print(ctx context.Context, a *app, p paging) error {
	if p.all {
		p.Limit = wire.MaxPageSize
	}
	var rows table
	rows.add(l.columns...)
	shown := 0
	for more := true; more; more = p.all && p.Cursor != "" {
		page, err := l.fetch(ctx, p.Page)
		if err != nil {
			return err
		}
		switch {
		case len(page.Items) == 0:
		case a.json:
			err = writeItems(a, page.Items, shown == 0)
		case l.block != nil:
			for i := 0; i < len(page.Items) && err == nil; i++ {
				err = a.write(l.block(page.Items[i]))
			}
		default:
			for _, item := range page.Items {
				rows.add(l.row(item)...)
			}
			err = a.write(rows.flush())
		}
		if err != nil {
			return err
		}
		shown, p.Cursor = shown+len(page.Items), page.Next
	}
	switch {
	case a.json:
		return endItems(a, shown == 0, p.Cursor)
	case p.Cursor != "":
		a.notef("There are more: add --cursor %s for the next page, or use --all.", p.Cursor)
	case shown == 0:
		a.notef("%s", l.empty)
	}
	return nil
}

const listStart = `{"items":[`

// writeItems adds to the one wire.List that all the pages make together.
func writeItems[T any](a *app, items []T, first bool) error {
	var text []byte
	for i, item := range items {
		encoded, err := wire.Marshal(item)
		if err != nil {
			return err
		}
		separator := ","
		if first && i == 0 {
			separator = listStart
		}
		text = append(append(text, separator...), encoded...)
	}
	return a.write(string(text))
}

func endItems(a *app, empty bool, next string) error {
	text := "]"
	if empty {
		text = listStart + text
	}
	if next != "" {
		cursor, err := wire.Marshal(next)
		if err != nil {
			return err
		}
		text += `,"next":` + string(cursor)
	}
	return a.write(text + "}\n")
}
