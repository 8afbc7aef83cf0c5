package aliyunsms

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// pageSize is half of what is allowed, since a full page of long messages would pass outbound.MaxReplyBytes.
	pageSize   = 25
	maxQueries = 40
	// clockSlack is how far the vendor's clock may be from ours, for a message that is sent near midnight.
	clockSlack = 15 * time.Minute
)

// The values of SendStatus.
const (
	waiting   = 1
	failed    = 2
	delivered = 3
)

var china = time.FixedZone("CST", 8*60*60)

type record struct {
	OutID      string `json:"OutId"`
	SendStatus int    `json:"SendStatus"`
	ErrCode    string `json:"ErrCode"`
}

// queryReply leaves TotalCount out, whose type varies: a short page is the last.
type queryReply struct {
	status
	Details struct {
		Records []record `json:"SmsSendDetailDTO"`
	} `json:"SmsSendDetailDTOs"`
}

// Receipt implements target.Receipter. Records cannot be asked for by OutId, so it reads all of the number's.
func (s *sender) Receipt(ctx context.Context, d target.Delivery) target.Outcome {
	_, phone, failure := read(ctx, d)
	if failure != nil {
		return unknown("the receipt could not be asked for: %s", failure.Detail)
	}
	outcome := unknown("the service has no record of the message, which does not prove that it was not sent")
	days := daysSince(d.SentAt, time.Now())
	for page, asked := 1, 0; len(days) > 0; page, asked = page+1, asked+1 {
		if asked == maxQueries {
			return unknown("the number has too many records to search; look the delivery id up in the vendor's console")
		}
		records, err := s.query(ctx, phone, days[0], page)
		if err != nil {
			return unknown("the receipt could not be read: %s", err)
		}
		for _, r := range records {
			switch {
			case r.OutID != d.ID:
			case r.SendStatus == waiting || r.SendStatus == delivered:
				return target.Outcome{Kind: wire.OutcomeAccepted, Detail: i18n.Say("the service has the message on record")}
			case r.SendStatus == failed: // another attempt may still have got through
				outcome = *channel.Refuse("the service took the message, and could not deliver it (%s); check the number", r.ErrCode)
			}
		}
		if len(records) < pageSize {
			days, page = days[1:], 0
		}
	}
	return outcome
}

// daysSince lists the days in China under which a message that was first sent then may be filed.
func daysSince(sent, now time.Time) (days []string) {
	const layout = "20060102"
	if oldest := now.AddDate(0, 0, -29); sent.Before(oldest) { // no more is kept
		sent = oldest
	}
	last := now.Add(clockSlack).In(china).Format(layout)
	for day := sent.Add(-clockSlack).In(china); day.Format(layout) <= last; day = day.AddDate(0, 0, 1) {
		days = append(days, day.Format(layout))
	}
	return days
}

func (s *sender) query(ctx context.Context, phone, day string, page int) ([]record, error) {
	reply, failure := s.call(ctx, "QuerySendDetails", url.Values{
		"PhoneNumber": {phone}, "SendDate": {day}, "PageSize": {strconv.Itoa(pageSize)}, "CurrentPage": {strconv.Itoa(page)},
	})
	if failure != nil {
		return nil, failure.Detail.Err()
	}
	answer := channel.Decode[queryReply](reply)
	if outcome := codes.Outcome(reply, answer.Code, answer.Message); outcome.Kind != wire.OutcomeAccepted {
		return nil, outcome.Detail.Err()
	}
	return answer.Details.Records, nil
}

func unknown(detail i18n.Phrase, args ...any) target.Outcome {
	return target.Outcome{Kind: wire.OutcomeUnknown, Detail: i18n.Say(detail, args...)}
}
