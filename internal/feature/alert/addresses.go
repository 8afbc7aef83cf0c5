package alert

import (
	"cmp"

	"github.com/duly-scheduler/duly/internal/core/catalog"
)

// Addresses implements catalog.Addresser.
func (Kind) Addresses(d *catalog.Definition, contact string) bool {
	r := compile(d)
	return cmp.Or(r.To, r.Owner) == contact
}
