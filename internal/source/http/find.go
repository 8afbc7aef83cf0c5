package http

import (
	"context"
	"net/http"

	"github.com/duly-scheduler/duly/internal/expr"
	"github.com/duly-scheduler/duly/internal/source"
)

func (r *reader) Find(ctx context.Context, ask source.Ask, key string) (source.Item, error) {
	if r.item == nil {
		return source.Item{}, source.ErrCannotFind
	}
	address, err := r.address(r.item, extended(ask.Vars, expr.Vars{"key": key}))
	if err != nil {
		return source.Item{}, in("request.item", err)
	}
	answer, err := r.fetch(ctx, address)
	if err != nil {
		return source.Item{}, err
	}
	absences := map[int]source.Presence{http.StatusForbidden: source.Hidden, http.StatusNotFound: r.notFound, http.StatusGone: source.Deleted}
	if presence, absent := absences[answer.Status]; absent {
		// After a failed login Jira finds no issue. A refusal's body has another shape, so only a check of headers can tell.
		if !r.check.Uses("body") {
			if err := r.verify(r.variables(answer, ask.Vars)); err != nil {
				return source.Item{}, err
			}
		}
		return source.Item{Key: key, Presence: presence}, nil
	}
	vars, err := r.read(answer, ask.Vars)
	if err != nil {
		return source.Item{}, err
	}
	object, err := r.object.Value(vars)
	if err != nil {
		return source.Item{}, in("request.item_object", err)
	}
	if object == nil {
		return source.Item{Key: key, Presence: r.notFound}, nil
	}
	switch item := r.itemOf(object); item.Key {
	case key:
		return item, nil
	case "":
		return source.Item{}, in("request.item_object", item.Err)
	default: // it has moved, and a listing would have it under its new key
		return source.Item{Key: key, Presence: source.Deleted}, nil
	}
}
