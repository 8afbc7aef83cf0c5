// Package cli is the duly command. Apart from serve, demo and restore, its commands reach a server through package client.
package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/client"
	"github.com/duly-scheduler/duly/internal/lib/tokenfile"
)

const (
	defaultURL = "http://127.0.0.1:7700"
	// retries rides out a blip, yet tells a person within a second that no server is there.
	retries = 2
)

// app is what every command shares: the standard streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer

	url, token, namespace string // as flags gave them; the environment is read on use, so that help never shows it
	json                  bool
	encoding              string
	zone                  zone
}

// Main runs the command that args name, and returns the exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Once the first signal has asked for an orderly end, a second gets the default treatment and kills.
	context.AfterFunc(ctx, stop)

	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	a.takeNamespaceLocale(ctx)
	root := rootCommand(a)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	cmd, err := root.ExecuteContextC(ctx)
	return a.exit(cmd, err)
}

// Commands returns the tree of commands, to be looked at and not run.
func Commands() *cobra.Command { return rootCommand(new(app)) }

func rootCommand(a *app) *cobra.Command {
	root := group("duly", "Duly delivers what comes due, and accounts for all of it", `
duly demo
duly serve
duly apply -f targets.yaml
duly task add order-1042 --target orders --after 30m --payload '{"order": 1042}'
duly ledger`)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(blameCommand)
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	flags := root.PersistentFlags()
	flags.StringVar(&a.url, "url", "", "the server's `URL` (default $DULY_URL, or "+defaultURL+")")
	flags.StringVar(&a.token, "token", "", "the `TOKEN` to call with (default $DULY_TOKEN, or the one your own server saved)")
	flags.StringVar(&a.namespace, "namespace", "", "the `NAME` of the namespace (default $DULY_NAMESPACE, or default)")
	flags.BoolVar(&a.json, "json", false, "print JSON instead of a table")

	section := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, cmd := range commands {
			cmd.GroupID = title
			root.AddCommand(cmd)
		}
	}
	section("Run a server", serveCommand(a), demoCommand(a), backupCommand(a), restoreCommand(a), keyCommand(a))
	section("Keep watch", statusCommand(a), alertCommand(a), watchCommand(a), doctorCommand(a), compareCommand(a))
	section("Tasks", taskCommand(a), replayCommand(a), ledgerCommand(a))
	section("Schedules", scheduleCommand(a), nextCommand(a))
	section("Reminders", reminderCommand(a), inboxCommand(a))
	section("Scans", scanCommand(a), parameterCommand(a))
	section("Definitions", applyCommand(a), getCommand(a), deleteCommand(a), historyCommand(a),
		rollbackCommand(a), schemaCommand(a), targetCommand(a), auditCommand(a))
	section("Access", userCommand(a), tokenCommand(a), namespaceCommand(a))
	root.AddCommand(versionCommand(a))
	root.Version = buildVersion()
	addBuiltins(root)
	finish(root)
	return root
}

func (a *app) serverURL() string { return cmp.Or(a.url, os.Getenv("DULY_URL"), defaultURL) }

// findToken returns the token to call with, or "" if there is none.
func (a *app) findToken() string {
	if token := cmp.Or(a.token, os.Getenv("DULY_TOKEN")); token != "" {
		return token
	}
	token, _ := tokenfile.Find(a.serverURL())
	return token
}

func (a *app) client(options ...client.Option) *client.Client {
	options = append(options, client.WithNamespace(a.namespaceName()), client.WithRetries(retries))
	return client.New(a.serverURL(), a.findToken(), options...)
}

// interruptible gives up on a read that may block, such as one of a terminal, when a signal comes.
func interruptible[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
