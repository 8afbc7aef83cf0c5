package sql

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// Columns implements source.Tabular.
func (r *reader) Columns(ctx context.Context, ask source.Pass) ([]string, error) {
	empty, err := r.empty(ctx, ask)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(empty.Columns))
	for i, column := range empty.Columns {
		names[i] = column.Name
	}
	return names[:len(names)-len(r.compared)], nil
}
