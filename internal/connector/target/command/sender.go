package command

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

const (
	// grace is how long a program has to stop when asked, and its children to let go of its pipes.
	// It fits in the tenth of the default lease by which a node stops before others take over.
	grace = time.Second
	// reasonBytes of standard error fit in an attempt's detail, after the status.
	reasonBytes = 400
)

type sender struct {
	argv    []string
	dir     string
	env     environment
	secrets *secret.Scrubber
	margin  int
}

func (*sender) WorksLocally() {}

func (*sender) Close() {}

func (s *sender) Send(ctx context.Context, d target.Delivery) target.Outcome {
	stdout, stderr := &capture{secrets: s.secrets, margin: s.margin}, &capture{secrets: s.secrets, margin: s.margin}
	state, stopped, err := s.run(ctx, d, stdout, stderr)
	if err != nil {
		return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.TODO("not started: " + err.Error())}
	}
	outcome := target.Outcome{Detail: i18n.TODO(state.String()), Output: transcript(stdout, stderr)}
	switch {
	case stopped:
		outcome.Kind, outcome.Detail = wire.OutcomeUnknown, i18n.TODO("stopped before it had finished")
	case state == nil:
		outcome.Kind, outcome.Detail = wire.OutcomeUnknown, i18n.TODO("its exit status was lost")
	case !state.Success():
		outcome.Kind, outcome.TaskOnly = wire.OutcomeFailed, true
		if reason := strings.TrimSpace(stderr.end(reasonBytes)); reason != "" {
			outcome.Detail = i18n.TODO(outcome.Detail.TODO() + ": " + reason)
		}
	case stdout.total > maxResultBytes:
		outcome.Kind, outcome.Detail = wire.OutcomeAccepted, i18n.TODO(outcome.Detail.TODO()+" (standard output was too long to be a result)")
	default:
		outcome.Kind, outcome.Result = wire.OutcomeAccepted, stdout.head
	}
	return outcome
}

// run waits for the program to end, and stops it if ctx ends first. An error means that it did not start.
func (s *sender) run(ctx context.Context, d target.Delivery, stdout, stderr *capture) (state *os.ProcessState, stopped bool, err error) {
	if err := hideServer(); err != nil {
		return nil, false, fmt.Errorf("hide the server's environment: %w", err)
	}
	// Left to the start, a missing folder would be reported as a missing program.
	if _, err := os.Stat(s.dir); s.dir != "" && err != nil {
		return nil, false, fmt.Errorf("dir: %w", err)
	}
	program, err := s.env.find(s.argv[0])
	if err != nil {
		return nil, false, err
	}
	cmd := exec.CommandContext(ctx, program, s.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = s.dir, s.env.with(d), grace
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(d.Body()), stdout, stderr
	cmd.Cancel = func() error {
		stopped = true
		return terminate(cmd.Process)
	}
	release, err := start(cmd)
	if err != nil {
		return nil, false, err
	}
	_ = cmd.Wait() // the state says how it ended; pipes that a child kept open are no failure
	release(stopped)
	return cmd.ProcessState, stopped, nil
}
