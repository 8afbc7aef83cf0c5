package source

import "context"

// Tabular is a Reader whose items all have the same fields.
type Tabular interface {
	// Columns names those fields, without reading any item.
	Columns(ctx context.Context, ask Pass) ([]string, error)
}

// Checker is a Reader whose source can find fault with a query, without reading any item.
// In each method wrong is a problem that names the scan's field, and err is why the source could not be asked.
type Checker interface {
	// CheckQuery finds what should keep a scan from being saved.
	CheckQuery(ctx context.Context, ask Pass) (wrong, err error)
	// CheckComparisons finds what would pick the wrong items without an error.
	CheckComparisons(ctx context.Context, ask Pass) (wrong, err error)
}
