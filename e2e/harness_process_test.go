package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// process is a running program, which ends with its test at the latest.
type process struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

// transcript is output that may be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// spawn starts a program from binDir. It lives in home, and inherits no environment.
func spawn(t *testing.T, home string, env []string, program string, args ...string) *process {
	t.Helper()
	cmd := exec.Command(filepath.Join(binDir, program), args...)
	cmd.Dir = home
	cmd.Env = append([]string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "TMPDIR=" + home,
		"TZ=Pacific/Chatham", // the host's zone must never matter
		"GORACE=atexit_sleep_ms=0",
	}, env...)
	return supervise(t, cmd)
}

// supervise starts a command, and keeps its output.
func supervise(t *testing.T, cmd *exec.Cmd) *process {
	t.Helper()
	p := &process{t: t, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	program, args := filepath.Base(cmd.Path), cmd.Args[1:]
	must(t, p.cmd.Start())
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // wait reports the status
	}()
	t.Cleanup(func() {
		p.kill()
		if strings.Contains(p.output(), "DATA RACE") {
			t.Errorf("%s has a data race:\n%s", program, p.output())
		} else if t.Failed() {
			t.Logf("%s %q printed:\n%.4000s", program, args, p.output())
		}
	})
	return p
}

func (p *process) output() string { return p.stdout.String() + p.stderr.String() }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

func (p *process) signal(signal os.Signal) {
	p.t.Helper()
	must(p.t, p.cmd.Process.Signal(signal))
}

// kill sends SIGKILL, and waits for it to take effect.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.exited
}

// exits waits for the program to end with this status, and returns its output.
func (p *process) exits(status int) string {
	p.t.Helper()
	eventually(p.t, "the program to end", func() bool { return !p.running() })
	if got := p.cmd.ProcessState.ExitCode(); got != status {
		p.t.Fatalf("%q ended with status %d, want %d:\n%s", p.cmd.Args[1:], got, status, p.output())
	}
	return p.output()
}

// prints waits for output that matches a pattern, and returns the pattern's last group.
func (p *process) prints(pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	eventually(p.t, "the output "+pattern, func() bool { return !p.running() || wanted.MatchString(p.output()) })
	match := wanted.FindStringSubmatch(p.output())
	if match == nil {
		p.t.Fatalf("the program ended without printing %s", pattern)
	}
	return match[len(match)-1]
}
