package task

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/target"
	"github.com/duly-scheduler/duly/wire"
)

// Terms are what an owner adds to its task. They are stored as JSON. The methods take nil for none.
type Terms struct {
	Run *wire.RunFacts `json:"run,omitempty"`
	// Nodes are the names and labels of those that may send it. None means all.
	Nodes []string `json:"nodes,omitempty"`
	OwnRetry
}

// OwnRetry overrides the target's retry policy, in the fields that are not 0.
type OwnRetry struct {
	Attempts     int   `json:"attempts,omitempty"`
	BackoffMS    int64 `json:"backoff_ms,omitempty"`
	MaxBackoffMS int64 `json:"max_backoff_ms,omitempty"`
}

// Retry lays the task's own policy over its target's.
func (t *Terms) Retry(base target.Retry) target.Retry {
	if t == nil {
		return base
	}
	backoff := time.Duration(t.BackoffMS) * time.Millisecond
	return target.Retry{
		Attempts: cmp.Or(t.Attempts, base.Attempts), Backoff: cmp.Or(backoff, base.Backoff),
		MaxBackoff: cmp.Or(time.Duration(t.MaxBackoffMS)*time.Millisecond, max(base.MaxBackoff, backoff)),
	}
}

func (t *Terms) run() *wire.RunFacts {
	if t == nil {
		return nil
	}
	return t.Run
}

func (t *Terms) encode() string {
	if t == nil {
		return ""
	}
	text, _ := json.Marshal(t) // cannot fail
	return string(text)
}

func decodeTerms(text string) (t *Terms) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &t) // written by encode
	}
	return t
}

// nodes is the task's column of that name in the queue. A held task has none, so that no search for work reads past it.
func (r *Record) nodes() string {
	if r.Terms == nil || r.Held() {
		return ""
	}
	return strings.Join(r.Terms.Nodes, ",")
}
