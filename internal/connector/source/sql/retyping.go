package sql

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// Retyping implements source.Retyper.
func (r *reader) Retyping(ctx context.Context, ask source.Pass) (source.Retyping, error) {
	dates, flags, err := r.db.Retyped(ctx, r.from(ask, "*").Add(" LIMIT 0"), r.query.Timeout)
	return source.Retyping{Dates: dates, Zone: r.db.Zone(), Flags: flags}, err
}
