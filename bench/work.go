package main

import (
	"fmt"
	"syscall"
	"time"
)

// The kinds of work that more than one part measures.

// prepare creates n jobs that come due from some instant on, gap apart, and returns that instant.
// Should the creates not be done in time, the measurement would be of them, so it is refused.
func (b *bench) prepare(s scheduler, n int, gap, delay time.Duration) time.Time {
	_, signed := s.(*duly)
	b.receiver.expect(expectation{Jobs: n, Delay: delay, Signed: signed})
	lead := time.Duration(n) * s.allowance()
	syscall.Sync() // or the last measurement's writes would land in this one
	start := time.Now().Add(lead + s.notice() + time.Second).Truncate(time.Millisecond)
	load(s, n, func(i int) job { return randomJob(i, start.Add(time.Duration(i)*gap)) })
	if time.Until(start) < s.notice() {
		panic(fmt.Sprintf("%T took too long to create %d jobs; is the machine busy?", s, n))
	}
	return start
}

// burst returns deliveries a second.
func (b *bench) burst(s scheduler) float64 {
	n := b.size(50_000)
	start := b.prepare(s, n, 0, 0)
	b.profileFrom(start, s)
	return b.receiver.await().rate(n, start)
}

// punctualJobs is enough that one stall of the disk, of a tenth of a second, does not decide a 99th percentile.
const punctualJobs = 15_000

// lateness returns its 99th percentile at 1,000 a second, in milliseconds.
func (b *bench) lateness(s scheduler) float64 {
	b.prepare(s, b.size(punctualJobs), time.Millisecond, 0)
	return b.receiver.await().P99
}

// latenessUnderCreates is lateness while 2,000 single creates arrive each second.
func (b *bench) latenessUnderCreates(s scheduler) float64 {
	n := b.size(punctualJobs)
	start := b.prepare(s, n, time.Millisecond, 0)
	inParallel(32, 2*n, func(i int) error {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Millisecond / 2)))
		return s.create(randomJob(0, start.Add(time.Hour)))
	})
	if behind := time.Since(start) - time.Duration(n)*time.Millisecond; behind > time.Second/2 {
		panic(fmt.Sprintf("the creates fell %s behind", behind))
	}
	return b.receiver.await().P99
}
