package command

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// start runs cmd in a job, which dies with the server until release is called. If the program was stopped, release ends the rest of it.
func start(cmd *exec.Cmd) (release func(stopped bool), err error) {
	// In a group of its own, it is spared the Ctrl-C that asks the server to drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	release = func(stopped bool) {
		if !stopped {
			limit(job, 0)
		}
		_ = windows.CloseHandle(job)
	}
	limit(job, windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE)
	if err := cmd.Start(); err != nil {
		release(false)
		return nil, err
	}
	// A program that cannot join, or has ended already, has run all the same.
	_ = cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(process)) })
	return release, nil
}

func limit(job windows.Handle, flags uint32) {
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = flags
	var pinner runtime.Pinner // its address is passed as a number
	pinner.Pin(limits)
	defer pinner.Unpin()
	address := uintptr(unsafe.Pointer(limits))
	_, _ = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, address, uint32(unsafe.Sizeof(*limits)))
}

// terminate ends the program at once, since Windows has no signal that asks it to stop.
func terminate(program *os.Process) error { return program.Kill() }
