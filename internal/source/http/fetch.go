package http

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/expr"
	"github.com/duly-scheduler/duly/internal/outbound"
)

const (
	maxPageBytes = 16 << 20
	// maxWaits and longestWait bound the patience of a caller who set no deadline.
	maxWaits    = 8
	longestWait = time.Hour
)

// address renders a path below the source's url.
func (r *reader) address(path *expr.Template, vars expr.Vars) (*url.URL, error) {
	text, err := path.URL(vars)
	if err != nil {
		return nil, err
	}
	// A request has no fragment, so a # is part of the user's query.
	return r.onSite(r.site.Path() + strings.ReplaceAll(text, "#", "%23"))
}

// onSite takes a path from the host's root, and a query.
func (r *reader) onSite(uri string) (*url.URL, error) {
	return r.site.Resolve(new(url.URL), r.site.Origin()+uri)
}

// fetch waits out throttling, and repeats nothing else.
func (r *reader) fetch(ctx context.Context, address *url.URL) (*reply, error) {
	for waits := 0; ; waits++ {
		one, cancel := context.WithTimeout(ctx, r.timeout)
		answer, answeredAt, err := r.site.Get(one, address, maxPageBytes)
		cancel()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, fmt.Errorf("GET %s: %w", address.EscapedPath(), err)
		}
		now := time.Now()
		pause, throttled := throttling(answer, now, waits)
		if !throttled {
			return &reply{Reply: answer, url: answeredAt}, nil
		}
		until := now.Add(pause)
		if deadline, has := ctx.Deadline(); (has && until.After(deadline)) || waits == maxWaits || pause > longestWait {
			return nil, fmt.Errorf("the service is throttling requests (HTTP %d) until %s; run the scan after that, or give it more time",
				answer.Status, until.UTC().Format(time.RFC3339))
		}
		if err := r.wait(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// throttling says whether a reply asks for a pause, and for how long.
func throttling(answer outbound.Reply, now time.Time, waits int) (pause time.Duration, throttled bool) {
	pause, told := answer.RetryAfter(now)
	usedUp := answer.Header.Get("X-Ratelimit-Remaining") == "0"
	throttled = answer.Status == http.StatusTooManyRequests || answer.Status == http.StatusServiceUnavailable ||
		(answer.Status == http.StatusForbidden && (told || usedUp))
	reset, err := strconv.ParseInt(answer.Header.Get("X-Ratelimit-Reset"), 10, 64)
	switch {
	case told:
	case usedUp && err == nil:
		pause = untilReset(reset, now)
	case answer.Status != http.StatusServiceUnavailable:
		pause = time.Minute // as GitHub asks
	}
	// The floor rises, so that a clock that is ahead of the service's does not use up the waits at once.
	return max(pause, time.Second<<waits), throttled
}

// untilReset reads each of the units that services use for x-ratelimit-reset.
func untilReset(reset int64, now time.Time) time.Duration {
	switch {
	case reset < 1e9:
		return time.Duration(reset) * time.Second
	case reset < 1e12:
		return time.Unix(reset, 0).Sub(now)
	}
	return time.UnixMilli(reset).Sub(now)
}

func wait(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
