package feishu

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

// ReadAt implements target.ReadReporter. In a group, it is the earliest among the first hundred readers.
func (s *appSender) ReadAt(ctx context.Context, result []byte) (first time.Time, _ error) {
	var message sent
	if json.Unmarshal(result, &message) != nil || !id.MatchString(message.MessageID) {
		return first, i18n.Errorf("no message id was kept for the send, so Feishu cannot be asked about it")
	}
	a, outcome := s.call(ctx, outbound.Request{
		Method: http.MethodGet, Path: messagesPath + "/" + message.MessageID + "/read_users",
		Query: url.Values{"user_id_type": {"open_id"}, "page_size": {"100"}},
	})
	if outcome.Kind != wire.OutcomeAccepted {
		return first, target.PrintableText(outcome.Detail.Map(s.known.Scrub)).Err()
	}
	for _, reader := range a.Data.Readers {
		millis, err := strconv.ParseInt(reader.Timestamp, 10, 64)
		if err != nil {
			return time.Time{}, i18n.Errorf("the reply names a reader, but no time at which they read; check base_url")
		}
		if at := time.UnixMilli(millis); first.IsZero() || at.Before(first) {
			first = at
		}
	}
	return first, nil
}
