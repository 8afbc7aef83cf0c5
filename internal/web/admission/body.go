package admission

import (
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/duly-scheduler/duly/internal/lib/problem"
)

// SmallBytes is the size up to which a body or a reply needs no room, so that it never waits behind large ones.
// The limit on requests bounds those.
const SmallBytes = 16 << 10

// A room for bodies, or for replies, has these limits. Beside one full namespace, another still has room for a whole batch.
const (
	holderBytes    = 48 << 20
	namespaceBytes = 96 << 20
	nodeBytes      = 128 << 20
)

// NewByteRoom returns a room for bodies or for replies.
func NewByteRoom() *Room {
	return NewRoom(Limits{Holder: holderBytes, Namespace: namespaceBytes, Node: nodeBytes})
}

// ErrTooLarge says that a body is over the limit that ReadBody was given.
//
// English only: the caller replaces it with a refusal that names the limit.
var ErrTooLarge = errors.New("the body is too large")

var (
	errStalled = problem.New(http.StatusRequestTimeout,
		"the body stopped for %.0f seconds, or came at less than %d KiB a second; nothing was done, so send it again",
		StallLimit.Seconds(), leastRate>>10)
	errCutShort = problem.New(http.StatusBadRequest, "the body was cut short; send it again")
)

// ReadBody reads a request's body. It takes room as the bytes arrive, so a peer holds little for a body that it only announces.
func (s *Share) ReadBody(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, ErrTooLarge
	}
	const growth = 4
	most := r.ContentLength
	room := min(r.ContentLength, SmallBytes)
	if r.ContentLength < 0 {
		most = limit + 1
		room = SmallBytes / growth / growth
	}
	body := make([]byte, 0, room)
	for int64(len(body)) < most {
		if len(body) == cap(body) {
			room = min(room*growth, most)
			if err := s.growTo(r, room); err != nil {
				return nil, err
			}
			body = append(make([]byte, 0, room), body...)
		}
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		if errors.Is(err, io.EOF) {
			break
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return nil, errStalled
		}
		if err != nil {
			return nil, errCutShort
		}
	}
	if int64(len(body)) > limit {
		return nil, ErrTooLarge
	}
	return body, nil
}

func (s *Share) growTo(r *http.Request, size int64) error {
	if size <= SmallBytes {
		return nil
	}
	return s.Take(r.Context(), size-s.held)
}
