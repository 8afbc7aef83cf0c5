package task

import (
	"cmp"
	"math"
	"slices"
)

// Position is a place in an order of tasks: by a time, and then by number.
type Position struct {
	At  int64 `json:"a"`
	Seq int64 `json:"s"`
}

// First is before, and Last after, every task.
var (
	First = Position{At: math.MinInt64}
	Last  = Position{At: math.MaxInt64}
)

// Compare orders two positions.
func (p Position) Compare(other Position) int {
	return cmp.Or(cmp.Compare(p.At, other.At), cmp.Compare(p.Seq, other.Seq))
}

// earliest sorts positions, and returns up to limit of the first ones.
func earliest(positions []Position, limit int) []Position {
	slices.SortFunc(positions, Position.Compare)
	return positions[:min(len(positions), limit)]
}

func seqsAt(positions []Position) []int64 {
	seqs := make([]int64, len(positions))
	for i, p := range positions {
		seqs[i] = p.Seq
	}
	return seqs
}
