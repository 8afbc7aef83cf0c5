package wording

import (
	"fmt"
	"math"
)

// Percent rounds down, so that one miss in a million is not 100%, and a ratio below a threshold never reads as equal to it.
func Percent(ratio float64) string { return fmt.Sprintf("%g%%", math.Floor(ratio*10_000+1e-6)/100) }
