package store

import (
	"sync/atomic"
	"time"
)

// clock follows the database's clock between transactions.
type clock struct {
	override func() time.Time
	started  time.Time
	// origin is the remote clock's reading at started, in Unix nanoseconds; 0 while the host's clock is the database's.
	origin atomic.Int64
}

func (c *clock) now() time.Time {
	if c.override != nil {
		return c.override()
	}
	if origin := c.origin.Load(); origin != 0 {
		return time.Unix(0, origin).Add(time.Since(c.started))
	}
	return time.Now()
}

// observe learns from a reading that the database took between sent and received, and returns the time to use.
// The estimate never runs ahead of the database. It is set back only when a reading contradicts it,
// so one slow reply does not make timers late.
func (c *clock) observe(reading, sent, received time.Time) time.Time {
	if c.override != nil {
		return c.override()
	}
	// The reading was taken somewhere between the two instants, so the origin lies within these bounds.
	earliest := reading.Add(-received.Sub(c.started)).UnixNano()
	latest := reading.Add(-sent.Sub(c.started)).UnixNano()
	if origin := c.origin.Load(); origin < earliest || origin > latest {
		c.origin.Store(earliest)
	}
	return reading
}

// Now estimates the database's clock without asking it. Only Tx.Now may decide that something is due.
func (db *DB) Now() int64 { return db.clock.now().UnixMilli() }

// Until returns how long it is, by the database's clock, until an instant. For a very distant one it does not overflow.
func (db *DB) Until(instant int64) time.Duration { return time.UnixMilli(instant).Sub(db.clock.now()) }
