// Package expr evaluates users' conditions and templates. It does no I/O, and the time is one of the variables.
//
// A time-out cannot stop a goroutine, so size, steps and memory are bounded from inside.
package expr

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"time"

	lang "github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/types"
	"github.com/expr-lang/expr/vm"

	"github.com/duly-scheduler/duly/internal/timeparse"
)

const (
	maxSourceBytes = 4096
	maxNodes       = 500
	maxSteps       = 100_000
	// maxRunTime stops loops whose every step is costly, such as a search of a large payload.
	maxRunTime = 2 * time.Second
	stepName   = "$step"
)

// Vars holds the values of an expression's variables.
type Vars map[string]any

// Expression is a compiled expression.
type Expression struct{ program *vm.Program }

// Compile checks an expression that may use the named variables.
func Compile(source string, variables []string) (*Expression, error) {
	if len(source) > maxSourceBytes {
		return nil, fmt.Errorf("the expression is longer than %d bytes; shorten it", maxSourceBytes)
	}
	env := types.Map{stepName: types.TypeOf(func(any) (any, error) { return nil, nil })}
	for _, name := range variables {
		env[name] = types.Any
	}
	program, err := lang.Compile(source, lang.Env(env), lang.MaxNodes(maxNodes), lang.Patch(countSteps{}),
		lang.DisableBuiltin("now"), lang.DisableBuiltin("timezone"),
		lang.DisableBuiltin("duration"), lang.Function("duration", duration, new(func(string) time.Duration)),
		lang.DisableBuiltin("date"), lang.Function("date", date, new(func(string) time.Time), new(func(string, string) time.Time)))
	if err != nil {
		return nil, fmt.Errorf("%s; an expression here can use %s", brief(err), strings.Join(variables, ", "))
	}
	return &Expression{program}, nil
}

// Value evaluates the expression.
func (e *Expression) Value(vars Vars) (any, error) {
	steps, started := 0, time.Now()
	env := map[string]any{stepName: func(value any) (any, error) {
		if steps++; steps > maxSteps || time.Since(started) > maxRunTime {
			return nil, errors.New("the expression loops too much; simplify it")
		}
		return value, nil
	}}
	maps.Copy(env, vars)
	value, err := lang.Run(e.program, env)
	if err != nil {
		return nil, errors.New(brief(err))
	}
	return value, nil
}

// Holds evaluates the expression as a condition.
func (e *Expression) Holds(vars Vars) (bool, error) {
	value, err := e.Value(vars)
	holds, isBool := value.(bool)
	if err == nil && !isBool {
		return false, errors.New("the condition is neither true nor false; compare the value with something")
	}
	return holds, err
}

// countSteps passes the result of each turn of a loop through the step function.
type countSteps struct{}

func (countSteps) Visit(node *ast.Node) {
	if predicate, ok := (*node).(*ast.PredicateNode); ok {
		predicate.Node = &ast.CallNode{Callee: &ast.IdentifierNode{Value: stepName}, Arguments: []ast.Node{predicate.Node}}
	}
}

// duration reads what the rest of Duly does; the language's own refuses "7d".
func duration(args ...any) (any, error) { return timeparse.Duration(fmt.Sprint(args[0])) }

// date insists on an offset or a zone; the language's own assumes UTC.
func date(args ...any) (any, error) {
	var zone *time.Location
	if len(args) > 1 {
		var err error
		if zone, err = timeparse.Zone(fmt.Sprint(args[1])); err != nil {
			return nil, err
		}
	}
	return timeparse.Instant(fmt.Sprint(args[0]), zone)
}

// brief leaves out the lines that draw an arrow under the source.
func brief(err error) string {
	if e, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Sprintf("%s (at character %d)", e.Message, e.From+1)
	}
	return err.Error()
}
