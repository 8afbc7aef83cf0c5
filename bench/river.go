package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite"
)

// riverArgs are exactly the payload. River is spared the cost of unique ids, and of signing.
type riverArgs struct{ json.RawMessage }

func (riverArgs) Kind() string { return "post" }

// riverPeer is River as a library in this process, tuned for speed.
type riverPeer[Tx any] struct {
	client    *river.Client[Tx]
	closePool func()
}

func (b *bench) startRiver(s store) scheduler {
	if s.kind == sqlite {
		db := must(sql.Open("sqlite", "file:"+s.address+"?_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=busy_timeout(10000)"))
		db.SetMaxOpenConns(1) // as its driver advises
		return newRiver(riversqlite.New(db), b.receiver.url, func() { check(db.Close()) })
	}
	config := must(pgxpool.ParseConfig(s.address))
	config.MaxConns = 32
	pool := must(pgxpool.NewWithConfig(context.Background(), config))
	return newRiver(riverpgxv5.New(pool), b.receiver.url, pool.Close)
}

func newRiver[Tx any](driver riverdriver.Driver[Tx], url string, closePool func()) scheduler {
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: log})).Migrate(context.Background(), rivermigrate.DirectionUp, nil))
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(_ context.Context, j *river.Job[riverArgs]) error {
		return send(http.MethodPost, url, "", compact(j.EncodedArgs), nil)
	}))
	client := must(river.NewClient(driver, &river.Config{
		Logger: log, Workers: workers, FetchCooldown: time.Millisecond, FetchPollInterval: time.Millisecond,
		Queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2000}},
	}))
	check(client.Start(context.Background()))
	return &riverPeer[Tx]{client, closePool}
}

// compact undoes the spaces that jsonb adds. The payload's keys are in the order that jsonb keeps.
func compact(payload []byte) []byte { return bytes.ReplaceAll(payload, []byte(" "), nil) }

func (r *riverPeer[Tx]) create(j job) error {
	_, err := r.client.Insert(context.Background(), riverArgs{j.payload()}, &river.InsertOpts{ScheduledAt: j.due})
	return err
}

func (r *riverPeer[Tx]) createBatch(jobs []job) error {
	params := make([]river.InsertManyParams, len(jobs))
	for i, j := range jobs {
		params[i] = river.InsertManyParams{Args: riverArgs{j.payload()}, InsertOpts: &river.InsertOpts{ScheduledAt: j.due}}
	}
	_, err := r.client.InsertManyFast(context.Background(), params)
	return err
}

func (*riverPeer[Tx]) allowance() time.Duration { return 170 * time.Microsecond }

// notice lets River's scheduler, which looks ahead every five seconds, make the jobs available in time.
func (*riverPeer[Tx]) notice() time.Duration { return 5 * time.Second }

func (r *riverPeer[Tx]) close() {
	check(r.client.Stop(context.Background()))
	r.closePool()
}
