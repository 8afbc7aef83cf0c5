//go:build drill

package server

import (
	"os"
	"strings"
	"time"
)

// drillClock lets a drill step SQLite's clock, which is the host's, without touching the host's.
// The file that DULY_DRILL_CLOCK names holds an offset such as -1h.
func drillClock() func() time.Time {
	file := os.Getenv("DULY_DRILL_CLOCK")
	if file == "" {
		return nil
	}
	return func() time.Time {
		text, _ := os.ReadFile(file) // without an offset, the clock is true
		offset, _ := time.ParseDuration(strings.TrimSpace(string(text)))
		return time.Now().Add(offset)
	}
}
