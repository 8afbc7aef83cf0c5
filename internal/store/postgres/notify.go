package postgres

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/duly-scheduler/duly/internal/store"
)

const (
	notifyChannel = "duly"
	// notifyGap is the least time between notifications. NOTIFY takes a server-wide lock as it commits,
	// which is why it is sent apart from the transactions that cause it, and seldom.
	notifyGap = 20 * time.Millisecond
	// notifyBytes keeps a payload under PostgreSQL's limit of 8,000.
	notifyBytes = 7000
)

// notifier carries signals between nodes with NOTIFY. It may lose any of them.
type notifier struct {
	pool *pgxpool.Pool
	host store.Host
	log  *slog.Logger
	// self marks this node's notifications, so that it can ignore them.
	self   string
	wake   chan struct{}
	cancel context.CancelFunc
	loops  sync.WaitGroup

	mu sync.Mutex
	// pending has the least value of the signals that are still to be sent, by topic and key.
	pending map[store.Signal]int64
	// hangUp ends the connection that listens. It is nil before the first.
	hangUp context.CancelFunc
}

func startNotifier(pool *pgxpool.Pool, host store.Host, log *slog.Logger) *notifier {
	ctx, cancel := context.WithCancel(context.Background())
	n := &notifier{pool: pool, host: host, log: log, self: rand.Text(), wake: make(chan struct{}, 1), cancel: cancel}
	n.repeat(ctx, notifyGap, n.send)
	n.repeat(ctx, time.Second, n.listen)
	return n
}

func (n *notifier) stop() {
	n.cancel()
	n.loops.Wait()
}

func (n *notifier) repeat(ctx context.Context, gap time.Duration, step func(context.Context) error) {
	n.loops.Go(func() {
		for ctx.Err() == nil {
			if err := step(ctx); err != nil {
				n.log.Debug("signals between nodes are interrupted", "error", err)
			}
			select {
			case <-time.After(gap):
			case <-ctx.Done():
			}
		}
	})
}

func (n *notifier) add(s store.Signal) {
	key := store.Signal{Topic: s.Topic, Key: s.Key}
	n.mu.Lock()
	if n.pending == nil {
		n.pending = map[store.Signal]int64{}
	}
	if value, ok := n.pending[key]; !ok || s.Value < value {
		n.pending[key] = s.Value
	}
	n.mu.Unlock()
	select {
	case n.wake <- struct{}{}:
	default:
	}
}

func (n *notifier) send(ctx context.Context) error {
	select {
	case <-n.wake:
	case <-ctx.Done():
		return nil
	}
	n.mu.Lock()
	pending := n.pending
	n.pending = nil
	n.mu.Unlock()

	payloads := n.encode(pending)
	ctx, cancel := context.WithTimeout(ctx, connectLimit)
	defer cancel()
	_, err := n.pool.Exec(ctx, `SELECT pg_notify($1, payload) FROM unnest($2::text[]) AS payload`, notifyChannel, payloads)
	return err
}

// encode writes signals as "SENDER;TOPIC KEY VALUE;TOPIC KEY VALUE", in as many payloads as they need.
func (n *notifier) encode(signals map[store.Signal]int64) []string {
	var payloads []string
	payload := n.self
	for s, value := range signals {
		if len(payload) > notifyBytes {
			payloads = append(payloads, payload)
			payload = n.self
		}
		payload += fmt.Sprintf(";%d %d %d", s.Topic, s.Key, value)
	}
	return append(payloads, payload)
}

// reconnect makes it listen on a new connection. A server that has vanished or been demoted would just stay silent.
func (n *notifier) reconnect() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.hangUp != nil {
		n.hangUp()
	}
}

func (n *notifier) listen(ctx context.Context) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	n.mu.Lock()
	n.hangUp = hangUp
	n.mu.Unlock()

	config := n.pool.Config().ConnConfig
	if config.DefaultQueryExecMode != pgx.QueryExecModeCacheStatement {
		// Behind a pooler, LISTEN would stay on a server connection that others go on to use.
		<-ctx.Done()
		return nil
	}
	if err := n.pool.Config().BeforeConnect(ctx, config); err != nil {
		return err
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `LISTEN `+notifyChannel); err != nil {
		return err
	}
	for {
		notification, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		n.receive(notification.Payload)
	}
}

func (n *notifier) receive(payload string) {
	sender, list, _ := strings.Cut(payload, ";")
	if sender == n.self {
		return
	}
	for item := range strings.SplitSeq(list, ";") {
		var s store.Signal
		if _, err := fmt.Sscan(item, &s.Topic, &s.Key, &s.Value); err == nil {
			n.host.Deliver(s)
		}
	}
}
