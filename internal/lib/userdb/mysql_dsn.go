package userdb

import (
	"crypto/tls"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
)

func mysqlConfig(dsn secret.DSN, private *tls.Config) (*mysql.Config, error) {
	config, err := parseMySQL(string(dsn))
	switch {
	case err == nil && config.Net == "unix":
		return nil, errSocket
	case err != nil || config.Net != "tcp": // the error's text may quote the password
		return nil, problem.Field("dsn", "must be like mysql://user:password@host:3306/database, with the password percent-encoded, "+
			"or user:password@tcp(host:3306)/database")
	case config.AllowAllFiles || config.MultiStatements:
		return nil, problem.Field("dsn", "may not set allowAllFiles or multiStatements; remove them")
	case len(config.Params) > 0: // the driver would run them as SQL
		first := slices.Min(slices.Collect(maps.Keys(config.Params)))
		return nil, problem.Field("dsn", "may set only the driver's options, not the server's variables; remove %s", problem.Quote(first))
	}
	if private != nil {
		host, _, _ := net.SplitHostPort(config.Addr)
		config.TLS = forHost(private, host)
		config.AllowFallbackToPlaintext = false
	}
	config.DialFunc = outbound.Dialer().DialContext
	config.Logger = new(mysql.NopLogger)
	// An UPDATE counts the rows that it matched, and a statement takes one round trip.
	config.ClientFoundRows = true
	config.InterpolateParams = true
	config.ParseTime = false
	config.ColumnsWithAlias = false
	config.RejectReadOnly = false
	// A TINYINT(1) often holds a status, whose 2 the driver would turn into true.
	if !choosesBooleans(dsn) {
		_ = config.Apply(mysql.TinyInt1IsBool(false))
	}
	if !strings.HasPrefix(config.Collation, "utf8mb4") {
		config.Collation = ""
	}
	return config, config.Apply(mysql.Charset("utf8mb4", config.Collation))
}

func parseMySQL(dsn string) (*mysql.Config, error) {
	if !strings.HasPrefix(dsn, "mysql://") && !strings.HasPrefix(dsn, "mariadb://") {
		return mysql.ParseDSN(dsn)
	}
	address, err := url.Parse(dsn)
	if err != nil {
		return nil, err
	}
	database := url.PathEscape(strings.TrimPrefix(address.Path, "/"))
	config, err := mysql.ParseDSN("tcp(" + address.Host + ")/" + database + "?" + address.Query().Encode())
	if err != nil {
		return nil, err
	}
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	return config, nil
}
