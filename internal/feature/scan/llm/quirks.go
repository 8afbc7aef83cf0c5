package llm

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const (
	// modestMaxTokens takes the default's place at a model that has less room than that.
	modestMaxTokens = 1024
	// maxAdaptations bounds the requests in which one question finds the provider's manner.
	maxAdaptations = 8
)

// Each provider turns thinking off in its own way, and some refuse the others' members.
var (
	qwenOff     = options{"enable_thinking": json.RawMessage(`false`)}
	deepSeekOff = options{"thinking": json.RawMessage(`{"type":"disabled"}`)}
	ollamaOff   = options{"reasoning_effort": json.RawMessage(`"none"`)}
	llamaOff    = options{"chat_template_kwargs": json.RawMessage(`{"enable_thinking":false}`)}
)

// manner is how a provider wants to be asked. What its address does not tell is learnt from its refusals, which are not billed.
type manner struct {
	// off turns thinking off. It is replaced, never changed.
	off options
	// triedOff says that off has been set, and triedAllOff that it has had every provider's members.
	triedOff, triedAllOff bool
	// renamedLimit sends max_completion_tokens. Some ignore that name, so it is not sent first.
	renamedLimit bool
	modestLimit  bool
	streamed     bool
	// unformatted leaves the answer's shape to the instruction.
	unformatted bool
}

// firstManner turns thinking off where it is known how. A judgement is short, and thinking costs many times its tokens.
func firstManner(hostPort string, own options) manner {
	if own.decideThinking() {
		return manner{triedOff: true, triedAllOff: true}
	}
	address := url.URL{Host: hostPort}
	switch host := "." + strings.ToLower(address.Hostname()); {
	case strings.HasSuffix(host, ".aliyuncs.com"):
		return manner{off: qwenOff, triedOff: true}
	case strings.HasSuffix(host, ".deepseek.com"):
		return manner{off: deepSeekOff, triedOff: true}
	case host == ".ollama.com" || address.Port() == "11434":
		return manner{off: ollamaOff, triedOff: true}
	}
	return manner{}
}

// stopThinking follows an answer that thinking left no room for. It reports whether there was anything left to try.
func (m *manner) stopThinking() bool {
	if m.triedAllOff {
		return false
	}
	m.off, m.triedOff, m.triedAllOff = options{}, true, true
	for _, off := range []options{qwenOff, deepSeekOff, ollamaOff, llamaOff} {
		maps.Copy(m.off, off)
	}
	return true
}

var (
	wantsStream  = regexp.MustCompile(`only supports? stream|non-streaming calls`)
	refusesJSON  = regexp.MustCompile(`json mode|json_object|response_format`)
	refusesLimit = regexp.MustCompile(`max_tokens|max_completion_tokens|context (length|size|window)`)
)

// adapt reports whether a refusal has shown another way to ask. It changes only what the user has left to Duly.
func (c *Client) adapt(m *manner, reply outbound.Reply) bool {
	if (reply.Status != http.StatusBadRequest && reply.Status != http.StatusUnprocessableEntity) || unpaid(reply, c.endpoint.Host()) {
		return false
	}
	said := strings.ToLower(string(reply.Body))
	unnamed := maps.Clone(m.off)
	maps.DeleteFunc(unnamed, func(name string, _ json.RawMessage) bool {
		return regexp.MustCompile(`\b` + name + `\b`).MatchString(said)
	})
	switch {
	case !m.renamedLimit && strings.Contains(said, "max_completion_tokens"):
		m.renamedLimit = true
	case !m.triedOff && strings.Contains(said, "enable_thinking"): // Qwen, behind a gateway
		m.off, m.triedOff = qwenOff, true
	case !m.streamed && wantsStream.MatchString(said):
		m.streamed = true
	case !m.unformatted && c.format == formatObject && refusesJSON.MatchString(said):
		m.unformatted = true
	case len(unnamed) < len(m.off):
		m.off = unnamed
	case !m.modestLimit && c.maxTokens == 0 && refusesLimit.MatchString(said):
		m.modestLimit = true
	case len(m.off) > 0:
		m.off = nil
	default:
		return false
	}
	return true
}
