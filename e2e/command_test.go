package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestCommandsRunOnlyWhereTheyAreAllowed(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *site) {
		const script = `{"type": "command", "argv": ["sh", "-c", "env | tee seen >&2; cat"], "env": {"PASSWORD": "${secret.DB}"}}`
		s.env = append(s.env, "DULY_SECRET_DB=hunter22")
		n := s.start("--allow-commands")
		n.call(http.StatusCreated, "PUT /v1/targets/script", script)
		n.call(http.StatusCreated, "PUT /v1/targets/spare", script)
		n.add("first", "script", "0s", `"payload": {"n":1}`)
		equal(t, "the result", string(n.await("first", wire.Delivered).Result), `{"n":1}`)
		seen, err := os.ReadFile(filepath.Join(s.home, "seen"))
		must(t, err)
		contains(t, string(seen), "DULY_TASK_ID=first", "PASSWORD=hunter22")
		lacks(t, string(seen), adminToken, signingKey, "DULY_SECRET")
		lacks(t, n.get(taskPath("first")).body+n.output(), "hunter22")
		n.stop()

		off := s.start()
		contains(t, off.call(http.StatusUnprocessableEntity, "PUT /v1/targets/other", script).body, "--allow-commands")
		contains(t, off.get("/v1/targets/spare").body, "argv")
		off.duly("target", "pause", "spare")
		off.duly("delete", "target", "spare")
		off.add("second", "script", "0s")
		// A later task's delivery shows that the node has had its chance.
		off.target("web", newReceiver(t, nil).url)
		off.add("later", "web", "200ms")
		off.await("later", wire.Delivered)
		contains(t, off.duly("status"), "its tasks wait for another node", "--allow-commands")
		off.stop()

		n.restart()
		equal(t, "the attempts", len(n.await("second", wire.Delivered).Attempts), 1)
	})
}
