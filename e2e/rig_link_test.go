//go:build linux

package e2e

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/rs/zerolog"
)

// storeLink is the network between the nodes and PostgreSQL.
type storeLink struct {
	proxy   *toxiproxy.Proxy
	commits *commitLoss
}

func newStoreLink(t *testing.T, upstream string) *storeLink {
	proxy := toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), "postgres",
		lastingAddress(t), upstream)
	toxic, err := proxy.Toxics.AddToxicJson(strings.NewReader(`{"type": "commit_loss", "stream": "downstream"}`))
	must(t, err)
	must(t, proxy.Start())
	t.Cleanup(proxy.Stop)
	return &storeLink{proxy: proxy, commits: toxic.Toxic.(*commitLoss)}
}

// commitLoss is a toxic that cuts a connection in place of passing on the news that it has committed.
type commitLoss struct{ percent, lost atomic.Int64 }

func init() { toxics.Register("commit_loss", new(commitLoss)) }

// commitComplete is PostgreSQL's CommandComplete message for a COMMIT.
var commitComplete = []byte("C\x00\x00\x00\x0bCOMMIT\x00")

func (c *commitLoss) Pipe(stub *toxics.ToxicStub) {
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			if rand.Int64N(100) < c.percent.Load() && bytes.Contains(chunk.Data, commitComplete) {
				c.lost.Add(1)
				stub.Close()
				return
			}
			stub.Output <- chunk
		}
	}
}
