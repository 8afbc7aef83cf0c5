package rabbitmq

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const (
	maxChannels = 128
	heartbeat   = 10 * time.Second
	closeGrace  = time.Second
)

// session is one connection, and the channels that share it.
type session struct {
	connection *amqp.Connection
	idle       chan *channel
	blocking   atomic.Pointer[amqp.Blocking]
}

// connect returns a session that lasts until it breaks, or background is closed.
func connect(ctx context.Context, server outbound.Server, background *target.Background) (*session, error) {
	socket, err := outbound.Dial(ctx, server.Address, server.TLS)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = socket.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	connection, err := amqp.Open(socket, amqp.Config{
		SASL: []amqp.Authentication{login(server)}, Vhost: cmp.Or(strings.TrimPrefix(server.URL.Path, "/"), "/"),
		Heartbeat: heartbeat, ChannelMax: maxChannels, Locale: "en_US",
		Properties: amqp.Table{"product": "Duly", "connection_name": "duly"},
	})
	if err != nil {
		hangUp()
		return nil, err
	}
	s := &session{connection: connection, idle: make(chan *channel, cmp.Or(connection.Config.ChannelMax, maxChannels))}
	for range cap(s.idle) {
		s.idle <- new(channel)
	}
	blockings := connection.NotifyBlocked(make(chan amqp.Blocking, 1))
	background.Go(func(ctx context.Context) {
		defer hangUp()
		s.watch(ctx, blockings)
		defer time.AfterFunc(closeGrace, hangUp).Stop()
		_ = connection.Close() // only a courtesy
	})
	return s, nil
}

func login(server outbound.Server) amqp.Authentication {
	if user := server.URL.User; user != nil {
		password, _ := user.Password()
		return &amqp.PlainAuth{Username: user.Username(), Password: password}
	}
	if server.TLS != nil && len(server.TLS.Certificates) > 0 {
		return &amqp.ExternalAuth{}
	}
	return &amqp.PlainAuth{Username: "guest", Password: "guest"}
}

// watch follows the broker's alarms until the connection or ctx ends.
func (s *session) watch(ctx context.Context, blockings <-chan amqp.Blocking) {
	for {
		select {
		case blocking, open := <-blockings:
			if !open {
				return
			}
			s.blocking.Store(&blocking)
		case <-ctx.Done():
			return
		}
	}
}

func (s *session) Usable() bool { return !s.connection.IsClosed() }

// borrow takes a channel, which must be put back in idle.
func (s *session) borrow(ctx context.Context) (*channel, error) {
	// What is written during an alarm waits unread, with an outcome that nobody can know.
	if blocking := s.blocking.Load(); blocking != nil && blocking.Active {
		return nil, i18n.Errorf("the broker blocks publishers: %s", blocking.Reason)
	}
	select {
	case c := <-s.idle:
		return c, nil
	case <-ctx.Done():
		return nil, i18n.Errorf("timed out behind messages that the broker has not confirmed")
	}
}
