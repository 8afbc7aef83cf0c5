package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	payloadBytes = 200
	connections  = 64
	batchSize    = 1000
)

// job is one delivery to be made.
type job struct {
	id     string
	number int
	due    time.Time
}

func randomJob(number int, due time.Time) job {
	return job{rand.Text(), number, due.Truncate(time.Millisecond)}
}

var padding = strings.Repeat("x", payloadBytes-52)

// payload has the job's number and due time at fixed places, for the receiver.
func (j job) payload() []byte {
	return fmt.Appendf(nil, `{"n":"%010d","due":"%016d","pad":"%s"}`, j.number, j.due.UnixMicro(), padding)
}

// scheduler is what is being measured.
type scheduler interface {
	create(job) error
	createBatch([]job) error
	// allowance is ample time for creating one job of a batch.
	allowance() time.Duration
	// notice is how long before its time a job must exist, for the scheduler to do its best.
	notice() time.Duration
	close()
}

var httpClient = &http.Client{Transport: &http.Transport{
	MaxIdleConnsPerHost: connections, MaxConnsPerHost: connections, DisableCompression: true,
}}

// send makes a request that must succeed, and decodes its reply into reply, unless that is nil. A writer gets it as it came.
func send(method, url, token string, body []byte, reply any) error {
	request, err := http.NewRequest(method, url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, text)
	}
	if text, raw := reply.(io.Writer); raw {
		_, err = io.Copy(text, response.Body)
		return err
	} else if reply != nil {
		return json.NewDecoder(response.Body).Decode(reply)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// inParallel shares the numbers below n among callers, and returns how many were done each second.
func inParallel(callers, n int, do func(i int) error) float64 {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, callers)
	started := time.Now()
	for c := range errs {
		group.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && errs[c] == nil; i = int(next.Add(1)) - 1 {
				errs[c] = do(i)
			}
		})
	}
	group.Wait()
	for _, err := range errs {
		check(err)
	}
	return float64(n) / time.Since(started).Seconds()
}

// load creates n jobs in batches, from two callers, and returns how many were created each second.
func load(s scheduler, n int, newJob func(i int) job) float64 {
	batches := (n + batchSize - 1) / batchSize
	return inParallel(2, batches, func(b int) error {
		var jobs []job
		for i := b * batchSize; i < min(n, (b+1)*batchSize); i++ {
			jobs = append(jobs, newJob(i))
		}
		return s.createBatch(jobs)
	}) * float64(n) / float64(batches)
}
