package http

import (
	"context"
	"net/http"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// absence is an answer which says that an item is not there, and has yet to be borne out.
type absence struct {
	presence source.Presence
	// vague says that such an answer is also given for other faults of one request.
	vague  bool
	answer error
}

// Find believes that an item is absent only if it is told so twice, with a proof in between.
func (r *reader) Find(ctx context.Context, ask source.Pass, key string) (source.Item, error) {
	if r.item == nil {
		return source.Item{}, source.ErrCannotFind
	}
	item, first, err := r.askFor(ctx, ask, key)
	if first == nil {
		return item, err
	}
	lack := r.prove(ctx, ask, key, first)
	if lack == nil {
		item, second, err := r.askFor(ctx, ask, key)
		switch {
		case second == nil:
			return item, err
		case second.presence == first.presence && second.vague == first.vague:
			return source.Item{Key: key, Presence: first.presence}, nil
		}
		lack = i18n.Errorf("it then got another answer")
	}
	return source.Item{}, i18n.Errorf("%w (%w), since %w", source.ErrInDoubt, first.answer, lack)
}

// askFor makes one request, and gives the item, an absence or an error.
func (r *reader) askFor(ctx context.Context, ask source.Pass, key string) (source.Item, *absence, error) {
	address, err := r.address(r.item, extended(ask.Vars, expr.Vars{"key": key}))
	if err != nil {
		return source.Item{}, nil, in("request.item", err)
	}
	answer, err := r.fetch(ctx, address, ask.NoWait)
	if err != nil {
		return source.Item{}, nil, err
	}
	item, said, err := r.readItem(answer, ask, key)
	if err != nil && answer.Status < http.StatusInternalServerError {
		err = i18n.Errorf("%w: %w", source.ErrInDoubt, err)
	}
	return item, said, err
}

func (r *reader) readItem(answer *reply, ask source.Pass, key string) (source.Item, *absence, error) {
	if said := r.absenceByStatus(answer); said != nil && !answer.signInFailed() {
		// A refusal's body has another shape, so only a check of headers applies.
		if !r.check.Uses("body") {
			if err := r.verify(r.variables(answer, ask.Vars)); err != nil {
				return source.Item{}, nil, err
			}
		}
		return source.Item{}, said, nil
	}
	vars, err := r.read(answer, ask.Vars)
	if err != nil {
		return source.Item{}, nil, err
	}
	object, err := r.object.Value(vars)
	if err != nil {
		return source.Item{}, nil, in("request.item_object", err)
	}
	if object == nil { // under a 200, many services give every failure as a code in place of the item
		return source.Item{}, &absence{presence: r.notFound, vague: true, answer: r.fault(answer)}, nil
	}
	switch item := r.itemOf(object); item.Key {
	case key:
		return item, nil, nil
	case "":
		return source.Item{}, nil, in("request.item_object", item.Err)
	default: // it has moved, and a listing would have it under its new key
		moved := inGet(answer.url, i18n.Errorf("it gives another item"))
		return source.Item{}, &absence{presence: source.Deleted, answer: moved}, nil
	}
}

func (r *reader) absenceByStatus(answer *reply) *absence {
	// A web page is more likely a firewall's or a gateway's than the service's.
	said := absence{vague: strings.Contains(answer.Header.Get("Content-Type"), "html")}
	switch answer.Status {
	case http.StatusForbidden:
		said.presence = source.Hidden
	case http.StatusNotFound:
		said.presence = r.notFound
	case http.StatusGone:
		said.presence = source.Deleted
	case http.StatusBadRequest, http.StatusUnauthorized: // some services close one item so, and give the cause as a code
		said.presence, said.vague = source.Hidden, true
	default:
		return nil
	}
	said.answer = r.fault(answer)
	return &said
}
