package llm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
)

type object = map[string]any

// imitation says how a provider treats a request: with a refusal, or with so many tokens of thinking before its answer.
type imitation func(request object) (refusal string, thinking int)

func has(request object, name, want string) bool {
	text, _ := json.Marshal(request[name])
	return string(text) == want
}

func thinksUnless(name, off string, tokens int) imitation {
	return func(r object) (string, int) {
		if has(r, name, off) {
			return "", 0
		}
		return "", tokens
	}
}

// Qwen's refusals are those of Model Studio's list of errors.
func qwenHybrid(r object) (string, int) {
	switch {
	case has(r, "enable_thinking", "false"):
		return "", 0
	case r["stream"] != true:
		return "parameter.enable_thinking must be set to false for non-streaming calls", 0
	case r["response_format"] != nil:
		return "Json mode response is not supported when enable_thinking is true", 0
	}
	return "", 3000
}

func qwenAlwaysThinking(r object) (string, int) {
	switch {
	case has(r, "enable_thinking", "false"):
		return "The value of the enable_thinking parameter is restricted to True.", 0
	case r["stream"] != true:
		return "This model only support stream mode, please enable the stream parameter to access the model.", 0
	}
	return qwenHybrid(r)
}

func openAI(tokens int) imitation {
	return func(r object) (string, int) {
		for _, name := range []string{"thinking", "enable_thinking", "chat_template_kwargs", "temperature"} {
			if r[name] != nil {
				return "Unknown parameter: '" + name + "'.", 0
			}
		}
		if r["max_tokens"] != nil {
			return "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.", 0
		}
		return thinksUnless("reasoning_effort", `"none"`, tokens)(r)
	}
}

func smallModel(r object) (string, int) {
	if r["max_tokens"].(float64) > 2000 {
		return "Range of max_tokens should be [1, 2000]", 0
	}
	return "", 0
}

// serve bills 100 tokens for the prompt and 5 for the answer, and counts thinking against the limit.
func (i imitation) serve(w http.ResponseWriter, r *http.Request) {
	var request object
	_ = json.NewDecoder(r.Body).Decode(&request)
	refusal, thinking := i(request)
	if refusal != "" {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": refusal}})
		return
	}
	content, finish, tokens := good, "stop", thinking+5
	if limit := int(cmp.Or(request["max_tokens"], request["max_completion_tokens"]).(float64)); tokens > limit {
		content, finish, tokens = "", "length", limit
	}
	reasoning, used := strings.Repeat("hmm ", thinking), object{"prompt_tokens": 100, "completion_tokens": tokens}
	if request["stream"] != true {
		message := object{"content": content, "reasoning_content": reasoning}
		_ = json.NewEncoder(w).Encode(object{"choices": []object{{"finish_reason": finish, "message": message}}, "usage": used})
		return
	}
	send := func(event object) {
		text, _ := json.Marshal(event)
		fmt.Fprintf(w, "data: %s\n\n", text)
	}
	send(object{"choices": []object{{"delta": object{"content": nil, "reasoning_content": reasoning}}}, "usage": nil})
	for _, letter := range content {
		send(object{"choices": []object{{"finish_reason": nil, "delta": object{"content": string(letter)}}}})
	}
	send(object{"choices": []object{{"finish_reason": finish, "delta": object{}}}})
	if has(request, "stream_options", `{"include_usage":true}`) {
		send(object{"choices": []object{}, "usage": used})
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func TestEachProviderGivesAJudgement(t *testing.T) {
	const qwen, deepSeek = "dashscope-intl.aliyuncs.com", "api.deepseek.com"
	deepThought := thinksUnless("thinking", `{"type":"disabled"}`, 9000)
	for name, c := range map[string]struct {
		host, settings string
		provider       imitation
		budget         int64
		requests       int64
		tokens         int64
		fault          string
	}{
		"Qwen":                  {host: qwen, provider: qwenHybrid, requests: 1, tokens: 105},
		"Qwen behind a gateway": {provider: qwenHybrid, requests: 2, tokens: 105},
		"Qwen, told to think": {host: qwen, settings: `, "options": {"enable_thinking": true}`,
			provider: qwenHybrid, requests: 3, tokens: 3105},
		"Qwen that always thinks": {host: qwen, provider: qwenAlwaysThinking, requests: 4, tokens: 3105},
		"a model with less room":  {host: qwen, provider: smallModel, requests: 2, tokens: 105},
		"DeepSeek":                {host: deepSeek, provider: deepThought, requests: 1, tokens: 105},
		"DeepSeek at a gateway":   {provider: deepThought, requests: 2, tokens: 8292 + 105},
		"Ollama": {host: "localhost:11434", provider: thinksUnless("reasoning_effort", `"none"`, 9000),
			requests: 1, tokens: 105},
		"llama.cpp": {provider: thinksUnless("chat_template_kwargs", `{"enable_thinking":false}`, 9000),
			requests: 2, tokens: 8292 + 105},
		"OpenAI":                {host: "api.openai.com", provider: openAI(2000), requests: 2, tokens: 2105},
		"OpenAI, thinking long": {host: "api.openai.com", provider: openAI(9000), requests: 6, tokens: 8292 + 105},

		"the provider's default": {host: deepSeek, settings: `, "options": {"thinking": null}`,
			provider: deepThought, requests: 1, tokens: 8292,
			fault: "cut off at 8192 tokens; turn thinking off in its options, or raise max_tokens"},
		"the end of the budget": {provider: deepThought, budget: 500, requests: 1, tokens: 600, fault: "raise budget.tokens"},
		"a limit of the user's": {settings: `, "max_tokens": 4000`, provider: smallModel, requests: 1, fault: "Range of max_tokens"},
		"an option is kept": {settings: `, "options": {"temperature": 0}`, provider: openAI(0),
			requests: 1, fault: "takes the options"},
	} {
		t.Run(name, func(t *testing.T) {
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				c.provider.serve(w, r)
			}))
			defer server.Close()
			document, _, err := Kind{}.Check("default", fmt.Appendf(nil, `{"url": %q, "model": "m"%s}`, server.URL, c.settings), nil)
			if err != nil {
				t.Fatal(err)
			}
			client, err := Kind{}.Open(&catalog.Definition{Namespace: "default", Document: document})
			if err != nil {
				t.Fatal(err)
			}
			defer client.Close()
			client.quirks.Store(new(initialQuirks(c.host, client.options)))
			q := risk
			q.MaxTokens = c.budget
			answer, err := client.Ask(t.Context(), q)
			if (string(answer.JSON) == good) != (c.fault == "") || !strings.Contains(fmt.Sprint(err), c.fault) ||
				answer.Tokens != c.tokens || requests.Load() != c.requests {
				t.Fatalf("%s for %d tokens in %d requests: %v", answer.JSON, answer.Tokens, requests.Load(), err)
			}
			if _, err := client.Ask(t.Context(), q); c.fault == "" && (err != nil || requests.Load() != c.requests+1) {
				t.Errorf("the second question took %d requests: %v", requests.Load()-c.requests, err)
			}
		})
	}
}

func TestReasoningIsCountedWithoutUsage(t *testing.T) {
	reasoning := strings.Repeat("想", 5000)
	client, _ := open(t, "/v1", "", `200 - {"choices":[{"message":{"content":"{\"risk\":\"low\"}","reasoning":"`+reasoning+`"}}]}`)
	if answer, err := client.Ask(t.Context(), risk); answer.Tokens < 5000 || err != nil {
		t.Errorf("%d tokens, %v", answer.Tokens, err)
	}
}

func TestAStreamThatBreaksOffIsTriedAgain(t *testing.T) {
	client, p := open(t, "/v1", "", `200 - data: {"choices":[{"delta":{"content":"{"}}]}`, says("stop", good))
	if _, err := client.Ask(t.Context(), risk); err != nil || len(p.asked()) != 2 {
		t.Errorf("%d requests, %v", len(p.asked()), err)
	}
}
