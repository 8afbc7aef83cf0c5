package target

import (
	"fmt"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/wire"
)

// Splitter is how much a service carries in one send.
type Splitter interface {
	// Fits reports whether a message goes out whole in one send.
	Fits(wire.Message) bool
	// Split returns the payloads of the sends that a message needs, which for most is one. The result is always the same.
	Split(payload []byte) [][]byte
}

// Limited reports whether a message can be too long for one send.
func (p *Policy) Limited() bool { return p.Vendor != nil && p.Vendor.Splitter != nil }

// Fits reports whether a message goes out whole in one send.
func (p *Policy) Fits(m wire.Message) bool { return !p.Limited() || p.Vendor.Splitter.Fits(m) }

// Split returns the payload of each send that a payload needs.
func (p *Policy) Split(payload []byte) [][]byte {
	if !p.Limited() {
		return [][]byte{payload}
	}
	return p.Vendor.Splitter.Split(payload)
}

// PartID derives the delivery id of one part of a message, by which a service knows a repeat of that part.
func PartID(deliveryID string, part int, payload []byte) string {
	return uuid.NewSHA1(uuid.Nil, fmt.Appendf(nil, "%s %d %s", deliveryID, part, payload)).String()
}
