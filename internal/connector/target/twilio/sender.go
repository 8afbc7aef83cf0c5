package twilio

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

type sender struct {
	endpoint            *outbound.Endpoint
	path, authorization string
	from, service       string
	validFor            time.Duration
}

// sendReply has either a SID or a Code.
type sendReply struct {
	SID     string `json:"sid"`
	Code    *int   `json:"code"`
	Message string `json:"message"`
}

// result is what an accepted task keeps.
type result struct {
	SID string `json:"sid"`
}

func (s *sender) Close() { s.endpoint.Close() }

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	text, failure := compose(ctx, d)
	if failure != nil {
		return *failure
	}
	form := s.parties(text.to)
	form.Set("Body", text.body)
	form.Set("ValidityPeriod", strconv.Itoa(int(s.validFor.Seconds())))
	if s.service != "" {
		form.Set("MessagingServiceSid", s.service)
	}
	reply, failure := s.call(ctx, outbound.Request{ContentType: "application/x-www-form-urlencoded", Body: []byte(form.Encode())})
	if failure != nil {
		return *failure
	}
	switch answer := channel.Decode[sendReply](reply); {
	case reply.Status/100 == 2 && answer.SID != "":
		return accepted(channel.Success().Detail, answer.SID)
	case reply.Status/100 == 2:
		return channel.ByStatus(reply)
	case reply.Status/100 == 5: // the message may have been queued before the fault
		return target.Outcome{Kind: wire.OutcomeUnknown, Detail: reply.Summary()}
	default:
		return codes.Outcome(reply, answer.Code, answer.Message)
	}
}

// parties are the parameters that sending and listing share.
func (s *sender) parties(to string) url.Values {
	values := url.Values{"To": {to}}
	if s.from != "" {
		values.Set("From", s.from)
	}
	return values
}

func (s *sender) call(ctx context.Context, request outbound.Request) (outbound.Reply, *target.Outcome) {
	request.Path = s.path
	request.Header = outbound.Header{}.With("Authorization", s.authorization)
	return channel.Call(ctx, s.endpoint, request)
}

func accepted(detail i18n.Text, sid string) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeAccepted, Detail: detail, Result: channel.Encode(result{sid})}
}

func unknown(detail i18n.Phrase, args ...any) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say(detail, args...)}
}
