package llm

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const maxQuotedBytes = 300

// cutOffByThinking is the error of an answer that thinking left no room for.
type cutOffByThinking struct{ error }

func (c cutOffByThinking) Text() i18n.Text { return i18n.Of(c.error) }

// readCompletion reads a reply of 2xx. promptTokens is an estimate, and limit is the most that the answer may have cost.
func (c *Client) readCompletion(reply outbound.Reply, promptTokens, limit int64) (content string, tokens int64, err error) {
	if !reply.Whole {
		return "", promptTokens + limit, i18n.Errorf(
			"the model's reply was cut short, or is over %d MiB; raise its timeout, or lower its max_tokens", maxReplyBytes>>20)
	}
	read := decodeCompletion(reply.Body)
	if len(read.Choices) == 0 {
		return "", cmp.Or(int64(read.Usage.Total), promptTokens), i18n.Errorf(
			"the reply is not a chat completion; check the model's url: %s", c.quote(string(reply.Body)))
	}
	choice := read.Choices[0]
	content, thought := withoutThinking(choice.Message.Content)
	thought = thought || choice.Message.reasoning() != "" || read.Usage.Details.Reasoning > 0
	tokens = read.Usage.cost(promptTokens, choice.Message)
	// Some gateways give the reason "stop", whatever ended the answer.
	reachedLimit := int64(read.Usage.Completion) >= limit && !jsontext.Value(objectIn(content)).IsValid()
	reason := choice.FinishReason
	cutOff := reason == "length" || reachedLimit
	switch {
	case choice.Message.Refusal != "":
		err = i18n.Errorf("the model refused to answer: %s", c.quote(choice.Message.Refusal))
	case cutOff && thought:
		err = cutOffByThinking{i18n.Errorf(
			"the model's answer, with its thinking, was cut off at %d tokens; turn thinking off in its options, or raise %s",
			limit, c.settingOf(limit))}
	case cutOff:
		err = i18n.Errorf("the model's answer was cut off at %d tokens; ask for less, or raise %s", limit, c.settingOf(limit))
	case reason == "content_filter":
		err = i18n.Errorf("the provider's content filter withheld the answer")
	case reason == "tool_calls" || reason == "function_call":
		err = i18n.Errorf("the model asked for a tool, and it has none; use another model")
	case reason == "insufficient_system_resource" || reason == "aborted":
		err = temporary{error: i18n.Errorf("the provider broke the answer off (%s)", reason)}
	case content == "":
		err = temporary{error: i18n.Errorf("the model's answer is empty")}
	}
	return content, tokens, err
}

// settingOf names the setting that a limit comes from.
func (c *Client) settingOf(limit int64) string {
	if limit < c.limit(Question{}, *c.quirks.Load()) {
		return "budget.tokens"
	}
	return "max_tokens"
}

// refusal reads a reply of any other status.
func (c *Client) refusal(reply outbound.Reply) error {
	said := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", reply.Status, c.quote(string(reply.Body))), ": ")
	retryAfter, timed := reply.RetryAfter(time.Now())
	status := reply.Status
	switch {
	case status == http.StatusUnauthorized:
		// Its body may hold a part of the key, which no scrubber would know.
		return i18n.Errorf("the provider refused the key (HTTP 401); check the model's api_key")
	case wantsPayment(reply, c.endpoint.Host()):
		return i18n.Errorf("the provider wants payment; top up the account (%s)", said)
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= 500:
		failure := temporary{error: i18n.Errorf("the provider is busy or failing (%s)", said)}
		if timed {
			failure.retryAfter = &retryAfter
		}
		return failure
	case status == http.StatusBadRequest && c.format == formatSchema:
		return i18n.Errorf("the provider refused the request; if it takes no schema, set format: json_object (%s)", said)
	case isBadRequest(reply) && len(c.options) > 0:
		return i18n.Errorf("the provider refused the request; check that this model takes the options given (%s)", said)
	}
	return i18n.Errorf("the provider refused the request; check the model's url, model and api_key (%s)", said)
}

func isBadRequest(reply outbound.Reply) bool {
	return reply.Status == http.StatusBadRequest || reply.Status == http.StatusUnprocessableEntity
}

// wantsPayment tells an empty account from a rate limit, since both may be a 429. At Qwen, insufficient_quota is only a rate limit.
func wantsPayment(reply outbound.Reply, host string) bool {
	says := func(code string) bool { return strings.Contains(string(reply.Body), `"`+code+`"`) }
	return reply.Status == http.StatusPaymentRequired || says("Arrearage") || says("credit_balance_exhausted") ||
		(says("insufficient_quota") && !strings.HasSuffix(host, ".aliyuncs.com"))
}

// quote fits a provider's words into an error. It scrubs first, since half a key would not be recognised.
func (c *Client) quote(text string) string {
	text = c.known.Scrub(text)
	text = strings.ReplaceAll(text, "\x00", " ")
	text = strings.Join(strings.Fields(text), " ")
	if len(text) > maxQuotedBytes {
		text = text[:maxQuotedBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// estimate counts a token for four characters of ASCII, and one for any other character.
func estimate(text string) int64 {
	var quarters int64
	for _, r := range text {
		if r < utf8.RuneSelf {
			quarters++
		} else {
			quarters += 4
		}
	}
	return (quarters + 3) / 4
}
