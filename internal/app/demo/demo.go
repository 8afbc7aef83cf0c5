// Package demo runs a server with a sample receiver, tasks, schedules, reminders and a scan, all on loopback.
package demo

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/uuid"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/core/auth"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/lib/tokenfile"
)

// Config is how the demo is run.
type Config struct {
	// DB is empty for a store that is thrown away at the end.
	DB         string
	Listen     string
	AdminToken string
	// Command is how the reader runs duly.
	Command string
	Version string
	Out     io.Writer
	Log     *slog.Logger
}

// Run runs the demo until ctx ends.
func Run(ctx context.Context, config Config) error {
	if host, _, _ := net.SplitHostPort(config.Listen); host != "localhost" && !net.ParseIP(host).IsLoopback() {
		return fmt.Errorf("the demo prints its admin token, so it listens on loopback only; give --listen an address such as %s",
			server.DefaultListen)
	}
	if config.DB == "" {
		dir, err := os.MkdirTemp("", "duly-demo-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		config.DB = filepath.Join(dir, "duly.db")
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	signingKey := "whsec_" + base64.StdEncoding.EncodeToString(key)
	r, err := startReceiver(ctx, signingKey, config.Out)
	if err != nil {
		return err
	}
	defer r.close()

	if strings.Contains(config.DB, "://") && os.Getenv(keyring.Variable) == "" {
		// Such a store takes no secret in place.
		if err := os.Setenv("DULY_SECRET_DEMO", signingKey); err != nil {
			return err
		}
		signingKey = `"${secret.DEMO}"`
	}
	token := cmp.Or(config.AdminToken, auth.NewSecret())
	code := strings.ToLower(rand.Text())
	node, err := server.Start(ctx, server.Config{
		DB: config.DB, Listen: config.Listen, Node: "demo", AdminToken: token, EncryptionKey: os.Getenv(keyring.Variable),
		DemoCode: code, Program: config.Command, Version: config.Version, Log: config.Log,
	})
	if err != nil {
		return err
	}
	defer lendToken(node.URL(), token, config.Log)()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stopped := make(chan error, 1)
	go func() { stopped <- node.Run(ctx) }()

	r.print(welcome(config.Command, node.URL(), token, code))
	err = addSamples(ctx, client.New(node.URL(), token), r.url, signingKey)
	if err != nil {
		stop()
	}
	return errors.Join(err, <-stopped)
}

// lendToken lets this user's command line find the token, until the returned function is called.
func lendToken(serverURL, token string, log *slog.Logger) (takeBack func()) {
	id := uuid.NewString()
	address, err := url.Parse(serverURL)
	if err == nil {
		_, err = tokenfile.Save(id, token)
	}
	if err == nil {
		err = tokenfile.Announce(address.Host, id)
	}
	if err != nil {
		log.Warn("the command line will need DULY_TOKEN", "error", err)
		return func() {}
	}
	return func() {
		if err := tokenfile.Forget(id); err != nil {
			log.Warn("the demo's token file could not be removed", "error", err)
		}
	}
}

func welcome(command, serverURL, token, code string) string {
	return fmt.Sprintf(`Duly is running at %[2]s, with a sample receiver. Ctrl-C stops both.

Start in the console. This link signs you in, for as long as the demo runs:

  %[2]s%[4]s

Five jobs are under way. See them there, or in another terminal:

  export DULY_URL=%[2]s DULY_TOKEN=%[3]s

  1. Bookings        %[1]s task list --target bookings
  2. Unpaid orders   %[1]s ledger --target close-order
  3. Reminders       %[1]s inbox ada
  4. Follow-ups      %[1]s scan findings follow-ups
  5. Review, watch   %[1]s scan findings overdue-invoices; %[1]s scan findings page-watch

One booking will be refused, and an alert will say so. Mend that, then set a task of your own:

  %[1]s replay --target bookings
  curl $DULY_URL/v1/tasks -H "Authorization: Bearer $DULY_TOKEN" \
    -d '{"id": "booking-42", "target": "bookings", "after": "5s", "payload": {"guest": "Lin"}}'

The receiver prints what arrives. The first booking is due in two seconds.

`, command, serverURL, token, auth.LinkPath+code)
}
