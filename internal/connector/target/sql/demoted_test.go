package sql

import (
	stdsql "database/sql"
	"net"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/connector/target/brokertest"
	"github.com/duly-scheduler/duly/internal/lib/userdb/userdbtest"
	"github.com/duly-scheduler/duly/wire"
)

const second = `{"id": 2, "qty": 1, "sku": "7"}`

// ownMariaDB starts a server that a test may demote. It returns its address, and a connection as its root.
func ownMariaDB(t *testing.T) (address string, root *stdsql.DB) {
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin") // where Debian keeps servers
	// A socket's path must be shorter than those of t.TempDir.
	dir, err := os.MkdirTemp("", "duly-server-") //nolint:usetesting // see above
	brokertest.Must(t, err)
	t.Cleanup(func() { brokertest.Must(t, os.RemoveAll(dir)) })
	me, err := user.Current()
	brokertest.Must(t, err)
	options := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--user=" + me.Username, "--innodb-log-file-size=8M"}
	install := exec.Command("mariadb-install-db", append(options, "--skip-test-db", "--auth-root-authentication-method=normal")...)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, output)
	}

	free, err := net.Listen("tcp", "127.0.0.1:0")
	brokertest.Must(t, err)
	address = free.Addr().String()
	brokertest.Must(t, free.Close())
	host, port, _ := net.SplitHostPort(address)
	socket := filepath.Join(dir, "socket")
	server := exec.Command("mariadbd",
		append(options, "--bind-address="+host, "--port="+port, "--socket="+socket, "--skip-name-resolve")...)
	brokertest.Must(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill() // it may have ended already
		_ = server.Wait()
	})

	root, err = stdsql.Open("mysql", "root@unix("+socket+")/?multiStatements=true")
	brokertest.Must(t, err)
	t.Cleanup(func() { root.Close() })
	for deadline := time.Now().Add(time.Minute); root.Ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("MariaDB did not start")
		}
	}
	return address, root
}

func TestADemotedMySQLServerIsLeft(t *testing.T) {
	promoted := userdbtest.MySQL(t)
	dsn, err := url.Parse(promoted.DSN)
	brokertest.Must(t, err)
	promotedAddress, name := dsn.Host, dsn.Path[1:]
	password, _ := dsn.User.Password()
	oldAddress, old := ownMariaDB(t)
	_, err = old.Exec("CREATE DATABASE " + name + "; CREATE TABLE " + name + ".orders AS SELECT 1 AS id, 'pending' AS status;" +
		"GRANT ALL ON " + name + ".* TO " + dsn.User.Username() + "@'127.0.0.1' IDENTIFIED BY '" + password + "'")
	brokertest.Must(t, err)

	proxy := brokertest.NewProxy(t)
	proxy.Forward(oldAddress)
	dsn.Host = proxy.Address
	c := shop(t, promoted, map[string]any{"dsn": dsn.String()},
		`"statements": [{"sql": "UPDATE orders SET status = 'closed' WHERE id = :id"}]`)
	expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeAccepted, "")

	_, err = old.Exec("SET GLOBAL read_only = ON")
	brokertest.Must(t, err)
	for range 2 { // on the connection that it had, and on a new one
		expect(t, c.Send(t.Context(), delivery("b", second)), wire.OutcomeThrottled, "1290")
	}
	proxy.Move(promotedAddress)
	expect(t, c.Send(t.Context(), delivery("b", second)), wire.OutcomeAccepted, "")
	has(t, promoted, "SELECT id FROM orders WHERE status = 'closed'", 2)
}

func TestAConnectionThatHasBecomeReadOnlyIsDropped(t *testing.T) {
	userdbtest.Each(t, func(t *testing.T, db *testDB) {
		if db.Type == "sqlite" {
			return // it has no server to demote
		}
		db.Run(db.Pick(
			"CREATE PROCEDURE demote(id INT) LANGUAGE plpgsql AS 'BEGIN IF id = 1 THEN SET default_transaction_read_only = on; "+
				"END IF; END'",
			"CREATE PROCEDURE demote(id INT) IF id = 1 THEN SET SESSION TRANSACTION READ ONLY; END IF", ""))
		c := shop(t, db, nil, `"statements": [{"sql": "UPDATE orders SET status = 'closed' WHERE id = :id"}, {"sql": "CALL demote(:id)"}]`)
		expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeAccepted, "")
		expect(t, c.Send(t.Context(), delivery("b", second)), wire.OutcomeThrottled, db.Pick("25006", "1792", ""))
		expect(t, c.Send(t.Context(), delivery("b", second)), wire.OutcomeAccepted, "")
		has(t, db, "SELECT COUNT(*) FROM orders WHERE status = 'closed'", 2)
	})
}

func TestTasksWaitForAPostgreSQLServerThatTakesWrites(t *testing.T) {
	db := userdbtest.Postgres(t)
	dsn, err := url.Parse(db.DSN)
	brokertest.Must(t, err)
	db.SetMaxOpenConns(1) // its one connection stays writable
	c := shop(t, db, nil, withReceipts)
	db.Run("ALTER DATABASE " + dsn.Path[1:] + " SET default_transaction_read_only = on")
	expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeThrottled, "takes no writes")
	db.Run("ALTER DATABASE " + dsn.Path[1:] + " RESET default_transaction_read_only")
	expect(t, c.Send(t.Context(), delivery("a", first)), wire.OutcomeAccepted, "")
}
