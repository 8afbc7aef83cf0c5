// Package expr evaluates users' conditions and templates. It does no I/O, and the time is one of the variables.
//
// A time-out cannot stop a goroutine, so size, steps and memory are bounded from inside.
package expr

import (
	"errors"
	"maps"
	"strings"

	lang "github.com/expr-lang/expr"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

const (
	maxSourceBytes = 4096
	maxNodes       = 500
)

// Vars holds the values of an expression's variables.
type Vars map[string]any

// Expression is a compiled expression.
type Expression struct {
	program *vm.Program
	spelled
	variables []string
	// takesFlags says that a whole number can be its value as a condition.
	takesFlags bool
}

// Compile checks an expression that may use the named variables.
func Compile(source string, variables []string) (*Expression, error) {
	if len(source) > maxSourceBytes {
		return nil, i18n.Errorf("the expression is longer than %d bytes; shorten it", maxSourceBytes)
	}
	hook := types.TypeOf(func(any) any { return nil })
	env := types.Map{stepName: hook, madeName: hook}
	for _, name := range variables {
		env[name] = types.Any
	}
	var used spelled
	rewriter := operatorsFor(variables)
	options := append(functions(), operatorFunctions()...)
	options = append(options, lang.Env(env), lang.MaxNodes(maxNodes))
	options = append(options, lang.Patch(&used), lang.Patch(&chains{}), lang.Patch(metering{}))
	options = append(options, lang.Patch(durations{}), lang.Patch(rewriter))
	var callable conf.FunctionsTable
	options = append(options, func(config *conf.Config) { callable = config.Functions })
	program, err := lang.Compile(source, options...)
	if err == nil {
		err = used.checkNames(variables, callable)
	}
	if err != nil {
		return nil, i18n.Errorf("%s; %s", brief(err), i18n.Say("an expression here can use %s", strings.Join(variables, ", ")))
	}
	return &Expression{program: program, spelled: used, variables: variables, takesFlags: rewriter.takesFlags}, nil
}

// Scope is variables for many evaluations in one goroutine, which then allocate little.
type Scope struct {
	env     map[string]any
	meter   meter
	machine vm.VM
}

// NewScope copies vars.
func NewScope(vars Vars) *Scope {
	s := &Scope{env: make(map[string]any, len(vars)+2)}
	maps.Copy(s.env, vars)
	s.env[stepName], s.env[madeName] = s.meter.step, s.meter.made
	return s
}

// Set changes a variable.
func (s *Scope) Set(name string, value any) { s.env[name] = value }

// Value evaluates an expression.
func (s *Scope) Value(e *Expression) (any, error) {
	s.meter = meter{room: maxMadeBytes}
	value, err := s.machine.Run(e.program, s.env)
	if err != nil {
		return nil, brief(err).Err()
	}
	return value, nil
}

// Holds evaluates an expression as a condition.
func (s *Scope) Holds(e *Expression) (bool, error) {
	value, err := s.Value(e)
	if e.takesFlags {
		value = truthOf(value)
	}
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		return false, i18n.Errorf("the condition is neither true nor false; compare the value with something")
	}
	return holds, err
}

// Value evaluates the expression.
func (e *Expression) Value(vars Vars) (any, error) { return NewScope(vars).Value(e) }

// Holds evaluates the expression as a condition.
func (e *Expression) Holds(vars Vars) (bool, error) { return NewScope(vars).Holds(e) }

// brief leaves out the lines that draw an arrow under the source.
func brief(err error) i18n.Text {
	located, isLocated := errors.AsType[*file.Error](err)
	if !isLocated {
		return i18n.Of(err)
	}
	return i18n.Say("%s (%s)", messageOf(located), i18n.Say("at character %d", located.From+1))
}

// messageOf keeps the text of an error that one of Duly's own functions gave. The language's errors are only words,
// and the commonest of them are given a text here.
func messageOf(err *file.Error) i18n.Text {
	if own, isOwn := errors.AsType[i18n.Speaker](err.Prev); isOwn {
		return own.Text()
	}
	if name, isUnknown := strings.CutPrefix(err.Message, "unknown name "); isUnknown {
		return unknownName(name)
	}
	if token, isMisplaced := strings.CutPrefix(err.Message, "unexpected token "); isMisplaced {
		return i18n.Say("unexpected token %s", token)
	}
	if character, isForeign := strings.CutPrefix(err.Message, "unrecognized character: "); isForeign {
		return i18n.Say("unrecognized character: %s", character)
	}
	if strings.HasPrefix(err.Message, "literal not terminated") {
		return i18n.Say("literal not terminated")
	}
	return i18n.Verbatim(err.Message)
}
