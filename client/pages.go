package client

import (
	"context"
	"iter"

	"github.com/duly-scheduler/duly/wire"
)

// All yields every item of a list, fetching pages as they are needed. It ends after yielding an error.
// The list is a method such as [Client.Tokens], or a closure around one that takes more arguments.
func All[T any](ctx context.Context, list func(context.Context, wire.Page) (wire.List[T], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		page := wire.Page{Limit: wire.MaxPageSize}
		for {
			reply, err := list(ctx, page)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range reply.Items {
				if !yield(item, nil) {
					return
				}
			}
			page.Cursor = reply.Next
			if page.Cursor == "" {
				return
			}
		}
	}
}

// AllTasks yields every task that the filter picks, in order of due time.
func (c *Client) AllTasks(ctx context.Context, filter wire.Filter) iter.Seq2[wire.Task, error] {
	return All(ctx, func(ctx context.Context, page wire.Page) (wire.List[wire.Task], error) {
		return c.Tasks(ctx, filter, page)
	})
}
