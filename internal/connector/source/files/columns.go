package files

import (
	"context"

	"github.com/duly-scheduler/duly/internal/core/source"
)

// Columns implements source.Tabular.
func (*reader) Columns(context.Context, source.Pass) ([]string, error) {
	return []string{"path", "name", "size", "modified", "content"}, nil
}
