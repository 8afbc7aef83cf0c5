package client

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/wire"
)

const (
	defaultRetries = 5
	firstBackoff   = 200 * time.Millisecond
	maxBackoff     = 5 * time.Second
	// maxPause is the longest that a call waits. Asked for more, it fails and leaves the choice to its caller.
	maxPause = time.Minute
)

// mayRetry reports whether another try is both safe and of use.
func mayRetry(err error, repeatable bool) bool {
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		switch p.Status {
		case http.StatusTooManyRequests:
			return true
		case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
			// Even Duly's own 503 may stand for a commit whose fate is not known.
			return repeatable
		}
		return false
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		return false
	}
	op, ok := errors.AsType[*net.OpError](err)
	neverSent := ok && (op.Op == "dial" || op.Op == "proxyconnect")
	return repeatable || neverSent
}

// backoff doubles with each retry up to a cap, and picks from the upper half so that clients spread out.
func backoff(retry int) time.Duration {
	ceiling := min(firstBackoff<<min(retry, 16), maxBackoff)
	return ceiling/2 + rand.N(ceiling/2)
}

// parseRetryAfter reads a number of seconds or a date. Anything else asks for no pause.
func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), 2*maxPause)
	}
	return 0
}

func worthWaiting(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause {
		return false
	}
	return ctx.Err() == nil && pause <= maxPause+maxBackoff
}

func wait(ctx context.Context, pause time.Duration) error {
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
