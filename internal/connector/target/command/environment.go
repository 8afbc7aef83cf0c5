package command

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// environment holds a program's variables by name.
type environment map[string]string

// spelling gives a variable one name on Windows, where Path is PATH.
func spelling(name string) string {
	if runtime.GOOS == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// inherited returns the few variables of the server that programs need. Any other might hold a secret.
func inherited() environment {
	env := environment{"PATH": "/usr/local/bin:/usr/bin:/bin"} // for a server that has none
	for _, name := range []string{
		"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR",
		"SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", // Windows
	} {
		if value, set := os.LookupEnv(name); set {
			env[name] = value
		}
	}
	return env
}

func facts(d target.Delivery) environment {
	env := environment{
		"DULY_TASK_ID":     d.TaskID,
		"DULY_DELIVERY_ID": d.ID,
		"DULY_ATTEMPT":     strconv.Itoa(d.Attempt),
		"DULY_DUE_AT":      d.DueAt.String(),
	}
	if run := d.Run; run != nil {
		env["DULY_SCHEDULE"] = run.Schedule
		env["DULY_PLANNED_AT"] = run.PlannedAt.String()
		env["DULY_BUSINESS_DATE"] = run.BusinessDate
		env["DULY_SHARD"] = strconv.Itoa(run.Shard)
		env["DULY_SHARDS"] = strconv.Itoa(run.Shards)
	}
	return env
}

// with lists the variables for one delivery.
func (e environment) with(d target.Delivery) []string {
	all := facts(d)
	maps.Copy(all, e)
	list := make([]string, 0, len(all))
	for name, value := range all {
		list = append(list, name+"="+value)
	}
	return list
}

// find looks for a bare name in this environment's PATH, where package exec would use the server's.
func (e environment) find(program string) (string, error) {
	if filepath.Base(program) != program {
		return program, nil
	}
	for _, dir := range filepath.SplitList(e["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path, nil
		}
	}
	return "", i18n.Errorf("there is no program %q in PATH; give its full path, with each argument as a further entry of argv", program)
}
