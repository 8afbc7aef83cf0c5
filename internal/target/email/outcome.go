package email

import (
	"context"
	"errors"
	"net/textproto"

	"github.com/duly-scheduler/duly/internal/outbound"
	"github.com/duly-scheduler/duly/internal/target"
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

// failure sorts a dialogue that ended in err.
func failure(ctx context.Context, reached stage, err error) target.Outcome {
	outcome := target.Outcome{Kind: wire.OutcomeFailed, Detail: err.Error()}
	reply, answered := errors.AsType[*textproto.Error](err)
	switch {
	case answered && reply.Code/100 == 4:
		outcome.TaskOnly = reached == addressing && reply.Code != codeClosing
		return outcome
	case answered && reply.Code/100 == 5:
		outcome.Kind, outcome.TaskOnly = wire.OutcomeRefused, reached != opening && reply.Code != codeLogInFirst
		return outcome
	case errors.Is(err, outbound.ErrForbidden):
		outcome.Kind = wire.OutcomeRefused
	case reached == handingOver:
		outcome.Kind, outcome.Detail = wire.OutcomeUnknown, "no answer "+outcome.Detail
	}
	if ctx.Err() != nil {
		outcome.Detail = "timed out: " + outcome.Detail
	}
	return outcome
}
