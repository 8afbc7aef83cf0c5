package command

import (
	"bytes"
	"context"
	"math"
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
	stdout := &capture{secrets: s.secrets, margin: s.margin}
	stderr := &capture{secrets: s.secrets, margin: s.margin}
	state, stopped, err := s.run(ctx, d, stdout, stderr)
	if err != nil {
		return target.Outcome{Kind: wire.OutcomeFailed, Detail: i18n.Say("not started: %s", err)}
	}
	outcome := target.Outcome{Detail: howItEnded(state), Output: transcript(stdout, stderr)}
	switch {
	case stopped:
		outcome.Kind = wire.OutcomeUnknown
		outcome.Detail = i18n.Say("stopped before it had finished")
	case state == nil:
		outcome.Kind = wire.OutcomeUnknown
		outcome.Detail = i18n.Say("its exit status was lost")
	case !state.Success():
		outcome.Kind = wire.OutcomeFailed
		outcome.TaskOnly = true
		reason := strings.TrimSpace(stderr.end(reasonBytes))
		outcome.Detail = i18n.Join("%s: %s", outcome.Detail, i18n.Verbatim(reason))
	case stdout.total > maxResultBytes:
		outcome.Kind = wire.OutcomeAccepted
		outcome.Detail = i18n.Say("%s (standard output was too long to be a result)", outcome.Detail)
	default:
		outcome.Kind = wire.OutcomeAccepted
		outcome.Result = stdout.head
	}
	return outcome
}

// howItEnded leaves signals, and the large codes that Windows writes in hexadecimal, in the system's words.
func howItEnded(state *os.ProcessState) i18n.Text {
	if code := state.ExitCode(); code >= 0 && code <= math.MaxUint16 {
		return i18n.Say("exit status %d", code)
	}
	return i18n.Verbatim(state.String())
}

// run waits for the program to end, and stops it if ctx ends first. An error means that it did not start.
func (s *sender) run(ctx context.Context, d target.Delivery, stdout, stderr *capture) (state *os.ProcessState, stopped bool, err error) {
	if err := hideServer(); err != nil {
		return nil, false, i18n.Errorf("hide the server's environment: %w", err)
	}
	// Left to the start, a missing folder would be reported as a missing program.
	if _, err := os.Stat(s.dir); s.dir != "" && err != nil {
		return nil, false, i18n.Errorf("%s: %w", "dir", err)
	}
	program, err := s.env.find(s.argv[0])
	if err != nil {
		return nil, false, err
	}
	cmd := exec.CommandContext(ctx, program, s.argv[1:]...)
	cmd.Dir = s.dir
	cmd.Env = s.env.with(d)
	cmd.WaitDelay = grace
	cmd.Stdin = bytes.NewReader(d.Body())
	cmd.Stdout, cmd.Stderr = stdout, stderr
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
