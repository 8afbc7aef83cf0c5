package e2e

import (
	"cmp"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/duly-scheduler/duly/internal/store/storetest"
)

const adminToken = "the-admin-token-of-the-tests"

// site is one installation: a store, and the home and environment that its nodes and commands share.
type site struct {
	t    *testing.T
	db   string
	home string
	// env is given to programs as they start. A later entry overrides an earlier one.
	env []string
	// server is the program that its nodes run, if not duly.
	server string
}

func newSite(t *testing.T, kind storetest.Kind) *site {
	return &site{t: t, db: kind(t), home: t.TempDir(), env: []string{
		"DULY_ADMIN_TOKEN=" + adminToken, "DULY_SECRET_KEY=" + signingKey, "DULY_ENCRYPTION_KEY=" + storetest.Key,
	}}
}

// onEachStore runs a test in parallel on an empty site of each kind.
func onEachStore(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, kind storetest.Kind) {
		t.Parallel()
		test(t, newSite(t, kind))
	})
}

// write puts a file in the site's home, where programs find it by its name.
func (s *site) write(name, content string) {
	s.t.Helper()
	path := filepath.Join(s.home, name)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(s.t, os.WriteFile(path, []byte(content), 0o600))
}

// run starts a program in the site.
func (s *site) run(program string, args ...string) *process {
	s.t.Helper()
	return spawn(s.t, s.home, s.env, program, args...)
}

// node is a server, with the means to call it as an admin.
type node struct {
	*process
	caller
	site  *site
	flags []string
}

// start returns a node that is listening.
func (s *site) start(flags ...string) *node {
	s.t.Helper()
	return s.launch(flags...).ready()
}

// launch starts a node without waiting for it.
func (s *site) launch(flags ...string) *node {
	s.t.Helper()
	storetest.Premigrate(s.t, s.db)
	flags = append([]string{"serve", "--db", s.db, "--listen", "127.0.0.1:0", "--log-format", "json"}, flags...)
	return &node{process: s.run(cmp.Or(s.server, "duly"), flags...), site: s, flags: flags}
}

// ready waits until the node listens.
func (n *node) ready() *node {
	t := n.site.t
	t.Helper()
	n.caller = newCaller(t, n.prints(`"msg":"listening","url":"([^"]+)"`),
		&http.Transport{MaxIdleConnsPerHost: 16, ExpectContinueTimeout: patience})
	return n
}

// restart starts a node that has ended again, on the same address.
func (n *node) restart() {
	n.site.t.Helper()
	address, err := url.Parse(n.url)
	must(n.site.t, err)
	n.process = n.site.run(cmp.Or(n.site.server, "duly"), slices.Concat(n.flags, []string{"--listen", address.Host})...)
	n.ready()
}

// stop sends SIGTERM, and waits for a clean exit.
func (n *node) stop() {
	n.site.t.Helper()
	n.signal(syscall.SIGTERM)
	n.exits(0)
}

// command starts a command that is told where the node is, and given the admin token.
func (n *node) command(args ...string) *process {
	n.site.t.Helper()
	return spawn(n.site.t, n.site.home, []string{"DULY_URL=" + n.url, "DULY_TOKEN=" + adminToken}, "duly", args...)
}

// duly runs a command that must succeed, and returns its standard output.
func (n *node) duly(args ...string) string {
	n.site.t.Helper()
	command := n.command(args...)
	command.exits(0)
	return command.stdout.String()
}
