package llm

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/catalog"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/strictjson"
)

const (
	testKey = "sk-not-a-real-key"
	good    = `{"risk":"high"}`
	// hang is a reply that never comes.
	hang = "hang"
)

var risk = Question{Prompt: "How risky?", Fields: Fields{"risk": {Words: []string{"low", "high"}}}}

// provider gives its replies in order, and the last again and again. A reply is "STATUS RETRY-AFTER BODY", with - for no header.
type provider struct {
	mu       sync.Mutex
	replies  []string
	requests []string
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	p.mu.Lock()
	reply := p.replies[min(len(p.requests), len(p.replies)-1)]
	p.requests = append(p.requests, string(body))
	p.mu.Unlock()
	switch {
	case reply == hang:
		<-r.Context().Done()
		return
	case r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer "+testKey:
		reply = "404 - wrong path or key"
	case !strings.Contains(string(body), "one json object"):
		reply = "400 - messages must contain the word json"
	}
	parts := strings.SplitN(reply, " ", 3)
	if parts[1] != "-" {
		w.Header().Set("Retry-After", parts[1])
	}
	var status int
	_, _ = fmt.Sscan(parts[0], &status)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, parts[2])
}

func (p *provider) asked() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.requests
}

func open(t *testing.T, path, settings string, replies ...string) (*Client, *provider) {
	t.Helper()
	p := &provider{replies: replies}
	server := httptest.NewServer(p)
	t.Cleanup(server.Close)
	document := fmt.Sprintf(`{"url": %q, "model": "m", "api_key": %q%s}`, server.URL+path, testKey, settings)
	c, err := Kind{}.Open(&catalog.Definition{Namespace: "default", Document: []byte(document)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	c.backoff = 0
	return c, p
}

func says(finishReason, content string) string {
	quoted, _ := json.Marshal(content)
	return fmt.Sprintf(`200 - {"choices":[{"finish_reason":%q,"message":{"content":%s}}],"usage":{"total_tokens":10}}`,
		finishReason, quoted)
}

func TestProvidersReplies(t *testing.T) {
	ok := says("stop", good)
	for name, c := range map[string]struct {
		replies  []string
		fault    string
		requests int
		tokens   int64
	}{
		"plain":          {[]string{ok}, "", 1, 10},
		"blank lines":    {[]string{strings.Replace(says("stop", "\n\n"+good), "- ", "- \n\n", 1)}, "", 1, 10},
		"fence":          {[]string{says("stop", "```json\n"+good+"\n```")}, "", 1, 10},
		"reasoning":      {[]string{says("stop", "<think>{low}?</think>"+good)}, "", 1, 10},
		"no opening tag": {[]string{says("stop", `{"risk":"low"}? No.</think>`+good)}, "", 1, 10},
		"a quoted tag":   {[]string{says("stop", `{"risk":"high","seen":"</think>"}`)}, "", 1, 10},
		"only thinking":  {[]string{says("stop", "<think>"+good)}, "is empty", 3, 30},
		"long reasoning": {[]string{says("stop", "<think>"+strings.Repeat("想", 30_000)+"</think>"+good)}, "", 1, 10},
		"only spaces":    {[]string{says("stop", "  "), ok}, "", 2, 20},
		"broken off":     {[]string{says("insufficient_system_resource", "{"), ok}, "", 2, 20},
		"throttled":      {[]string{`429 0 {"error":{"code":"rate_limit_exceeded"}}`, "503 - ", ok}, "", 3, 10},
		"prose":          {[]string{says("stop", "It is high.")}, "not a JSON object", 1, 10},
		"cut off":        {[]string{says("length", good)}, "cut off at 8192 tokens; ask for less, or raise max_tokens", 1, 10},
		"filtered":       {[]string{says("content_filter", "")}, "content filter", 1, 10},
		"tool":           {[]string{says("tool_calls", "")}, "tool", 1, 10},
		"refusal": {[]string{`200 - {"choices":[{"message":{"content":null,"refusal":"No."}}],` +
			`"usage":{"prompt_tokens":3,"completion_tokens":4}}`}, "refused to answer: No.", 1, 7},
		"no quota":       {[]string{`429 - {"error":{"code":"insufficient_quota"}}`}, "wants payment", 1, 0},
		"no balance":     {[]string{"402 - "}, "wants payment", 1, 0},
		"in debt":        {[]string{`400 - {"error":{"code":"Arrearage"}}`}, "wants payment", 1, 0},
		"a long pause":   {[]string{"429 30 ", ok}, "HTTP 429", 1, 0},
		"always failing": {[]string{"500 - " + strings.Repeat("x", maxQuotedBytes-10) + testKey}, "HTTP 500", 3, 0},
		"bad key":        {[]string{"401 - Incorrect key: sk-not***key"}, "api_key", 1, 0},
		"redirect":       {[]string{"307 - "}, "HTTP 307", 1, 0},
	} {
		client, p := open(t, "/v1", "", c.replies...)
		answer, err := client.Ask(t.Context(), risk)
		text := fmt.Sprint(err)
		if (err == nil) != (c.fault == "") || !strings.Contains(text, c.fault) || strings.Contains(text, "sk-not") ||
			(err == nil) != (string(answer.JSON) == good) || answer.Tokens != c.tokens || len(p.asked()) != c.requests {
			t.Errorf("%s: %s for %d tokens in %d requests: %v", name, answer.JSON, answer.Tokens, len(p.asked()), err)
		}
	}
}

func TestAtQwenInsufficientQuotaIsThrottling(t *testing.T) {
	if wantsPayment(outbound.Reply{Status: 429, Body: []byte(`{"code":"insufficient_quota"}`)}, "dashscope-intl.aliyuncs.com") {
		t.Error("it was taken for debt")
	}
}

func TestUnknownCostsAreEstimated(t *testing.T) {
	for _, c := range []struct{ settings, reply, fault string }{
		{"", `200 - {"choices":[{"message":{"content":"{\"risk\":\"low\"}"}}]}`, "<nil>"},
		{"", "200 - <html>", "not a chat completion"},
		{"", says("stop", strings.Repeat("x", maxReplyBytes)), "over 16 MiB"},
		{`, "timeout": "500ms"`, hang, "timed out"},
	} {
		client, p := open(t, "/v1/chat/completions", c.settings, c.reply)
		answer, err := client.Ask(t.Context(), risk)
		if answer.Tokens < 50 || !strings.Contains(fmt.Sprint(err), c.fault) || len(p.asked()) > 1 {
			t.Errorf("%s: %d tokens, %v", c.fault, answer.Tokens, err)
		}
	}
}

func TestOnlyThePromptAndTheShapeAreSent(t *testing.T) {
	client, p := open(t, "/v1/", `, "format": "json_schema"`,
		`400 - {"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`, says("stop", good))
	q := risk
	q.Quotable, q.MaxTokens = []string{"private"}, 50
	for range 2 {
		if _, err := client.Ask(t.Context(), q); err != nil {
			t.Fatal(err)
		}
	}
	instruction, _ := json.Marshal(q.Fields.instruction())
	start := `{"model":"m","messages":[{"role":"system","content":` + string(instruction) + `},{"role":"user","content":"How risky?"}],` +
		`"response_format":{"type":"json_schema","json_schema":{"name":"judgement","strict":true,"schema":{"type":"object",` +
		`"properties":{"risk":{"type":"string","enum":["low","high"]}},"required":["risk"],"additionalProperties":false}}},`
	want := []string{start + `"max_tokens":50}`, start + `"max_completion_tokens":50}`, start + `"max_completion_tokens":50}`}
	if got := strings.Join(p.asked(), "\n"); got != strings.Join(want, "\n") {
		t.Errorf("sent\n%s\nwant\n%s", got, strings.Join(want, "\n"))
	}
}

func TestAnswersAreHeldToTheFields(t *testing.T) {
	for _, c := range []struct{ typ, value, want string }{
		{`"string"`, `"a"`, `{"f":"a"}`},
		{`"text"`, `1`, "is not a short string"},
		{`"text"`, `null`, "is missing"},
		{`"text"`, `"\u0000"`, "NUL"},
		{`"text"`, `"` + strings.Repeat("x", maxTextBytes+1) + `"`, "longer than"},
		{`"number"`, `0.5`, `{"f":0.5}`},
		{`"number"`, `"1"`, "is not a number"},
		{`"integer"`, `3.0`, `{"f":3}`},
		{`"integer"`, `9007199254740993`, `{"f":9007199254740993}`},
		{`"integer"`, `3.5`, "is not a whole number"},
		{`"boolean"`, `false`, `{"f":false}`},
		{`"boolean"`, `"true"`, "is not true or false"},
		{`["a", "b"]`, `"c"`, "is not one of"},
		{`"quote"`, `"due on Friday"`, `{"f":"due on Friday"}`},
		{`"quote"`, `""`, `{"f":""}`},
		{`"quote"`, `"Friday. Late"`, "not in the item"},
	} {
		q := Question{Quotable: []string{"It is due\n  on Friday.", "Late"}}
		if err := json.Unmarshal([]byte(`{"f":`+c.typ+`}`), &q.Fields); err != nil {
			t.Fatal(err)
		}
		if got, err := q.checkAnswer(`{"to":"someone","f":` + c.value + `}`); !strings.Contains(fmt.Sprint(string(got), err), c.want) {
			t.Errorf("%.40s as %s: %s, %v", c.value, c.typ, got, err)
		}
	}
	if _, err := risk.checkAnswer(`{}`); err == nil {
		t.Error("a missing field passed")
	}
}

func TestFieldsAreReadAndChecked(t *testing.T) {
	for given, want := range map[string]string{
		`["b", "a"]`:                       `{"fields":{"a":"text","b":"text"}}`,
		`{"b": ["y", "x"], "a": "string"}`: `{"fields":{"a":"text","b":["y","x"]}}`,
		`[]`:                               "fields: must name 1 to 32",
		`"a"`:                              "fields: must be a list of names",
		`{"a": [1]}`:                       "fields: must be a list of names",
		`{"a": "date"}`:                    "fields.a: must be a list of allowed words",
		`{"a": null}`:                      "fields.a: must be a list of allowed words",
		`{"a": []}`:                        "fields.a: must list 1 to",
		`["a b"]`:                          `the name "a b"`,
	} {
		var enrich struct {
			Fields Fields `json:"fields"`
		}
		err := strictjson.Decode([]byte(`{"fields":`+given+`}`), &enrich)
		if err == nil {
			err = enrich.Fields.Check()
		}
		got, _ := strictjson.Merge(enrich)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s gives %s, want %s", given, got, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	const start = `{"url":"http://127.0.0.1:1/v1","model":"m"`
	saved := []byte(start + `,"api_key":"` + testKey + `"}`)
	shown, err := Kind{}.Show(saved)
	if err != nil || strings.Contains(string(shown), testKey) {
		t.Fatalf("shown as %s, %v", shown, err)
	}
	if again, _, err := (Kind{}).Check("default", shown, saved); string(again) != string(saved) {
		t.Errorf("saved again as %s, %v", again, err)
	}
	for document, want := range map[string]string{
		string(shown):                             "api_key: is masked",
		`{"model":"m"}`:                           "url: must be",
		`{"url":"http://127.0.0.1:1"}`:            "model: is required",
		start + `,"api_key":"a\nb"}`:              "api_key: holds a line break",
		start + `,"api_key":"${secret.NONE}"}`:    "no secret NONE",
		start + `,"format":"xml"}`:                "format: must be",
		start + `,"max_tokens":0}`:                "max_tokens: must be",
		start + `,"options":{"stream":true}}`:     "options.stream: is set by Duly",
		start + `,"options":{"messages":[]}}`:     "options.messages: is set by Duly",
		start + `,"options":{"tools":[]}}`:        "options.tools: gives the model a tool",
		start + `,"options":{"max_tokens":9}}`:    "options.max_tokens: would get round",
		start + `,"options":{"extra_body":{}}}`:   "directly in options",
		start + `,"options":{"a":"${secret.A}"}}`: "takes no secret",
		start + `,"options":[1]}`:                 "options: must be",
		start + `,"timeout":"0s"}`:                "timeout: must be",
	} {
		if _, _, err := (Kind{}).Check("default", []byte(document), nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", document, err, want)
		}
	}
}
