package source

import (
	"context"
	"time"
)

// Retyper is a Reader of values that release 1.0.0 gave other types. A scan needs those to recognise what that release remembered.
type Retyper interface {
	Retyping(ctx context.Context, ask Pass) (Retyping, error)
}

// Retyping names the fields whose types have changed.
type Retyping struct {
	// Dates were their midnights in Zone.
	Dates []string
	Zone  *time.Location
	// Flags are numbers that were booleans.
	Flags []string
}
