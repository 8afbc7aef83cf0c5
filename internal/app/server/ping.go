package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/internal/store"
)

const (
	pingWithin = 10 * time.Second
	// pingAgainAfter keeps the retries under the five a minute that Healthchecks records.
	pingAgainAfter = 15 * time.Second
)

// pinger tells an outside monitor that the node is turning. Silence is the alarm.
type pinger struct {
	*Server
	endpoint *outbound.Endpoint
	every    time.Duration
	next     time.Time
	failing  bool
}

// newPinger returns nil if there is nothing to ping.
func newPinger(s *Server) (p *pinger, err error) {
	if address := strings.TrimSpace(s.config.PingURL); address != "" {
		p = &pinger{Server: s, every: cmp.Or(s.config.PingEvery, DefaultPingEvery)}
		p.endpoint, err = outbound.NewEndpoint(http.MethodGet, secret.URL(address), nil, outbound.Network{}, new(secret.Scrubber))
		if err != nil {
			return nil, errors.New("--ping-url: must be an http or https URL such as https://hc-ping.com/UUID, " +
				"and no link-local or cloud metadata address")
		}
	}
	return p, nil
}

// step logs its own failures, since a loop would try again within a second.
func (p *pinger) step(ctx context.Context) error {
	started := time.Now()
	if started.Before(p.next) || !p.turning() {
		return nil
	}
	err := p.ping(ctx)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && !p.failing:
		p.config.Log.Warn("cannot ping --ping-url; trying again", "error", err)
	case err == nil && p.failing:
		p.config.Log.Info("can ping --ping-url again")
	}
	p.failing = err != nil
	if p.failing {
		p.next = started.Add(min(p.every, pingAgainAfter))
		return nil
	}
	p.next = started.Add(p.every)
	ctx, cancel := context.WithTimeout(ctx, pingWithin)
	defer cancel()
	if err := p.db.Write(ctx, func(tx *store.Tx) error {
		store.MarkPing.Write(tx, store.Mark{At: p.db.Now(), By: p.member.Name})
		return nil
	}); err != nil {
		p.config.Log.Debug("a ping could not be put on record", "error", err)
	}
	return nil
}

func (p *pinger) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, pingWithin)
	defer cancel()
	defer p.endpoint.Close()
	reply, err := p.endpoint.Do(ctx, outbound.Request{Method: http.MethodGet})
	if errors.Is(err, outbound.ErrNoAnswer) {
		return outbound.ErrNoAnswer // the rest may quote the reply
	} else if err != nil {
		return err
	}
	return judgePing(reply)
}

// judgePing compares the whole body, since Healthchecks answers 200 to some pings that it drops.
// It quotes no other body, which may repeat the URL.
func judgePing(reply outbound.Reply) error {
	switch body := strings.TrimSpace(string(reply.Body)); {
	case reply.Status/100 != 2:
		return fmt.Errorf("the answer was HTTP %d; check the URL, and that its check exists", reply.Status)
	case body == "OK", body == "Created" && reply.Status == http.StatusCreated, body == "" && reply.Whole:
		return nil
	case body == "OK (not found)":
		return errors.New("the monitor has no such check; check the URL")
	case body == "OK (rate limited)":
		return errors.New("the monitor dropped it as one too many; raise --ping-every")
	}
	return fmt.Errorf("the answer was HTTP %d, but its body was neither OK nor empty; check the URL", reply.Status)
}
