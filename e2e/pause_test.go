package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestAPauseNeedsNoSecretAndOutlastsARestartWithConfig(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.write("FILE", signingKey)
		s.write("targets.yaml", "kind: Target\nname: shop\ntype: http\nurl: http://t0ken-as-user@127.0.0.1:9/\nsecret: ${secret.FILE}\n")
		n := s.start("--config", "targets.yaml", "--secrets-dir", s.home)
		must(t, os.Remove(filepath.Join(s.home, "FILE")))
		n.duly("target", "pause", "shop")
		n.stop()
		s.write("FILE", signingKey)
		n.restart()
		shown := n.get("/v1/targets/shop").body
		contains(t, shown, `"paused":true`, `"version":1`)
		lacks(t, shown, "t0ken-as-user")
		contains(t, n.call(http.StatusOK, "PUT /v1/targets/shop", shown).body, `"version":1`)
	})
}

func TestARollbackAndAnApplyLeaveHeldTasksHeld(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		hook, n := newReceiver(t, nil), s.start()
		n.target("shop", hook.url)
		s.write("wrong.yaml", "kind: Target\nname: shop\ntype: http\nurl: "+hook.url+"/wrong\n")
		n.duly("apply", "-f", "wrong.yaml")
		contains(t, n.duly("target", "pause", "shop", "--reason", "wrong URL"), "It was paused by ", ": wrong URL")
		n.add("held", "shop", "0s")

		contains(t, n.command("rollback", "target", "shop").exits(0), "version 3", "duly target resume shop")
		contains(t, n.command("apply", "-f", "wrong.yaml").exits(0), "KEPT, UNLIKE THE FILE", "kept secret, url", "--force",
			"is paused, by ")
		for _, command := range [][]string{{"status"}, {"get", "targets"}, {"get", "target", "shop"}, {"audit"}} {
			contains(t, n.duly(command...), "wrong URL")
		}
		equal(t, "why it waits", n.task("held").Reason, "its target is paused")
		lacks(t, n.get("/v1/targets/shop").body, "/wrong")

		s.write("copy.yaml", n.duly("get", "target", "shop"))
		n.duly("target", "resume", "shop")
		contains(t, n.command("apply", "-f", "copy.yaml").exits(0), "kept paused")
		n.await("held", wire.Delivered)
	})
}

func TestARollbackSaysWhatItDid(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		n := s.start()
		n.call(http.StatusCreated, "PUT /v1/targets/shop",
			`{"type": "http", "url": "http://127.0.0.1/right", "headers": {"X-Key": "key-one"}}`)
		n.call(http.StatusOK, "PUT /v1/targets/shop",
			`{"type": "http", "url": "http://127.0.0.1/wrong", "headers": {"X-Key": "key-two"}, "rate": "5/s"}`)
		said := n.duly("rollback", "target", "shop")
		contains(t, said, "back to version 1, and now at version 3", "url: http://127.0.0.1/wrong -> http://127.0.0.1/right",
			"rate: 5/s -> (not set)", "headers: a secret")
		lacks(t, said, "key-")
		n.duly("target", "pause", "shop")
		contains(t, n.command("rollback", "target", "shop").exits(1), "already been rolled back from version 2", "--to")
		contains(t, n.duly("rollback", "target", "shop", "--to", "1"), "stays at version 3")
	})
}

func TestApplyAndConfigKnowAFileByItsName(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		write := func(file, path string) {
			s.write(file, "kind: Target\nname: shop\ntype: http\nurl: http://127.0.0.1/"+path+"\n")
		}
		write("etc/defs.yaml", "good")
		n := s.start("--config", "etc")
		write("defs.yaml", "wrong")
		n.duly("apply", "-f", "defs.yaml")
		s.write("hotfix.yaml", strings.Replace(n.duly("get", "target", "shop", "--yaml"), "/wrong", "/mended", 1))
		n.duly("apply", "-f", "hotfix.yaml")
		contains(t, n.command("apply", "-f", "defs.yaml").exits(0), "kept", "kept url")
		n.stop()
		n.restart()
		contains(t, n.output(), "passed over")
		contains(t, n.get("/v1/targets/shop").body, "/mended")

		n.stop()
		write("etc/defs.yaml", "good")
		n.restart()
		contains(t, n.get("/v1/targets/shop").body, "/good")

		write("defs.yaml", "?a={{ '{{' }} id }}")
		n.duly("apply", "-f", "defs.yaml")
		write("defs.yaml", "?a={{ id }}")
		contains(t, n.command("apply", "-f", "defs.yaml", "--dry-run").exits(0), "in url, a {{ that was text", "write {{ '{{' }}")
	})
}

func TestAValueThatWasSetOutlastsARestartWithConfig(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		s.write("timeout.yaml", "kind: Parameter\nname: order_timeout\ntype: duration\nvalues: {default: 1h, flash: 30m}\n")
		n := s.start("--config", "timeout.yaml")
		n.duly("parameter", "set", "order_timeout", "flash=5m")
		n.stop()
		n.restart()
		contains(t, n.output(), "kept what someone or another file has set", "values.flash", "duly apply -f timeout.yaml --force")
		contains(t, n.command("apply", "-f", "timeout.yaml").exits(0), "kept values.flash")
		contains(t, n.get("/v1/parameters/order_timeout").body, `"flash":"5m"`)
		n.duly("apply", "-f", "timeout.yaml", "--force")
		contains(t, n.get("/v1/parameters/order_timeout").body, `"flash":"30m"`)
	})
}
