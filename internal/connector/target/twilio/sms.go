package twilio

import (
	"context"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const addressKind = "phone"

var (
	separators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "")
	e164       = regexp.MustCompile(`^\+[1-9]\d{6,14}$`)
	// limit counts an emoji twice, as a text message does.
	limit = channel.Limit{Max: 1600, Size: func(text string) int { return len(utf16.Encode([]rune(text))) }}
)

// sms is the same for every attempt at a payload, which lets a receipt be found by it.
type sms struct{ to, body string }

func compose(ctx context.Context, d target.Delivery) (sms, *target.Outcome) {
	m, failure := channel.Read(ctx, d)
	if failure != nil {
		return sms{}, failure
	}
	address := m.Address(addressKind)
	if address == "" {
		return sms{}, m.NoAddress(addressKind)
	}
	to := separators.Replace(address)
	if !e164.MatchString(to) {
		return sms{}, channel.Refuse("%s is not one phone number with its country code; give one such as +14155550100",
			problem.Quote(address))
	}
	body, failure := m.Fit(limit)
	return sms{to, body}, failure
}
