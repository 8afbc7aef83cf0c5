// Package wire holds the requests and replies of Duly's HTTP API. It depends on the standard library alone.
package wire

// Limits that a server holds every request to.
const (
	MaxIDBytes         = 256
	MaxPayloadBytes    = 256 << 10
	MaxLabels          = 16
	MaxLabelKeyBytes   = 64
	MaxLabelValueBytes = 256
	MaxBatchTasks      = 10_000
	MaxBatchBytes      = 32 << 20
	MaxJSONDepth       = 64
	MaxYearsAhead      = 100
	MaxPageSize        = 1000
)

// Namespaces keep teams apart. A request chooses one with a header.
const (
	NamespaceHeader  = "Duly-Namespace"
	DefaultNamespace = "default"
)

// Page asks for one page of a list.
type Page struct {
	Limit  int    `query:"limit" doc:"How many items at most: 1 to 1,000. The default is 100."`
	Cursor string `query:"cursor" doc:"The value of next in the page before."`
}

// List is one page of items.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"The cursor of the next page; absent on the last."`
}
