package http

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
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
func (r *reader) fetch(ctx context.Context, address *url.URL, hurried bool) (*reply, error) {
	// Each waiting notice would otherwise run into the limit, which prolongs it at GitHub.
	if limit := r.limited.Load(); hurried && limit != nil && time.Now().Before(limit.Until) {
		return nil, *limit
	}
	for waits := 0; ; waits++ {
		one, cancel := context.WithTimeout(ctx, r.timeout)
		answer, answeredAt, err := r.site.Get(one, address, maxPageBytes)
		cancel()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, inGet(address, err)
		}
		now := time.Now()
		pause, throttled := throttling(answer, now, waits)
		if !throttled || (hurried && answer.Status == http.StatusServiceUnavailable) {
			return &reply{Reply: answer, url: answeredAt}, nil
		}
		limit := source.Throttled{Until: now.Add(pause)}
		deadline, hasDeadline := ctx.Deadline()
		tooLong := pause > longestWait || (hasDeadline && limit.Until.After(deadline))
		if hurried || tooLong || waits == maxWaits {
			r.limited.Store(&source.Throttled{Until: now.Add(min(pause, longestWait))})
			return nil, i18n.Errorf("%w (HTTP %d)", limit, answer.Status)
		}
		if err := r.wait(ctx, pause); err != nil {
			return nil, err
		}
	}
}

// limitWords are how a 403 tells of a rate limit where no header does, as with GitHub's secondary one.
var limitWords = regexp.MustCompile(`(?i)rate[ _-]?limit|too many requests|abuse detection`)

// feishuLimited is the code that Feishu's older calls give under a 400.
var feishuLimited = regexp.MustCompile(`^\s*\{[^{]*"code"\s*:\s*99991400\b`)

// throttling says whether a reply asks for a pause, and for how long.
func throttling(answer outbound.Reply, now time.Time, waits int) (pause time.Duration, throttled bool) {
	pause, told := answer.RetryAfter(now)
	header := answer.Header
	usedUp := cmp.Or(header.Get("X-Ratelimit-Remaining"), header.Get("Ratelimit-Remaining")) == "0"
	switch answer.Status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		throttled = true
	case http.StatusForbidden:
		throttled = told || usedUp || limitWords.Match(answer.Body)
	case http.StatusBadRequest:
		throttled = feishuLimited.Match(answer.Body)
	}
	resetText := header.Get("X-Ogw-Ratelimit-Reset")
	if usedUp {
		resetText = cmp.Or(header.Get("X-Ratelimit-Reset"), header.Get("Ratelimit-Reset"))
	}
	reset, err := strconv.ParseInt(resetText, 10, 64)
	switch {
	case told:
	case err == nil:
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
