package aliyunsms

import (
	"regexp"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/problem"
)

const addressKind = "phone"

var (
	separators = strings.NewReplacer(" ", "", "-", "", "(", "", ")", "")
	mainland   = regexp.MustCompile(`^(?:\+86|0086|86)?(1[3-9]\d{9})$`)
	abroad     = regexp.MustCompile(`^(?:\+|00)([1-9]\d{6,14})$`)
)

// number gives the recipient's number, as both sending and querying take it.
func number(m channel.Message) (string, *target.Outcome) {
	address := m.Address(addressKind)
	if address == "" {
		return "", m.NoAddress(addressKind)
	}
	return dialled(address)
}

func dialled(address string) (string, *target.Outcome) {
	compact := separators.Replace(address)
	if match := mainland.FindStringSubmatch(compact); match != nil {
		return match[1], nil
	}
	match := abroad.FindStringSubmatch(compact)
	switch {
	case match == nil:
		return "", channel.Refuse("%s is not one phone number; give 11 digits for the mainland, or + and a country code",
			problem.Quote(address))
	case mainland.MatchString(match[1]):
		return "", channel.Refuse("%s could reach a stranger, since without its + it is a mainland number; use another channel for it",
			problem.Quote(address))
	}
	return match[1], nil
}
