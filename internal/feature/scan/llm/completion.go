package llm

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// completion is a reply, or one event of a streamed one.
type completion struct {
	Choices []choice `json:"choices"`
	Usage   usage    `json:"usage"`
}

type choice struct {
	FinishReason string `json:"finish_reason"`
	Message      output `json:"message"`
	Delta        output `json:"delta"`
}

type output struct {
	Content string `json:"content"`
	Refusal string `json:"refusal"`
	// Ollama says reasoning, and the others reasoning_content. Neither need be text.
	Reasoning        any `json:"reasoning"`
	ReasoningContent any `json:"reasoning_content"`
}

func (o output) reasoning() string {
	text, _ := o.ReasoningContent.(string)
	other, _ := o.Reasoning.(string)
	return cmp.Or(text, other)
}

type usage struct {
	Prompt     uint32 `json:"prompt_tokens"`
	Completion uint32 `json:"completion_tokens"`
	Total      uint32 `json:"total_tokens"`
	Details    struct {
		Reasoning uint32 `json:"reasoning_tokens"`
	} `json:"completion_tokens_details"`
}

// cost returns the tokens of a request, with its reasoning. It estimates what the provider has not counted.
func (u usage) cost(estimatedPrompt int64, o output) int64 {
	if u.Total != 0 {
		return int64(u.Total)
	}
	prompt := cmp.Or(int64(u.Prompt), estimatedPrompt)
	reasoning := cmp.Or(int64(u.Details.Reasoning), estimate(o.reasoning()))
	answer := cmp.Or(int64(u.Completion), estimate(o.Content)+reasoning)
	return prompt + answer
}

// decodeCompletion gives no choices for a body that is neither a completion nor a stream of one.
func decodeCompletion(body []byte) completion {
	var whole completion
	if err := json.Unmarshal(body, &whole, jsontext.AllowInvalidUTF8(true)); err != nil {
		return decodeStream(body, whole.Usage)
	}
	return whole
}

// decodeStream joins the events of a stream. known is the usage to report if no event has one.
func decodeStream(body []byte, known usage) completion {
	whole := completion{Usage: known}
	var content, refusal, reasoning strings.Builder
	var finishReason string
	streamed := false
	for line := range bytes.Lines(body) {
		data, isData := bytes.CutPrefix(line, []byte("data:"))
		if !isData {
			continue
		}
		var event completion
		if err := json.Unmarshal(data, &event, jsontext.AllowInvalidUTF8(true)); err != nil {
			continue
		}
		whole.Usage = cmp.Or(event.Usage, whole.Usage)
		for _, part := range event.Choices {
			content.WriteString(part.Delta.Content)
			refusal.WriteString(part.Delta.Refusal)
			reasoning.WriteString(part.Delta.reasoning())
			finishReason = cmp.Or(part.FinishReason, finishReason)
			streamed = true
		}
	}
	if streamed {
		whole.Choices = []choice{{
			FinishReason: cmp.Or(finishReason, "aborted"),
			Message:      output{Content: content.String(), Refusal: refusal.String(), Reasoning: reasoning.String()},
		}}
	}
	return whole
}

// withoutThinking drops a leading <think> block. Its opening tag may have been part of the prompt, and its closing tag may be missing.
func withoutThinking(content string) (answer string, thought bool) {
	content = strings.TrimSpace(content)
	bare := strings.HasPrefix(content, "{") || strings.HasPrefix(content, "```")
	if bare && jsontext.Value(objectIn(content)).IsValid() { // The answer itself may quote the tag.
		return content, false
	}
	if _, after, closed := strings.Cut(content, "</think>"); closed || strings.HasPrefix(content, "<think>") {
		return strings.TrimSpace(after), true
	}
	return content, false
}
