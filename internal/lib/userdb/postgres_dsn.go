package userdb

import (
	"crypto/tls"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

// postgresKeys leaves out every setting that names a file.
var postgresKeys = []string{
	"host", "port", "dbname", "user", "password", "sslmode", "sslnegotiation", "sslsni", "channel_binding", "require_auth",
	"connect_timeout", "target_session_attrs", "application_name", "search_path", "options",
}

var errSocket = problem.Field("dsn", "must name a host to reach by TCP, such as 127.0.0.1; a socket's file cannot be used")

func postgresConfig(dsn secret.DSN, private *tls.Config, options Options) (*pgconn.Config, error) {
	_, err := pgconn.ParseConfigWithOptions(string(dsn), pgconn.ParseConfigOptions{ConnStringAllowedKeys: postgresKeys})
	var config *pgconn.Config
	if err == nil {
		config, err = pgconn.ParseConfig(withoutDefaults(dsn))
	}
	if err != nil { // whose text may quote the password
		return nil, problem.Field("dsn", "must be like postgres://user:password@host:5432/database, with the password percent-encoded, "+
			"and may set only %s; give certificates under tls",
			problem.Choices(postgresKeys))
	}
	first := &pgconn.FallbackConfig{Host: config.Host, TLSConfig: config.TLSConfig}
	for _, server := range append(config.Fallbacks, first) {
		if network, _ := pgconn.NetworkAddress(server.Host, server.Port); network != "tcp" {
			return nil, errSocket
		}
		if private != nil {
			server.TLSConfig = forHost(private, server.Host)
		}
	}
	config.TLSConfig = first.TLSConfig
	config.DialFunc = outbound.Dialer().DialContext
	maps.DeleteFunc(config.RuntimeParams, func(_, value string) bool { return value == "" })
	// PgBouncer passes on each of these.
	maps.Copy(config.RuntimeParams, map[string]string{
		"timezone": options.zoneOrUTC().String(), "datestyle": "ISO", "client_encoding": "UTF8", "standard_conforming_strings": "on",
	})
	return config, nil
}

// withoutDefaults keeps the credentials in this node's environment and home, which may be its store's, from another server.
func withoutDefaults(dsn secret.DSN) string {
	settings := []string{"application_name=duly", "passfile=''", "sslcert=''", "sslkey=''", "sslrootcert=''", "options=''"}
	if !dsn.HasPassword() {
		settings = append(settings, "password=''")
	}
	text := string(dsn)
	if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		return strings.Join(settings, " ") + " " + text
	}
	// A password may have a question mark.
	host := strings.Index(text, "//") + 2
	if at := strings.IndexAny(text[host:], "@/"); at >= 0 {
		host += at
	}
	address, own, _ := strings.Cut(text[host:], "?")
	return text[:host] + address + "?" + strings.ReplaceAll(strings.Join(settings, "&"), "''", "") + strings.TrimSuffix("&"+own, "&")
}

func forHost(config *tls.Config, host string) *tls.Config {
	config = config.Clone()
	if config.ServerName == "" {
		config.ServerName = host
	}
	return config
}
