package i18n

import (
	"fmt"
	"math"
)

// Percentage turns a ratio into per cent, rounded down to two decimals.
// So one miss in a million is not shown as 100, and a ratio below a threshold never looks equal to it.
func Percentage(ratio float64) float64 { return math.Floor(ratio*10_000+1e-6) / 100 }

// Percent writes a ratio's Percentage as briefly as it can.
func Percent(ratio float64) string { return fmt.Sprintf("%g%%", Percentage(ratio)) }
