package llm

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const (
	// modestMaxTokens replaces the default for a model that refuses so high a limit.
	modestMaxTokens = 1024
	// maxAdaptations bounds the requests that one question may spend on learning the provider's quirks.
	maxAdaptations = 8
)

// Each provider turns thinking off in its own way, and some refuse the others' members.
var (
	qwenOff     = options{"enable_thinking": json.RawMessage(`false`)}
	deepSeekOff = options{"thinking": json.RawMessage(`{"type":"disabled"}`)}
	ollamaOff   = options{"reasoning_effort": json.RawMessage(`"none"`)}
	llamaOff    = options{"chat_template_kwargs": json.RawMessage(`{"enable_thinking":false}`)}
)

// quirks say how a provider wants to be asked. Some are known from its address. The rest are learnt from its refusals, which are free.
type quirks struct {
	// off has the members that turn thinking off. Copies share the map, so it is replaced and never edited.
	off options
	// triedOff says that off has been set, and triedAllOff that it has had every provider's members.
	triedOff, triedAllOff bool
	// renamedLimit sends max_completion_tokens. Some ignore that name, so it is not sent first.
	renamedLimit bool
	// modestLimit sends modestMaxTokens.
	modestLimit bool
	streamed    bool
	// unformatted leaves the answer's shape to the instruction.
	unformatted bool
}

// initialQuirks turns thinking off where it is known how. A judgement is short, and thinking costs many times its tokens.
func initialQuirks(hostPort string, own options) quirks {
	if own.decideThinking() {
		return quirks{triedOff: true, triedAllOff: true}
	}
	address := url.URL{Host: hostPort}
	host := "." + strings.ToLower(address.Hostname())
	switch {
	case strings.HasSuffix(host, ".aliyuncs.com"):
		return quirks{off: qwenOff, triedOff: true}
	case strings.HasSuffix(host, ".deepseek.com"):
		return quirks{off: deepSeekOff, triedOff: true}
	case host == ".ollama.com" || address.Port() == "11434":
		return quirks{off: ollamaOff, triedOff: true}
	}
	return quirks{}
}

// stopThinking tries every provider's way, after thinking has left no room for an answer. It reports false if that has been tried.
func (q *quirks) stopThinking() bool {
	if q.triedAllOff {
		return false
	}
	q.off = options{}
	q.triedOff = true
	q.triedAllOff = true
	for _, off := range []options{qwenOff, deepSeekOff, ollamaOff, llamaOff} {
		maps.Copy(q.off, off)
	}
	return true
}

var (
	wantsStream  = regexp.MustCompile(`only supports? stream|non-streaming calls`)
	refusesJSON  = regexp.MustCompile(`json mode|json_object|response_format`)
	refusesLimit = regexp.MustCompile(`max_tokens|max_completion_tokens|context (length|size|window)`)
)

// adapt changes the quirks if a refusal shows another way to ask, and reports whether it did. It never overrides a setting of the user.
func (c *Client) adapt(q *quirks, reply outbound.Reply) bool {
	if !isBadRequest(reply) || wantsPayment(reply, c.endpoint.Host()) {
		return false
	}
	said := strings.ToLower(string(reply.Body))
	notRefused := maps.Clone(q.off)
	maps.DeleteFunc(notRefused, func(name string, _ json.RawMessage) bool {
		return regexp.MustCompile(`\b` + name + `\b`).MatchString(said)
	})
	switch {
	case !q.renamedLimit && strings.Contains(said, "max_completion_tokens"):
		q.renamedLimit = true
	case !q.triedOff && strings.Contains(said, "enable_thinking"): // This is Qwen behind a gateway.
		q.off = qwenOff
		q.triedOff = true
	case !q.streamed && wantsStream.MatchString(said):
		q.streamed = true
	case !q.unformatted && c.format == formatObject && refusesJSON.MatchString(said):
		q.unformatted = true
	case len(notRefused) < len(q.off):
		q.off = notRefused
	case !q.modestLimit && c.maxTokens == 0 && refusesLimit.MatchString(said):
		q.modestLimit = true
	case len(q.off) > 0:
		q.off = nil
	default:
		return false
	}
	return true
}
