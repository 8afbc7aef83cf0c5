package twilio

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
)

const (
	// pageSize keeps a page of the longest messages within outbound.MaxReplyBytes.
	pageSize = 5
	maxPages = 20
	// clockSlack covers Twilio's whole seconds, and a clock of ours that is a little ahead.
	// An equal message from any earlier is never taken for this one.
	clockSlack = 2 * time.Second
)

type record struct {
	SID     string `json:"sid"`
	Body    string `json:"body"`
	Status  string `json:"status"`
	Created string `json:"date_created"`
}

type page struct {
	Records []record `json:"messages"`
	Next    string   `json:"next_page_uri"`
}

// Receipt implements target.Receipter. A message has no label of ours, so it is known by its parties, its text and its time.
func (s *sender) Receipt(ctx context.Context, d target.Delivery) target.Outcome {
	text, failure := compose(ctx, d)
	switch {
	case failure != nil:
		return unknown("the receipt could not be asked for: %s", failure.Detail)
	case d.SentAt.IsZero():
		return unknown("the time of the send is not known, so it cannot be told from an earlier message")
	}
	since := d.SentAt.Add(-clockSlack)
	query := s.parties(text.to)
	query.Set("DateSent>", since.UTC().Format(time.DateOnly)) // on that day or later
	query.Set("PageSize", strconv.Itoa(pageSize))
	outcome := unknown("Twilio lists no such message, which does not prove that it was not sent")
	for range maxPages {
		listed, err := s.list(ctx, query)
		if err != nil {
			return unknown("the receipt could not be read: %s", err)
		}
		for _, r := range listed.Records {
			created, err := time.Parse(time.RFC1123Z, r.Created)
			switch {
			case err != nil || created.Before(since) || r.Body != text.body:
			case r.Status == "failed" || r.Status == "undelivered" || r.Status == "canceled": // another may still have got through
				outcome = *channel.Refuse("Twilio took the message as %s, and marks it %s; look it up in the console", r.SID, r.Status)
			default:
				return accepted(i18n.Say("Twilio has the message on record"), r.SID)
			}
		}
		// Only its query is followed, so that the login goes nowhere else.
		next, err := url.Parse(listed.Next)
		if err != nil || next.RawQuery == "" {
			return outcome
		}
		query = next.Query()
	}
	return unknown("the number has too many messages to search; look in Twilio's console")
}

func (s *sender) list(ctx context.Context, query url.Values) (page, error) {
	reply, failure := s.call(ctx, outbound.Request{Method: http.MethodGet, Query: query})
	if failure != nil {
		return page{}, failure.Detail.Err()
	}
	listed := channel.Decode[page](reply)
	if reply.Status != http.StatusOK || listed.Records == nil {
		return page{}, channel.ByStatus(reply).Detail.Err()
	}
	return listed, nil
}
