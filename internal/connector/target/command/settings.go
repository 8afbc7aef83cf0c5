// Package command delivers a task by running a program on this node.
package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

// ErrOff is why a node without the flag neither saves nor runs such a target.
var ErrOff = i18n.Errorf(
	"commands are off on this server; start it with --allow-commands, which lets whoever may define a target run any program as its user")

// Settings are those of a target of the type command.
type Settings struct {
	Argv []string                `json:"argv" instead:"read the payload from standard input, or a variable such as DULY_BUSINESS_DATE" minItems:"1" nullable:"false" doc:"The program and its arguments. No shell reads them, and they are not templates. The server needs --allow-commands."`
	Env  map[string]secret.Value `json:"env,omitempty" instead:"read the payload from standard input" doc:"Variables for the program, which gets few of the server's own."`
	Dir  string                  `json:"dir,omitzero" doc:"The folder that it runs in. The default is the server's."`
}

// New returns empty settings.
func New() target.Settings { return new(Settings) }

// Idempotent is false: few scripts are safe to run twice.
func (*Settings) Idempotent() bool { return false }

// Open implements target.Settings. It does not look for the program, which only some nodes may have.
func (s *Settings) Open(known *secret.Scrubber) (target.Sender, error) {
	if len(s.Argv) == 0 || s.Argv[0] == "" {
		return nil, problem.Field("argv",
			`must list a program and its arguments, such as ["/opt/report", "--daily"]; for a line of shell, use ["sh", "-c", "LINE"]`)
	}
	longest := 0
	for _, argument := range s.Argv {
		longest = max(longest, len(argument))
	}
	env := inherited()
	for _, name := range slices.Sorted(maps.Keys(s.Env)) {
		if name == "" || strings.Contains(name, "=") {
			return nil, problem.Field("env", "%s is not a variable's name; write NAME: value", problem.Quote(name))
		}
		if _, taken := facts(target.Delivery{Run: new(wire.RunFacts)})[spelling(name)]; taken {
			return nil, problem.Field("env."+name, "is set by Duly; choose another name")
		}
		env[spelling(name)] = string(s.Env[name])
		longest = max(longest, len(s.Env[name]))
	}
	// Every secret that the program is given lies within one setting. Escaping and masking make it eight times as long at most.
	return &sender{argv: s.Argv, dir: s.Dir, env: env, secrets: known, margin: 8 * longest}, nil
}
