package redis

import (
	"context"
	"errors"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const markerPrefix = "duly:delivered:"

// addOnce takes the stream and the marker as keys, and then the marker's life and XADD's arguments.
// A script is not rolled back, so it sets an empty marker first: if SET is not allowed, it stops with nothing added.
const addOnce = `
local entry = redis.call('GET', KEYS[2])
if entry and entry ~= '' then return entry end
redis.call('SET', KEYS[2], '', 'PX', ARGV[1])
entry = redis.call('XADD', KEYS[1], unpack(ARGV, 2))
redis.call('SET', KEYS[2], entry, 'PX', ARGV[1])
return entry`

type sender struct {
	client      *redis.Client
	background  *target.Background
	stream, key target.Template
	maxLength   int64
	window      time.Duration
}

func (s *sender) Close() {
	_ = s.client.Close() // ends the calls that are still waiting
	s.background.Close()
}

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	stream, streamErr := s.stream.Render(d)
	key, keyErr := s.key.Render(d)
	switch {
	case streamErr != nil && keyErr != nil:
		return target.Refused(i18n.Errorf("%w\n%w", streamErr, keyErr))
	case streamErr != nil:
		return target.Refused(streamErr)
	case keyErr != nil:
		return target.Refused(keyErr)
	}
	if stream == "" {
		return target.Refused(i18n.Errorf("stream is empty for this task"))
	}
	handoff := target.NewHandoff()
	args := append(s.arguments(key, d), "payload", payload{handoff, d.Body()})
	// The client heeds a context's deadline, but not its cancellation.
	s.background.Go(func(context.Context) {
		// English only: addOnce is a Lua script.
		entry, err := s.client.Eval(ctx, addOnce, []string{stream, markerPrefix + d.ID}, args...).Text()
		handoff.Finish(outcomeOf(entry, err, handoff))
	})
	return handoff.Wait(ctx)
}

func (s *sender) arguments(key string, d target.Delivery) []any {
	args := []any{s.window.Milliseconds()}
	if s.maxLength > 0 {
		args = append(args, "MAXLEN", "~", s.maxLength)
	}
	args = append(args, "*")
	for _, header := range d.Headers() {
		args = append(args, header.Name, header.Value)
	}
	if key != "" {
		args = append(args, "key", key)
	}
	return args
}

// payload is the command's last argument. The client asks for its bytes only as it writes, having connected and logged in.
type payload struct {
	handoff *target.Handoff
	bytes   []byte
}

func (p payload) MarshalBinary() ([]byte, error) {
	if !p.handoff.Begin() {
		return nil, i18n.Errorf("broker|withdrawn")
	}
	return p.bytes, nil
}

func outcomeOf(entry string, err error, handoff *target.Handoff) target.Outcome {
	if err == nil {
		return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("redis|entry %s", entry)}
	}
	// Each error that Redis can answer with is about the server or its setup, and none about the task.
	if _, answered := errors.AsType[redis.Error](err); answered {
		return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Of(err)}
	}
	return handoff.Interrupted(err)
}
