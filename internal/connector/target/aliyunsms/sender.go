package aliyunsms

import (
	"context"
	"crypto/rand"
	"net/url"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

const apiVersion = "2017-05-25"

type sender struct {
	endpoint               *outbound.Endpoint
	key                    accessKey
	signName, templateCode string
	params                 params
}

// status begins every reply.
type status struct {
	Code    *string `json:"Code"`
	Message string  `json:"Message"`
}

func (s status) listed() bool { return s.Code != nil && codes[*s.Code].Kind != "" }

type sendReply struct {
	status
	BizID string `json:"BizId"`
}

// result is what an accepted task keeps.
type result struct {
	BizID string `json:"biz_id"`
}

func (s *sender) Close() { s.endpoint.Close() }

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	m, phone, failure := read(ctx, d)
	if failure != nil {
		return *failure
	}
	values, err := s.params.render(d, m)
	if err != nil {
		return *channel.Refuse("%s", err)
	}
	reply, failure := s.call(ctx, "SendSms", url.Values{
		"PhoneNumbers": {phone}, "SignName": {s.signName}, "TemplateCode": {s.templateCode}, "TemplateParam": {values}, "OutId": {d.ID},
	})
	if failure != nil {
		return *failure
	}
	answer := channel.Decode[sendReply](reply)
	if seen := s.params.payloadOf(m); seen.Link != m.Link { // nothing else knows the token in that spelling
		answer.Message = strings.ReplaceAll(answer.Message, seen.LinkToken, wire.Masked)
	}
	outcome := codes.Outcome(reply, answer.Code, answer.Message)
	switch {
	case outcome.Kind == wire.OutcomeAccepted:
		outcome.Result = channel.Encode(result{answer.BizID})
	case outcome.Kind == wire.OutcomeFailed && reply.Status/100 == 5 && !answer.listed():
		outcome.Kind = wire.OutcomeUnknown // the fault may have come after the send, and a retry would repeat it
	}
	return outcome
}

func read(ctx context.Context, d target.Delivery) (m channel.Message, phone string, failure *target.Outcome) {
	m, failure = channel.Read(ctx, d)
	if failure != nil {
		return m, "", failure
	}
	phone, failure = number(m)
	return m, phone, failure
}

func (s *sender) call(ctx context.Context, action string, query url.Values) (outbound.Reply, *target.Outcome) {
	header := s.key.sign(call{
		host: s.endpoint.Host(), action: action, version: apiVersion, nonce: rand.Text(), at: time.Now(), query: query,
	})
	return channel.Call(ctx, s.endpoint, outbound.Request{Query: query, Header: header.With("Accept", "application/json")})
}
