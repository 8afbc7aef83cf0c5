//go:build linux

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// Once its lease has run out another node may start the same command, so a node must not wait to be told.
func TestANodeThatIsCutOffEndsItsCommands(t *testing.T) {
	t.Parallel()
	postgres := newOwnPostgres(t)
	s := newSite(t, func(testing.TB) string { return postgresURL(postgres.address) })
	n := s.start("--allow-commands", "--lease", "4s")
	n.call(http.StatusCreated, "PUT /v1/targets/script", `{"type": "command", "timeout": "1h", "idempotent": true,
		"argv": ["sh", "-c", "(trap ': > ended; exit' TERM; : > started; sleep 600 & wait) & wait"]}`)
	n.add("long", "script", "0s")
	exists := func(name string) func() bool {
		return func() bool {
			_, err := os.Stat(filepath.Join(s.home, name))
			return err == nil
		}
	}
	eventually(t, "the command to start", exists("started"))
	postgres.stop(immediateStop)
	eventually(t, "the command's child to be ended", exists("ended"))
}
