package console

import (
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

// faultsOf gives what a refusal finds wrong with fields, in the visitor's language. It is nil for any other error.
func (p preferences) faultsOf(err error) []wire.FieldError {
	if refusal := p.refusalOf(err); refusal != nil {
		return refusal.Errors
	}
	return nil
}

// withinDocument names the fields that a trial refused as the editor does, without "document." before them.
func withinDocument(err error) error {
	p, isProblem := problem.As(err)
	if !isProblem || len(p.Faults) == 0 {
		return err
	}
	var faults []error
	for _, fault := range p.Faults {
		faults = append(faults, problem.Field(strings.TrimPrefix(fault.Field, "document."), "%s", fault.Text))
	}
	return problem.Join(faults...)
}
