package strictjson

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/problem"
	"github.com/duly-scheduler/duly/wire"
)

type selfReading string

func (*selfReading) UnmarshalJSON([]byte) error { return i18n.Errorf("is required") }

func TestAFaultKeepsItsText(t *testing.T) {
	type document struct {
		Own   selfReading  `json:"own"`
		List  wire.Strings `json:"list"`
		Count int          `json:"count"`
	}
	for body, want := range map[string]wire.FieldError{
		`{"own": 1}`:               {Field: "own", Code: "field.required", Message: "必填"},
		`{"list": 1}`:              {Field: "list", Code: "json.not_texts", Message: "应为文本或文本列表"},
		`{"count": "1"}`:           {Field: "count", Code: "json.wrong_type", Message: "应为用阿拉伯数字写的整数（不能过大，也不带引号）"},
		`{"count": 1, "count": 2}`: {Field: "count", Code: "json.duplicate_field", Message: "重复了；请只保留一个"},
	} {
		got := problem.FieldErrors(i18n.Chinese, Decode([]byte(body), new(document)))
		if len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %+v", body, got)
		}
	}
}
