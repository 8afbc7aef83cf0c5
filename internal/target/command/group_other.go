//go:build !unix

package command

import (
	"os"
	"os/exec"
)

// Without process groups and signals, only the program itself is ended, and at once.

func start(cmd *exec.Cmd) (release func(), err error) { return func() {}, cmd.Start() }

func terminate(program *os.Process) error { return program.Kill() }

func kill(*os.Process) {}
