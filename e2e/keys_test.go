package e2e

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/keyring"
	"github.com/duly-scheduler/duly/internal/store/storetest"
	"github.com/duly-scheduler/duly/wire"
)

const keyedTarget = `{kind: Target, name: orders, type: http, url: "%s", secret: "%s", headers: {X-Key: the-header-key}, ` +
	`retry: {attempts: 1}}`

func (s *site) useKeys(keys ...string) {
	s.env = append(s.env, keyring.Variable+"="+strings.Join(keys, ","))
}

func (n *node) restartWithKeys(keys ...string) {
	n.site.t.Helper()
	n.stop()
	n.site.useKeys(keys...)
	n.restart()
}

func (c caller) keys() wire.Keys { return decode[wire.Keys](c.get("/v1/keys")) }

// sendsSigned has a new task delivered with both secrets of keyedTarget.
func (c caller) sendsSigned(t *testing.T, hook *receiver, id string) {
	t.Helper()
	c.add(id, "orders", "0s")
	c.await(id, wire.Delivered)
	must(t, hook.await(id, 1).verify(signingKey))
}

func TestSQLiteMakesItsOwnKeyAndABackupNeedsIt(t *testing.T) {
	t.Parallel()
	s, hook := newSite(t, storetest.SQLite), newReceiver(t, nil)
	s.useKeys()
	s.write("duly.yaml", fmt.Sprintf(keyedTarget, hook.url, signingKey))
	n := s.start("--config", "duly.yaml")
	contains(t, n.duly("backup", "duly.backup"), "which is not in it", s.db+".key")
	n.stop()
	key, err := os.ReadFile(s.db + ".key")
	must(t, err)
	lacks(t, n.output(), strings.TrimSpace(string(key)))
	stored, err := os.ReadFile(s.db)
	must(t, err)
	lacks(t, string(stored), signingKey, "the-header-key", strings.TrimSpace(string(key)))

	s.db = storetest.SQLite(t)
	contains(t, s.run("duly", "restore", "duly.backup", "--db", s.db).exits(0), "is missing", s.db+".key", "orders", "headers.X-Key")
	must(t, os.WriteFile(s.db+".key", key, 0o600))
	s.start().sendsSigned(t, hook, "on-sqlite")

	s.db = storetest.Postgres(t)
	s.useKeys("half-a-key")
	contains(t, s.run("duly", "restore", "duly.backup", "--db", s.db).exits(1), keyring.Variable, "duly key new")
	s.useKeys(string(key))
	lacks(t, s.run("duly", "restore", "duly.backup", "--db", s.db).exits(0), "missing")
	s.start().sendsSigned(t, hook, "on-postgres")
}

func TestALostKeyLosesNoTask(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		hook, wrong := newReceiver(t, nil), keyring.Generate()
		s.write("duly.yaml", fmt.Sprintf(keyedTarget, hook.url, signingKey))
		n := s.start("--lease", "3s")
		n.duly("apply", "-f", "duly.yaml")
		n.call(http.StatusCreated, "PUT /v1/contacts/lin", `{"zone": "UTC"}`)
		n.policy("renewal", atOnce)
		remind := func(id string) string {
			return strings.TrimPrefix(n.told(id).Link, n.url)
		}
		before := remind("before")

		n.restartWithKeys(wrong)
		n.add("waits", "orders", "0s")
		eventually(t, "the alert fires", func() bool {
			return slices.ContainsFunc(decode[wire.Status](n.get("/v1/status")).Alerts, func(f wire.Firing) bool {
				return f.Metric == wire.MetricSecretLost && f.Subject.Name == "orders" && f.Detail == "headers.X-Key, secret"
			})
		})
		for _, said := range []string{n.duly("status"), n.duly("key", "status"), n.command("doctor").exits(1), n.output()} {
			contains(t, said, "orders", "headers.X-Key")
		}
		masked := n.get("/v1/targets/orders").body
		contains(t, n.call(http.StatusUnprocessableEntity, "PUT /v1/targets/orders", masked).body, "enter it again")
		during := remind("during")
		n.get(during)
		n.call(http.StatusNotFound, "GET "+before, "")
		equal(t, "the attempts", len(n.task("waits").Attempts), 0)

		n.restartWithKeys(wrong, storetest.Key)
		n.await("waits", wire.Delivered)
		must(t, hook.await("waits", 1).verify(signingKey))
		n.get(before)
		n.get(during)

		n.restartWithKeys(keyring.Generate())
		n.add("entered", "orders", "0s")
		contains(t, n.duly("apply", "-f", "duly.yaml"), "updated")
		n.await("entered", wire.Delivered)
		must(t, hook.await("entered", 1).verify(signingKey))
		equal(t, "the lost secrets", len(n.keys().Lost), 0)
		contains(t, n.duly("backup", "duly.backup"), "which the server lacks too")
		contains(t, n.command("rollback", "target", "orders", "--to", "1").exits(1), "cannot decrypt")
	})
}

func TestKeysRotateUnderRunningNodes(t *testing.T) {
	t.Parallel()
	s, hook := newSite(t, storetest.Postgres), newReceiver(t, nil)
	s.write("duly.yaml", fmt.Sprintf(keyedTarget, hook.url, signingKey))
	a, b := s.start("--node", "a", "--lease", "3s"), s.start("--node", "b", "--lease", "3s")
	newer := strings.TrimSpace(a.duly("key", "new"))

	a.restartWithKeys(newer, storetest.Key)
	a.duly("apply", "-f", "duly.yaml")
	contains(t, a.duly("key", "status"), "encrypts once every node has it; lacking on b")
	a.stop()
	b.sendsSigned(t, hook, "by-the-old-node")
	a.restart()

	b.restartWithKeys(newer, storetest.Key)
	eventually(t, "the old key can go", func() bool { return strings.Contains(a.duly("key", "status"), "not needed") })
	a.restartWithKeys(newer)
	b.restartWithKeys(newer)
	a.sendsSigned(t, hook, "with-the-new-key")
	contains(t, a.duly("apply", "-f", "duly.yaml"), "unchanged")

	// A node that has no key starts, though its file has the secrets, and leaves the work to the others.
	s.useKeys()
	keyless := s.start("--node", "c", "--config", "duly.yaml")
	keyless.sendsSigned(t, hook, "by-another-node")
	contains(t, a.duly("status"), "lacking on c")
}

func TestASharedStoreWithoutAKeyTakesNoNewSecret(t *testing.T) {
	t.Parallel()
	s, hook := newSite(t, storetest.Postgres), newReceiver(t, nil)
	s.useKeys()
	s.run("duly", "restore", sampleBackup(t), "--db", s.db, "--paused").exits(0)
	n := s.start("--lease", "3s")
	broker := func(status int, url string) string {
		return n.call(status, "PUT /v1/targets/rabbitmq", `{"type": "rabbitmq", "routing_key": "orders", "url": "`+url+`"}`).body
	}
	contains(t, broker(http.StatusUnprocessableEntity, "amqp://duly:a-new-one@broker.invalid/"), "url", keyring.Variable, "${secret.NAME}")
	broker(http.StatusOK, "amqp://duly:********@other.invalid/")
	broker(http.StatusOK, "amqp://duly:written-out@third.invalid/")
	n.duly("rollback", "target", "rabbitmq", "--to", "1")
	n.target("by-reference", hook.url)
	contains(t, n.command("doctor").exits(1), "not encrypted", "duly key new")

	s.useKeys(storetest.Key)
	keyed := s.start("--node", "keyed", "--lease", "3s")
	if keys := keyed.keys(); keys.Plain == 0 || keys.NoKey == "" {
		t.Errorf("a node without the key runs, yet %+v", keys)
	}
	n.stop()
	eventually(t, "all is encrypted", func() bool { keys := keyed.keys(); return keys.Plain == 0 && !keys.Residue })
}

func sampleBackup(t *testing.T) string {
	folder, err := os.Getwd()
	must(t, err)
	return folder + "/../compat/testdata/v1.0.0/duly.backup"
}

func TestAnUpgradeEncryptsTheKeyThatSignsLinks(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		file, err := os.ReadFile(sampleBackup(t))
		must(t, err)
		row := regexp.MustCompile(`\["links","([^"]+)"\]`).FindStringSubmatch(unzipBackup(t, string(file)))
		key, err := base64.StdEncoding.DecodeString(row[1])
		must(t, err)

		s.run("duly", "restore", sampleBackup(t), "--db", s.db, "--paused").exits(0)
		n := s.start("--lease", "3s")
		eventually(t, "all is encrypted", func() bool { keys := n.keys(); return keys.Plain == 0 && !keys.Residue })
		lacks(t, n.storedText(), string(key), "written-out")
		n.stop()
		if !strings.Contains(s.db, "://") {
			stored, err := os.ReadFile(s.db)
			must(t, err)
			lacks(t, string(stored), string(key), "written-out")
		}
	})
}
