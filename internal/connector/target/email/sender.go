package email

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const addressKind = "email"

type sender struct {
	author author
	server server
	pool   pool
	// grant and tokens are nil without the setting "oauth".
	grant  *grant
	tokens *channel.Tokens
	// hasSent says that the server has accepted a message under these settings.
	hasSent atomic.Bool
}

func (s *sender) Close() {
	s.pool.close()
	if s.grant != nil {
		s.grant.client.CloseIdleConnections()
	}
}

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	m, unreadable := channel.Read(ctx, d)
	if unreadable != nil {
		return *unreadable
	}
	address := m.Address(addressKind)
	if address == "" || m.NamesNobody() {
		return *m.NoAddress(addressKind)
	}
	to, ok := parseAddress(address)
	if !ok {
		return *channel.Refuse("%s is not one email address; give one such as ann@example.com, in ASCII before the @",
			problem.Quote(address))
	}
	to.Name = cmp.Or(to.Name, m.DisplayName)
	letter, err := s.author.write(d.ID, to, m)
	if err != nil {
		return *channel.Refuse("the message could not be written: %s", err)
	}
	if s.tokens == nil {
		outcome, _ := s.post(ctx, "", path(to), letter)
		return outcome
	}
	return s.tokens.Use(ctx, func(token string) (target.Outcome, bool) {
		outcome, stale := s.post(ctx, token, path(to), letter)
		// A server may quote what it was sent.
		// English only: this is the protocol's own text.
		sent := base64.StdEncoding.EncodeToString([]byte("user=" + s.server.username + "\x01auth=Bearer " + token + "\x01\x01"))
		outcome.Detail = outcome.Detail.Map(func(words string) string { return strings.ReplaceAll(words, sent, wire.Masked) })
		return outcome, stale
	})
}

// post also reports whether the server refused the token, in which case nothing was sent.
func (s *sender) post(ctx context.Context, token, to string, letter []byte) (_ target.Outcome, stale bool) {
	c, err := s.begin(ctx, token)
	if err != nil {
		outcome := s.failure(ctx, opening, err)
		return outcome, errors.Is(err, errToken) && outcome.Kind == wire.OutcomeRefused
	}
	reply, reached, err := c.finish(ctx, to, letter)
	if err != nil {
		c.close()
		return s.failure(ctx, reached, err), false
	}
	s.pool.put(c)
	s.hasSent.Store(true)
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Verbatim("250 " + reply)}, false
}

// begin gives a session in which the sender has been named. That step also tests an idle session:
// if it fails, nothing of the message has left, and a new session has the last word.
func (s *sender) begin(ctx context.Context, token string) (*session, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	from := path(s.author.from)
	if c := s.pool.take(); c != nil {
		if c.begin(ctx, from) == nil {
			return c, nil
		}
		c.close()
	}
	c, err := s.server.connect(ctx, token)
	if err != nil {
		return nil, err
	}
	if err := c.begin(ctx, from); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}
