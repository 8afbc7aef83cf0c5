//go:build linux

package e2e

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

const (
	nobodyID           = 65534
	postgresSlots      = 60
	tooManyConnections = "53300"
	// PostgreSQL's ways to stop. The immediate one is a crash: the next start recovers from the log.
	fastStop, immediateStop = syscall.SIGINT, syscall.SIGQUIT
)

// ownPostgres is a server that one test starts and may break. testdata/clock.c gives it a clock of its own.
type ownPostgres struct {
	*process
	t                 *testing.T
	bin, dir, address string
	clockLibrary      string
	clock             *storeClock
}

func postgresURL(address string) string {
	return "postgres://duly@" + address + "/postgres?sslmode=disable"
}

func newOwnPostgres(t *testing.T) *ownPostgres {
	p := placeForPostgres(t)
	supervise(t, unprivileged(p.dir, filepath.Join(p.bin, "initdb"), "-D", "data", "-U", "duly", "-A", "trust", "-E", "UTF8",
		"--no-locale", "--no-sync")).exits(0)
	p.start()
	return p
}

// placeForPostgres returns a server that has no data yet.
func placeForPostgres(t *testing.T) *ownPostgres {
	p := &ownPostgres{t: t, bin: storetest.Need(t, "DULY_TEST_POSTGRES_BIN"), dir: unprivilegedDir(t), address: lastingAddress(t)}
	p.clock = newStoreClock(t, p.dir)
	p.clockLibrary = filepath.Join(p.dir, "clock.so")
	compile := exec.Command(storetest.Need(t, "DULY_TEST_CC"),
		"-shared", "-fPIC", fmt.Sprintf("-DCLOCK_FILE=%q", p.clock.file), "-o", p.clockLibrary, "testdata/clock.c")
	supervise(t, compile).exits(0)
	must(t, os.Chmod(p.clockLibrary, 0o755)) // the server may run as another user
	return p
}

func (p *ownPostgres) start() {
	p.t.Helper()
	host, port, _ := net.SplitHostPort(p.address)
	// No drill cuts the power, so syncs would only cost time. A short log keeps recovery short.
	cmd := unprivileged(p.dir, filepath.Join(p.bin, "postgres"), "-D", "data", "-h", host, "-p", port, "-k", "",
		"-N", fmt.Sprint(postgresSlots), "--fsync=off", "--max_wal_size=128MB")
	cmd.Env = []string{"LD_PRELOAD=" + p.clockLibrary}
	server := supervise(p.t, cmd)
	p.process = server
	p.t.Cleanup(func() {
		_ = cmd.Process.Signal(immediateStop) // unlike SIGKILL, it frees shared memory; the server may have ended already
		<-server.exited
	})
	server.prints("ready to accept (read-only )?connections")
}

func (p *ownPostgres) stop(how syscall.Signal) {
	p.t.Helper()
	p.signal(how)
	p.exits(0)
}

// takeEverySlot fills the server with connections, as soon as those of Duly have gone.
func (p *ownPostgres) takeEverySlot() (release func()) {
	p.t.Helper()
	ctx, taken := p.t.Context(), []*pgx.Conn{connectTo(p.t, postgresURL(p.address))}
	eventually(p.t, "every slot to be taken", func() bool {
		for range postgresSlots {
			conn, err := pgx.Connect(ctx, postgresURL(p.address))
			if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == tooManyConnections {
				break
			}
			must(p.t, err)
			taken = append(taken, conn)
		}
		return len(taken) == postgresSlots
	})
	return func() {
		for _, conn := range taken {
			must(p.t, conn.Close(ctx))
		}
	}
}

func connectTo(t *testing.T, address string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

// behindPgBouncer returns the address of a database through a pooler in transaction mode, which has fewer connections than its clients.
func behindPgBouncer(t *testing.T, database string) string {
	program, dir := storetest.Need(t, "DULY_TEST_PGBOUNCER"), unprivilegedDir(t)
	server, err := url.Parse(database)
	must(t, err)
	password, _ := server.User.Password()
	address := lastingAddress(t)
	host, port, _ := net.SplitHostPort(address)
	must(t, os.WriteFile(filepath.Join(dir, "users"), fmt.Appendf(nil, "%q %q\n", server.User.Username(), password), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), fmt.Appendf(nil, `[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = trust
auth_file = users
pool_mode = transaction
default_pool_size = 8
`, server.Hostname(), server.Port(), host, port), 0o644))
	supervise(t, unprivileged(dir, program, "pgbouncer.ini")).prints("process up")
	server.Host = address
	return server.String()
}

// unprivileged prepares a program that refuses to run as root.
func unprivileged(dir, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, []string{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyID, Gid: nobodyID}}
	}
	return cmd
}

// unprivilegedDir is like t.TempDir, whose parent such a program could not enter.
func unprivilegedDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "duly-server-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	if os.Geteuid() == 0 {
		must(t, os.Chown(dir, nobodyID, nobodyID))
	}
	return dir
}
