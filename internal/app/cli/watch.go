package cli

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/app/watchdog"
	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/feature/health"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/manifest"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// watchRun is one call of duly watch.
type watchRun struct {
	*app
	knowsLocale            bool
	dog                    watchdog.Notifier
	every, grace           time.Duration
	notify, to, secretsDir string
	routes                 *watchdog.Routes
}

func watchCommand(a *app) *cobra.Command {
	w := &watchRun{
		app: a, every: 15 * time.Second, grace: health.DefaultGrace,
		dog: watchdog.Notifier{For: 30 * time.Second, Repeat: 30 * time.Minute},
	}
	var once, test bool
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Watch a server from another host, and tell someone when it is not well",
		Long: `Watch a server from another host. It notices a server that is gone, one that answers while its
dispatcher or scheduler is stuck, and a run that never began. It needs a token that may read, and no store.

The file of --notify holds targets of any message type, or of the type http. They are tried in order:

  kind: Target
  name: ops
  type: slack
  url: ${secret.SLACK_URL}`,
		Example: `
duly watch --url https://duly.example.com --notify ops.yaml
duly watch --notify mail.yaml --to ops@example.com --test
duly watch --once`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if w.notify == "" && (test || w.to != "") {
				return usageErrorf("--test and --to need --notify, with a file of targets")
			}
			switch err := w.prepare(cmd.Context()); {
			case err != nil:
				return err
			case test:
				return w.test(cmd.Context())
			case once:
				return w.once(cmd.Context())
			}
			w.keepWatch(cmd.Context())
			return nil
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&once, "once", false, "check once, and exit with 0 only if all is well")
	flags.BoolVar(&test, "test", false, "send a test message through every target of --notify, and exit")
	flags.Var(setter(func(path string) error {
		if w.notify != "" || path == "" {
			return errors.New("name exactly one file or folder")
		}
		w.notify = path
		return nil
	}), "notify", "a `FILE` with the targets to tell")
	a.encodingFlag(cmd)
	textFlag(cmd, &w.to, "to", "whom to tell: an `ADDRESS`, or the name of a Contact in the file (default its only one)")
	flags.Var(atLeast{&w.every, 100 * time.Millisecond}, "every", "how often to check")
	flags.Var(atLeast{&w.dog.For, 0}, "for", "how long a fault must last before it is told")
	flags.Var(atLeast{&w.dog.Repeat, time.Second}, "repeat", "how often a fault that lasts is told again")
	flags.Var(atLeast{&w.grace, time.Millisecond}, "grace", "how late a run may be in beginning")
	choiceFlag(cmd, &w.dog.Language, "language", "the `LANGUAGE` of the messages", []i18n.Language{i18n.English, i18n.Chinese})
	textFlag(cmd, &w.dog.Name, "name", "this watchdog's `NAME` (default the host's)")
	flags.StringVar(&w.secretsDir, "secrets-dir", "", "a `DIR` with a file for each ${secret.NAME}")
	a.zoneFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("once", "test")
	must(cmd.MarkFlagFilename("notify", "yaml", "yml", "json"))
	return cmd
}

// prepare finds at the start whatever would keep a message from being sent later.
func (w *watchRun) prepare(ctx context.Context) error {
	address, err := url.Parse(w.serverURL())
	if err != nil || !channel.WebURL(address.Scheme+"://"+address.Host) || strings.ContainsAny(w.serverURL(), "?#") {
		return usageErrorf("--url must look like http://127.0.0.1:7700 or https://duly.example.com")
	}
	address.User = nil
	host, _ := os.Hostname()
	if !cluster.Word.MatchString(host) {
		host = "watchdog"
	}
	w.dog.URL = address.String()
	w.dog.Name = cmp.Or(w.dog.Name, host)
	w.dog.Zone = w.zone.location
	w.dog.Tell = w.tell
	w.dog.Status = w.inNamespace("duly status")
	if !cluster.Word.MatchString(w.dog.Name) {
		return usageErrorf("--name: %q must be up to 100 letters, digits and ._:=/@-", w.dog.Name)
	}
	if info, err := os.Stat(w.secretsDir); w.secretsDir != "" && (err != nil || !info.IsDir()) {
		return usageErrorf("--secrets-dir: %s is not a folder; give the one that holds a file for each secret", w.secretsDir)
	}
	if w.notify == "" {
		return nil
	}
	set, err := interruptible(ctx, func() (*manifest.Set, error) { return w.loadManifest(w.notify) })
	if err == nil {
		w.routes, err = watchdog.NewRoutes(server.Targets(w.secretsDir), set, w.to)
	}
	return err
}

// learnLocale takes from the namespace what no flag has given. It keeps asking until the server has answered once.
func (w *watchRun) learnLocale(ctx context.Context) {
	if w.knowsLocale {
		return
	}
	defaults, answered := w.askLocale(ctx)
	w.knowsLocale = answered
	w.dog.Language = cmp.Or(w.dog.Language, defaults.Language)
	w.dog.Zone = cmp.Or(w.dog.Zone, defaults.Zone)
}

// check looks for the token each time, since a server on this host saves its own only as it starts.
func (w *watchRun) check(ctx context.Context) wire.Health {
	var known secret.Scrubber
	known.Add(strings.TrimSpace(w.findToken()))
	server := w.client(client.WithLanguage(string(w.dog.Language)))
	query := wire.HealthQuery{Grace: wire.DurationOf(w.grace), Watcher: w.dog.Name}
	health := watchdog.Check(i18n.WithReader(ctx, w.dog.Language), server, query, &known)
	if health.Node != "" { // a server that has not answered would only hold up the alarm
		w.learnLocale(ctx)
	}
	return health
}

func (w *watchRun) show(health wire.Health, prefix string) error {
	var text strings.Builder
	if health.Well {
		text.WriteString(linef("%s%s", prefix, w.dog.Well()))
	}
	for _, f := range health.Faults {
		text.WriteString(linef("%s%s", prefix, w.dog.Line(f)))
	}
	return w.print(health, text.String())
}

func (w *watchRun) stamp() string { return w.dog.Time(time.Now()) + "  " }

func (w *watchRun) tell(ctx context.Context, id string, message wire.Message) error {
	if w.routes == nil {
		return nil
	}
	for result := range w.routes.Send(ctx, id, message) {
		if result.Accepted() {
			w.notef("%sTold through %s: %s", w.stamp(), result.Target, message.Title)
			return nil
		}
		w.notef("%sCould not tell through %s: %s: %s", w.stamp(), result.Target, result.Outcome, result.Detail)
	}
	return errors.New("nobody was told, since no target accepted the message")
}

// test tries every target, since a second route that does not work is found out too late otherwise.
func (w *watchRun) test(ctx context.Context) error {
	w.learnLocale(ctx)
	results := slices.Collect(w.routes.Send(ctx, uuid.NewString(), w.dog.Test(time.Now())))
	var t table
	var err error
	t.add("TARGET", "OUTCOME", "DETAIL")
	for _, result := range results {
		t.add(result.Target, string(result.Outcome), result.Detail)
		if !result.Accepted() {
			err = errors.New("not every target accepted the message")
		}
	}
	return errors.Join(w.print(wire.List[watchdog.Result]{Items: results}, t.flush()), err)
}

func (w *watchRun) once(ctx context.Context) error {
	now := time.Now()
	health := w.check(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err := w.show(health, "")
	if health.Well {
		return err
	}
	return errors.Join(errors.New(w.dog.URL+" is not well"), err, w.tell(ctx, uuid.NewString(), w.dog.Alarm(now, now, health.Faults)))
}

// keepWatch prints what changes, until ctx ends. Nothing else stops it.
func (w *watchRun) keepWatch(ctx context.Context) {
	if w.routes == nil {
		w.notef("Nobody will be told of a fault. Give --notify a file of targets.")
	}
	w.dog.Slack = w.every / 10
	ticker := time.NewTicker(w.every)
	defer ticker.Stop()
	var shown *wire.Health
	for {
		now := time.Now()
		health := w.check(ctx)
		if ctx.Err() != nil {
			return
		}
		if shown == nil || !slices.Equal(shown.Faults, health.Faults) {
			shown = &health
			_ = w.show(health, w.stamp()) // a full disk is no reason to stop watching
		}
		if err := w.dog.Observe(ctx, now, health.Faults); err != nil {
			w.notef("%s%v; trying again at the next check", w.stamp(), err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}
