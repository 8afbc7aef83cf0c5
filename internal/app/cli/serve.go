package cli

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
	"github.com/duly-scheduler/duly/wire"
)

func serveCommand(a *app) *cobra.Command {
	config := server.Config{
		Lease: server.DefaultLease, Drain: server.DefaultDrain, Retention: server.DefaultRetention, PingEvery: server.DefaultPingEvery,
		Version: buildVersion(),
	}
	var logging logFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a server",
		Long: `Run a server: on an SQLite file, or as one of any number of nodes on PostgreSQL.

Each flag is also an environment variable: --db is DULY_DB, --secrets-dir is DULY_SECRETS_DIR.
DULY_ADMIN_TOKEN gives the admin token. Without it the first start makes one, and saves it where
this user's command line finds it. SIGTERM or Ctrl-C gives the sends under way --drain to finish, and then stops.

DULY_ENCRYPTION_KEY encrypts the secrets in definitions. On SQLite the first start makes a key beside the store instead.`,
		Example: `
duly serve
duly serve --db postgres://duly@db.example.com/duly --listen :7700 --tls-cert cert.pem --tls-key key.pem`,
		Args: arguments,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := flagsFromEnvironment(cmd); err != nil {
				return err
			}
			for _, word := range config.Labels {
				if !cluster.Word.MatchString(word) {
					return usageErrorf("--labels: %q must be up to 100 letters, digits and ._:=/@-", word)
				}
			}
			if config.Node != "" && !cluster.Word.MatchString(config.Node) {
				return usageErrorf("--node: %q must be up to 100 letters, digits and ._:=/@-", config.Node)
			}
			if err := resolveFolders(config.AllowFiles); err != nil {
				return err
			}
			config.Log, err = logging.logger(a.stderr)
			if err != nil {
				return err
			}
			config.AdminToken = adminToken()
			config.EncryptionKey = os.Getenv(keyring.Variable)
			if config.Definitions != "" {
				config.Encoding = a.fileEncoding()
			}
			node, err := server.Start(cmd.Context(), config)
			if err != nil {
				return err
			}
			return node.Run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.DB, "db", server.DefaultDB, "the store: an SQLite `FILE`, or a postgres:// URL")
	flags.StringVar(&config.Listen, "listen", server.DefaultListen, "the `ADDRESS` to listen on")
	flags.StringVar(&config.Node, "node", "", "this node's `NAME` (default the host's name and the port)")
	flags.StringSliceVar(&config.Labels, "labels", nil, "this node's labels, as `a,b`")
	flags.Var(atLeast{&config.Lease, 500 * time.Millisecond}, "lease", "how long a silent node keeps its work before others take it over")
	flags.Var(atLeast{&config.Drain, time.Millisecond}, "drain",
		"how long a shutdown waits for the sends under way, before it interrupts them")
	flags.Var(atLeast{&config.Retention, time.Second}, "retention", "how long finished tasks are kept, and their ids de-duplicate")
	flags.StringVar(&config.PublicURL, "public-url", "",
		"the `URL` at which people reach this server, for the links in reminders and alerts")
	flags.StringVar(&config.Definitions, "config", "", "a `FILE` or folder of definitions to apply at start")
	a.encodingFlag(cmd)
	flags.StringVar(&config.SecretsDir, "secrets-dir", "", "a `DIR` with a file for each ${secret.NAME}")
	flags.BoolVar(&config.AllowCommands, "allow-commands", false, "let targets of the type command run programs on this node, as this user")
	flags.StringSliceVar(&config.AllowFiles, "allow-files", nil,
		"let file and SQLite sources use what is in this `DIR`; repeat it, or use commas, for more")
	flags.StringVar(&config.PingURL, "ping-url", "", "a Healthchecks-style `URL` to ping, only while this node's loops are turning")
	flags.Var(atLeast{&config.PingEvery, 100 * time.Millisecond}, "ping-every", "how often to ping --ping-url")
	flags.StringVar(&config.TLSCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	flags.StringVar(&config.TLSKey, "tls-key", "", "the certificate's key, a PEM `FILE`")
	flags.StringSliceVar(&config.TrustedProxies, "trusted-proxies", nil,
		"believe X-Forwarded-For from these `NETWORKS`, to tell apart those who sign in")
	flags.StringVar(&config.SSO.Issuer, "oidc-issuer", "", "sign people in through the OpenID Connect provider at this `URL`")
	flags.StringVar(&config.SSO.ClientID, "oidc-client-id", "", "the `ID` that the provider gave Duly")
	flags.StringVar(&config.SSO.ClientSecret, "oidc-client-secret", "",
		"its `SECRET`; prefer DULY_OIDC_CLIENT_SECRET, which other users cannot see")
	flags.StringSliceVar(&config.SSO.Allow, "oidc-allow", nil,
		"let in everyone at a domain, as `DOMAIN=ROLE` or DOMAIN=NAMESPACE/ROLE (default only users added with --sso)")
	flags.StringVar(&logging.level, "log-level", "info", "the least `LEVEL` that is logged: debug, info, warn or error")
	flags.StringVar(&logging.format, "log-format", "text", "the log's `FORMAT`: text or json")
	return cmd
}

// resolveFolders makes the paths of --allow-files absolute.
func resolveFolders(paths []string) (err error) {
	for i, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			return usageErrorf("--allow-files: %q is not a folder that this user can reach; make it first, "+
				"or give the folder that holds your files", path)
		}
		paths[i], err = filepath.Abs(path)
		if err != nil {
			return err
		}
	}
	return nil
}

func adminToken() string { return strings.TrimSpace(os.Getenv("DULY_ADMIN_TOKEN")) }

// FlagVariable names the environment variable that stands for a flag of serve.
func FlagVariable(flag *pflag.Flag) string {
	return "DULY_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// flagsFromEnvironment sets each of a command's own flags that was not given from its variable.
func flagsFromEnvironment(cmd *cobra.Command) (err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		variable := FlagVariable(flag)
		if value := os.Getenv(variable); value != "" && !flag.Changed && err == nil {
			if invalid := flag.Value.Set(value); invalid != nil {
				err = usageErrorf("%s: %v", variable, invalid)
			}
		}
	})
	return err
}

// atLeast is a flag that holds a duration with a lower bound.
type atLeast struct {
	value *time.Duration
	least time.Duration
}

func (f atLeast) Type() string   { return "DURATION" }
func (f atLeast) String() string { return string(wire.DurationOf(*f.value)) }

func (f atLeast) Set(text string) (err error) {
	*f.value, err = timeparse.Duration(text)
	if err == nil && *f.value < f.least {
		return fmt.Errorf("must be at least %s", wire.DurationOf(f.least))
	}
	return err
}

type logFlags struct{ level, format string }

func (f logFlags) logger(w io.Writer) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.level)) != nil {
		return nil, usageErrorf("--log-level must be debug, info, warn or error")
	}
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if attr.Value.Kind() == slog.KindTime {
			attr.Value = slog.TimeValue(attr.Value.Time().UTC())
		}
		return attr
	}}
	switch f.format {
	case "text":
		return slog.New(slog.NewTextHandler(w, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(w, options)), nil
	}
	return nil, usageErrorf("--log-format must be text or json")
}
