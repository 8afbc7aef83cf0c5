package health

import (
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/cluster"
	"github.com/duly-scheduler/duly/wire"
)

// maxSkew is how far a node's clock may be from the database's.
const maxSkew = 2 * time.Second

func (e *examination) linksLocal() ([]string, error) {
	address, err := url.Parse(e.Alerts.PublicURL)
	if err != nil {
		return nil, err
	}
	if !isLocal(address.Hostname()) {
		return nil, nil
	}
	return []string{e.language.Say("they begin with %s, which only this host can open", e.Alerts.PublicURL)}, nil
}

func isLocal(host string) bool {
	if ip := net.ParseIP(host); ip != nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	host = strings.ToLower(host)
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func (e *examination) clocksSkewed() ([]string, error) {
	nodes, err := cluster.Status(e.tx)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, node := range nodes {
		skew := time.Duration(node.ClockSkewMS) * time.Millisecond
		if node.State != wire.NodeUp || skew.Abs() <= maxSkew {
			continue
		}
		amount := wire.DurationOf(skew.Abs().Round(time.Second))
		if skew < 0 {
			found = append(found, e.language.Say("clock|%s is %s behind", node.Name, amount))
		} else {
			found = append(found, e.language.Say("clock|%s is %s ahead", node.Name, amount))
		}
	}
	return found, nil
}
