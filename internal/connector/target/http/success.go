package http

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/duly-scheduler/duly/internal/core/target"
	"github.com/duly-scheduler/duly/internal/lib/expr"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/outbound"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/internal/lib/schema"
)

var successVariables = []string{"status", "headers", "reply"}

// SuccessSpec is the setting "success". Unlike in a target.Condition, false is not the same as leaving it out.
type SuccessSpec string

// UnmarshalJSON reads a boolean or a string.
func (s *SuccessSpec) UnmarshalJSON(data []byte) error {
	if string(data) == "false" {
		*s = "false"
		return nil
	}
	return (*target.Condition)(s).UnmarshalJSON(data)
}

// MarshalJSON writes "true" as a boolean.
func (s SuccessSpec) MarshalJSON() ([]byte, error) { return target.Condition(s).MarshalJSON() }

// Schema implements schema.Provider.
func (SuccessSpec) Schema(registry schema.Registry) *schema.Schema {
	return target.Condition("").Schema(registry)
}

// success is a condition that tells whether a 2xx means that the work was done.
type success struct{ condition *expr.Expression }

// compile returns nil if the setting is left out.
func (s SuccessSpec) compile() (*success, error) {
	if s == "" {
		return nil, nil
	}
	condition, err := expr.Compile(string(s), successVariables)
	if err != nil {
		return nil, problem.Field("success", "%s", err)
	}
	compiled := &success{condition}
	if err := compiled.check(); err != nil {
		return nil, problem.Field("success", "%s", err)
	}
	return compiled, nil
}

// check refuses what can be seen to be wrong without a reply.
func (s *success) check() error {
	for _, value := range s.condition.ComparedWith("status") {
		if status, _ := value.(int); status/100 != 2 {
			return i18n.Errorf("compares status with %s, which can never match; it judges only a 2xx, so give a number from 200 to 299",
				fmt.Sprintf("%#v", value))
		}
	}
	if s.condition.Uses("headers", "reply") {
		return nil
	}
	for status := http.StatusOK; status < http.StatusMultipleChoices; status++ {
		if holds, _ := s.holds(outbound.Reply{Status: status}); holds { // one that fails does not hold either
			return nil
		}
	}
	return i18n.Errorf("can never be true of a 2xx, so no task would be delivered; give a condition such as reply.code == 0")
}

func (s *success) holds(reply outbound.Reply) (bool, error) {
	vars := expr.Vars{"status": reply.Status, "headers": reply.Headers(s.condition.Strings()), "reply": nil}
	if !s.condition.Uses("reply") {
		return s.condition.Holds(vars)
	}
	if !reply.Whole {
		return false, i18n.Errorf("the reply was cut off, or is longer than %d MiB", maxJudgedBytes>>20)
	}
	text := reply.Text()
	isJSON := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if isJSON {
		vars["reply"] = expr.FromJSON(text)
	} else if len(text) > 0 {
		vars["reply"] = string(text) // such as the bare word success, which payment callbacks answer with
	}
	holds, err := s.condition.Holds(vars)
	if err != nil && !isJSON {
		return false, i18n.Errorf("the reply is not JSON")
	}
	return holds, err
}
