package api

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/duly-scheduler/duly/internal/problem"
)

// A node works on so many requests, with so many bytes of bodies, and refuses more rather than queue them without bound.
const (
	maxRequests   = 2048
	maxLargeBytes = 64 << 20
	// maxPages is how many pages of tasks, each of megabytes at worst, are in memory at once.
	maxPages = 8
	// A body up to smallBody never waits behind large ones; maxRequests bounds those.
	smallBody = 16 << 10
	// waitForRoom is how long a large body may wait for others to finish.
	waitForRoom = 5 * time.Second
)

var errOverloaded = problem.New(http.StatusTooManyRequests, "this node has too many requests in hand; nothing was done, so send it again shortly")

type admission struct {
	requests     atomic.Int64
	large, pages *semaphore.Weighted
}

func newAdmission() *admission {
	return &admission{large: semaphore.NewWeighted(maxLargeBytes), pages: semaphore.NewWeighted(maxPages)}
}

// read makes room for a body and returns it. release is to be called when the request is done.
func (a *admission) read(w http.ResponseWriter, r *http.Request, limit int64) (body []byte, release func(), err error) {
	size := r.ContentLength
	if size > limit {
		return nil, nil, tooLarge(limit)
	} else if size < 0 {
		size = limit
	}
	if release, err = a.admit(r.Context(), size); err != nil {
		return nil, nil, err
	}
	if r.ContentLength < 0 {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	} else {
		body = make([]byte, size)
		_, err = io.ReadFull(r.Body, body)
	}
	if err == nil {
		return body, release, nil
	}
	release()
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, nil, tooLarge(limit)
	}
	return nil, nil, problem.New(http.StatusBadRequest, "the body was cut short; send it again")
}

// enter counts a request before any work is done for it. leave is to be called even if it is refused.
func (a *admission) enter() error {
	if a.requests.Add(1) > maxRequests {
		return errOverloaded
	}
	return nil
}

func (a *admission) leave() { a.requests.Add(-1) }

func (a *admission) admit(ctx context.Context, size int64) (release func(), err error) {
	if size <= smallBody {
		return func() {}, nil
	}
	return acquire(ctx, a.large, size)
}

func acquire(ctx context.Context, room *semaphore.Weighted, size int64) (release func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, waitForRoom)
	defer cancel()
	if room.Acquire(ctx, size) != nil {
		return nil, errOverloaded
	}
	return func() { room.Release(size) }, nil
}

func tooLarge(limit int64) error {
	return problem.New(http.StatusRequestEntityTooLarge,
		"the body is over this call's limit of %d MiB; a payload may be 256 KiB, and a large batch must be split", limit>>20)
}
