package email

import (
	"context"
	"errors"
	"net/textproto"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/wire"
)

// stage is how far a dialogue got.
type stage int

const (
	opening     stage = iota // up to MAIL: the same for every message
	addressing               // RCPT
	writing                  // DATA, before the final dot
	handingOver              // the final dot may have left
)

// These replies are about the session, at whatever stage they come.
const (
	codeClosing    = 421
	codeLogInFirst = 530
)

var (
	enhancedCode = regexp.MustCompile(`^[45]\.\d+\.\d+ `)
	// ofSystem matches the enhanced status code of a passing fault in the server itself.
	ofSystem = regexp.MustCompile(`^4\.3\.\d`)
)

// failure sorts a dialogue that ended in err.
func (s *sender) failure(ctx context.Context, reached stage, err error) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Of(err)}
	reply, answered := errors.AsType[*textproto.Error](err)
	switch {
	case answered && reply.Code >= 400 && reply.Code < 600:
		return s.turnedDown(reached, reply, err)
	case errors.Is(err, outbound.ErrForbidden):
		outcome.Kind = wire.OutcomeRefused
	case reached == handingOver:
		outcome.Kind = wire.OutcomeUnknown
		outcome.Detail = i18n.Say("email|no answer %s", outcome.Detail)
	}
	if ctx.Err() != nil {
		outcome.Detail = i18n.Say("timed out: %s", outcome.Detail)
	}
	return outcome
}

// turnedDown sorts a 4xx or a 5xx, which is the cause of err.
func (s *sender) turnedDown(reached stage, reply *textproto.Error, err error) target.Outcome {
	text := readable(reply.Msg)
	outcome, found := known(reply.Code, text, reached)
	if s.hasSent.Load() && vagueLogin.MatchString(text) {
		outcome, found = tooFast, true // the password has been right
	}
	said := strconv.Itoa(reply.Code) + " " + text
	if found {
		outcome.Detail = i18n.Say("%s (%s)", outcome.Detail, said)
		return outcome
	}
	detail := i18n.Of(err).Map(func(words string) string { return strings.Replace(words, reply.Error(), said, 1) })
	outcome = target.Outcome{Kind: wire.OutcomeRefused, Detail: detail}
	if reply.Code/100 == 4 {
		outcome.Kind = wire.OutcomeFailed
	}
	ofServer := reached != addressing && ofSystem.MatchString(text)
	ofSession := reached == opening || reply.Code == codeClosing || reply.Code == codeLogInFirst || ofServer
	outcome.TaskOnly, outcome.Unlisted = !ofSession, !ofSession
	return outcome
}

// readable puts a reply on one line, in UTF-8. Some Chinese servers answer in GBK.
func readable(text string) string {
	if !utf8.ValidString(text) {
		text, _ = simplifiedchinese.GB18030.NewDecoder().String(text) // it replaces what it cannot read
	}
	// Each line repeats the enhanced status code, which would split a phrase.
	if code := enhancedCode.FindString(text); code != "" {
		text = strings.ReplaceAll(text, "\n"+code, " ")
	}
	return strings.Join(strings.Fields(text), " ")
}
