package main

import (
	"log"
	"net/http"
	"slices"
	"sync"
	"time"
)

// bare is the limit: a timer and net/http, with no store, no signature and no retries.
type bare struct {
	url   string
	mu    sync.Mutex
	jobs  []job
	timer *time.Timer
}

func (b *bare) create(j job) error { return b.createBatch([]job{j}) }

// createBatch must have been given every job before the first is due.
func (b *bare) createBatch(jobs []job) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs = append(b.jobs, jobs...)
	if b.timer == nil {
		b.timer = time.AfterFunc(time.Until(jobs[0].due)-b.notice(), b.run)
	}
	return nil
}

func (b *bare) run() {
	b.mu.Lock()
	defer b.mu.Unlock()
	slices.SortFunc(b.jobs, func(x, y job) int { return x.due.Compare(y.due) })
	payloads := make([][]byte, len(b.jobs))
	for i, j := range b.jobs {
		payloads[i] = j.payload()
	}
	ready := make(chan []byte, len(b.jobs))
	defer close(ready)
	for range connections {
		go func() {
			for payload := range ready {
				if err := send(http.MethodPost, b.url, "", payload, nil); err != nil {
					log.Print(err) // and the receiver misses it
				}
			}
		}()
	}
	for i, j := range b.jobs {
		time.Sleep(time.Until(j.due))
		ready <- payloads[i]
	}
}

func (*bare) notice() time.Duration    { return 1500 * time.Millisecond }
func (*bare) allowance() time.Duration { return 0 }
func (*bare) close()                   {}
