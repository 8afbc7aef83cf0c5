package http

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const defaultTimeout = 30 * time.Second

// reader is one scan's request, compiled. What was left out is nil.
type reader struct {
	*service
	path, item                         *expr.Template
	items, next, check, cursor, object *expr.Expression
	deleted, hidden                    *expr.Expression

	key, column       string
	notFound          source.Presence
	lookback, timeout time.Duration
	// usesSince and usesShard say what the path leaves to the service.
	usesSince, usesShard bool
	// spellings are the words in the expressions, of which some name headers.
	spellings []string
	// witness is the key of an item that lately answered well. It only spares a proof a page of the listing.
	witness atomic.Pointer[string]
}

func (s *service) Reader(query source.Query) (source.Reader, error) {
	spec := query.Request
	if spec == nil {
		return nil, problem.Field("request", "is required for an http source; give its path and items")
	}
	var f field.Reader
	with := func(names ...string) []string { return slices.Concat(names, query.Variables) }
	ofReply := with("body", "headers", "links", "url")
	r := &reader{
		service: s, key: query.Key, notFound: source.Deleted, lookback: query.Lookback, timeout: cmp.Or(query.Timeout, defaultTimeout),
		path:    compilePath(&f, "request.path", spec.Path, with("since", "cursor")),
		items:   f.Expression("request.items", spec.Items, ofReply),
		next:    f.Expression("request.next", spec.Next, slices.Concat(ofReply, []string{"since", "cursor"})),
		check:   f.Expression("request.check", spec.Check, ofReply),
		cursor:  f.Expression("request.cursor", spec.Cursor, ofReply),
		deleted: f.Expression("request.deleted", spec.Deleted, []string{"item"}),
		hidden:  f.Expression("request.hidden", spec.Hidden, []string{"item"}),
		item:    compilePath(&f, "request.item", spec.Item, with("key")),
		object:  f.Expression("request.item_object", cmp.Or(spec.ItemObject, "body"), ofReply),
	}
	f.Check("request.not_found", field.OneOf(spec.NotFound, "deleted", "hidden"))
	if spec.NotFound == "hidden" {
		r.notFound = source.Hidden
	}
	if query.Changes != nil {
		r.column = query.Changes.Column
	}
	r.usesSince = r.path.Uses("since")
	r.usesShard = r.path.Uses("shard")
	r.spellings = slices.Concat(r.items.Strings(), r.next.Strings(), r.check.Strings(), r.cursor.Strings(), r.object.Strings())
	r.checkFields(&f, query)
	if r.path != nil {
		r.checkChanges(&f, query)
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

func compilePath(f *field.Reader, name, text string, variables []string) *expr.Template {
	if text != "" && text[0] != '/' && text[0] != '?' {
		f.Fail(name, "must begin with /, since it is added to the source's url")
	}
	return f.Template(name, strings.TrimSpace(text), variables)
}

func (r *reader) checkFields(f *field.Reader, query source.Query) {
	spec := query.Request
	if query.SQL != "" {
		f.Fail("query", "is for an SQL source; remove it")
	}
	if len(query.Files) > 0 {
		f.Fail("files", "is for a files source; remove it")
	}
	if query.Key == "" {
		f.Fail("key", "is required; name the field that tells items apart, such as id")
	}
	if spec.Path == "" {
		f.Fail("request.path", "is required; give the first page's path, such as /items")
	}
	if spec.Items == "" {
		f.Fail("request.items", "is required; give the reply's list, such as body or body.results")
	}
	if r.item != nil && !r.item.Uses("key") {
		f.Fail("request.item", "is the same for every item; put {{ key }} in it")
	}
	if spec.Item == "" && (spec.ItemObject != "" || spec.NotFound != "") {
		f.Fail("request.item", "is required with item_object or not_found; give one item's path, such as /items/{{ key }}")
	}
}

func (r *reader) checkChanges(f *field.Reader, query source.Query) {
	usesCursor := r.path.Uses("cursor")
	hasCursor := query.Request.Cursor != ""
	switch {
	case r.usesSince && r.column == "":
		f.Fail("changes.column", "is required, since request.path uses since; name the field with an item's last change")
	case usesCursor && !hasCursor:
		f.Fail("request.cursor", "is required, since request.path uses cursor; say where a reply has it, such as body.sync_token")
	case hasCursor && !usesCursor:
		f.Fail("request.cursor", "is never sent; put {{ cursor }} in request.path")
	case query.Changes != nil && !r.usesSince && !usesCursor:
		f.Fail("changes", "would still read everything; put {{ since }} or {{ cursor }} in request.path")
	case query.Changes != nil && query.Changes.Lookback != "" && !r.usesSince:
		f.Fail("changes.lookback", "moves since back, which request.path does not use; remove it, since a cursor cannot be moved")
	}
}

func (r *reader) Traits() source.Traits {
	selectsBy := func(names ...string) bool {
		return r.path.Uses(names...) || r.items.Uses(names...) || r.next.Uses(names...)
	}
	return source.Traits{
		Incremental: r.usesSince || r.cursor != nil,
		Finds:       r.item != nil,
		Timed:       selectsBy("now", "business_date", "today"),
		Dated:       selectsBy("business_date", "today"),
	}
}
