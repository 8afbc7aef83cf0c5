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
	// A body up to smallBody never waits behind large ones; maxRequests bounds those.
	smallBody = 16 << 10
	// waitForRoom is how long a large body may wait for others to finish.
	waitForRoom = 5 * time.Second
)

var errOverloaded = problem.New(http.StatusTooManyRequests, "this node has too many requests in hand; nothing was done, so send it again shortly")

type admission struct {
	requests atomic.Int64
	large    *semaphore.Weighted
}

func newAdmission() *admission { return &admission{large: semaphore.NewWeighted(maxLargeBytes)} }

// read admits a request and returns its body. release is to be called when the request is done.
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

func (a *admission) admit(ctx context.Context, size int64) (release func(), err error) {
	leave := func() { a.requests.Add(-1) }
	if a.requests.Add(1) > maxRequests {
		leave()
		return nil, errOverloaded
	}
	if size <= smallBody {
		return leave, nil
	}
	ctx, cancel := context.WithTimeout(ctx, waitForRoom)
	defer cancel()
	if a.large.Acquire(ctx, size) != nil {
		leave()
		return nil, errOverloaded
	}
	return func() {
		a.large.Release(size)
		leave()
	}, nil
}

func tooLarge(limit int64) error {
	return problem.New(http.StatusRequestEntityTooLarge,
		"the body is over this call's limit of %d MiB; a payload may be 256 KiB, and a large batch must be split", limit>>20)
}
