package feishu

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

const messagesPath = "/open-apis/im/v1/messages"

var (
	email = regexp.MustCompile(`^[\w.%+'-]+@[\w.-]+$`)
	// appLimit is of 30 KB for the request, in which the post is encoded twice.
	appLimit = channel.Limit{Max: 14_500, Escape: channel.Widen, Size: func(text string) int {
		return channel.JSONBytes(string(channel.Encode(text))) - len(`\"\"`)
	}}
)

type appMessage struct {
	To      string `json:"receive_id"`
	Type    string `json:"msg_type"`
	Content string `json:"content"`
	UUID    string `json:"uuid"`
}

// sent is the result of a task.
type sent struct {
	MessageID string `json:"message_id"`
}

func (s *appSender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	request, failure := appRequest(ctx, d)
	if failure != nil {
		return *failure
	}
	a, outcome := s.call(ctx, request)
	if outcome.Kind == wire.OutcomeAccepted && a.Data.MessageID != "" {
		outcome.Result = channel.Encode(sent{a.Data.MessageID})
	}
	return outcome
}

func appRequest(ctx context.Context, d target.Delivery) (request outbound.Request, failure *target.Outcome) {
	m, failure := channel.Read(ctx, d)
	if failure != nil {
		return request, failure
	}
	to := m.Address(addressKind, "email")
	if to == "" {
		return request, m.NoAddress(addressKind)
	}
	kind := idType(to)
	if kind == "" {
		return request, channel.Refuse("%s is not a feishu address; give an open id, a union id, a user id, a chat id or an email address",
			problem.Quote(to))
	}
	text, failure := m.Fit(appLimit)
	if failure != nil {
		return request, failure
	}
	// English only: the content type is not for people.
	return outbound.Request{
		Path: messagesPath, Query: url.Values{"receive_id_type": {kind}}, ContentType: outbound.JSON,
		Body: channel.Encode(appMessage{To: to, Type: "post", Content: string(channel.Encode(newPost(text, m.Link, ""))), UUID: d.ID}),
	}, nil
}

// idType tells an address's type by its form. It is empty for what is none.
func idType(address string) string {
	switch {
	case email.MatchString(address):
		return "email"
	case !channel.OnePerson(address, id):
		return ""
	case strings.HasPrefix(address, "ou_"):
		return "open_id"
	case strings.HasPrefix(address, "on_"):
		return "union_id"
	case strings.HasPrefix(address, "oc_"):
		return "chat_id"
	}
	return "user_id"
}
