//go:build unix

package command

import (
	"os"
	"os/exec"
	"syscall"
)

// start runs cmd as the leader of a process group, which dies with the server until release is called.
// If the program was stopped, release ends what is left of the group.
//
// A watcher in the group reads a pipe that only the server holds, and so learns of its death however that comes.
// It also keeps the group's id from being used again before the last signal is sent.
func start(cmd *exec.Cmd) (release func(stopped bool), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	endRest := func(stopped bool) {
		if stopped {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // there may be none
		}
	}
	// English only: this is a shell script.
	watcher := exec.Command("/bin/sh", "-c", `trap "" HUP INT TERM; read -r line; kill -s KILL 0`)
	watcher.Env = []string{} // nil would give it the server's
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: cmd.Process.Pid}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return endRest, nil // a system without a shell still runs commands
	}
	return func(stopped bool) {
		endRest(stopped)
		_ = watcher.Process.Kill() // it may have died with its group
		_ = watcher.Wait()
	}, nil
}

func terminate(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGTERM) }
