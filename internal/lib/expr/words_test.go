package expr

import (
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestAFailedEvaluationKeepsItsText(t *testing.T) {
	rule, err := Compile(`item.n == "1"`, []string{"item"})
	if err != nil {
		t.Fatal(err)
	}
	_, err = rule.Holds(Vars{"item": map[string]any{"n": 1}})
	text := i18n.Of(err)
	if text.Code() != "expr.never_equal" {
		t.Errorf("the code is %q", text.Code())
	}
	const want = `数字 1 与文本 "1" 永远不会相等；请加上或去掉引号，或用 string()、int() 转换其中一边（第 8 个字符处）`
	if got := i18n.Chinese.Words(i18n.FromStored(text.Stored())); got != want {
		t.Errorf("got %s", got)
	}
}
