package llm

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/duly-scheduler/duly/internal/lib/field"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// options are further members of a request.
type options map[string]json.RawMessage

const (
	noTools   i18n.Phrase = "gives the model a tool, which a hostile item could make it use; remove it"
	ownStream i18n.Phrase = "is set by Duly, which streams where the provider demands it; remove it"
	ownLimit  i18n.Phrase = "would get round the scan's budget; set max_tokens beside options instead"
	ownShape  i18n.Phrase = "is set by Duly from the scan's enrich.fields; remove it, and set format if need be"
	oneText   i18n.Phrase = "changes the answer, of which Duly reads one whole text; remove it"
)

// refusedOptions would break Duly's own use of a request.
var refusedOptions = map[string]i18n.Phrase{
	"model":      "is a setting of its own; set model beside options instead",
	"messages":   "is set by Duly; write the text in the scan's enrich.prompt",
	"extra_body": "is known only to the providers' libraries; put its members directly in options",
	"stream":     ownStream, "stream_options": ownStream,
	"max_tokens": ownLimit, "max_completion_tokens": ownLimit, "n_predict": ownLimit,
	"response_format": ownShape, "json_schema": ownShape, "grammar": ownShape,
	"n": oneText, "stop": oneText, "modalities": oneText, "audio": oneText,
	"tools": noTools, "tool_choice": noTools, "parallel_tool_calls": noTools, "functions": noTools, "function_call": noTools,
	"enable_search": noTools, "enable_code_interpreter": noTools, "web_search_options": noTools,
}

// thinkingOptions control thinking. If a user sets one of them, Duly leaves thinking alone.
var thinkingOptions = []string{"enable_thinking", "thinking", "thinking_budget", "reasoning", "reasoning_effort", "chat_template_kwargs"}

func (o options) check(r *field.Reader) {
	for _, name := range slices.Sorted(maps.Keys(o)) {
		why, refused := refusedOptions[name]
		switch {
		case refused:
			r.Fail("options."+name, why)
		case name == "":
			r.Fail("options", "has a member without a name; remove it")
		case bytes.Contains(o[name], []byte("${secret.")):
			r.Fail("options."+name, "is sent as it is written, and takes no secret; put a key in api_key")
		}
	}
}

func (o options) decideThinking() bool {
	return slices.ContainsFunc(thinkingOptions, func(name string) bool { return o[name] != nil })
}
