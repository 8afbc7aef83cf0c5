package client

import (
	"context"

	"github.com/duly-scheduler/duly/wire"
)

// Ledger accounts for every task that was due in a window.
func (c *Client) Ledger(ctx context.Context, query wire.LedgerQuery) (wire.Ledger, error) {
	return do(ctx, c, of(wire.OpGetLedger).with(query))
}

// LedgerSeries accounts for a window step by step, and returns one page of its groups.
func (c *Client) LedgerSeries(
	ctx context.Context, query wire.LedgerQuery, options wire.SeriesOptions, page wire.Page,
) (wire.LedgerSeries, error) {
	return do(ctx, c, of(wire.OpGetLedgerSeries).with(wire.SeriesQuery{LedgerQuery: query, SeriesOptions: options, Page: page}))
}
