package problem

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/wire"
)

func TestProblemsNameTheirFields(t *testing.T) {
	for _, c := range []struct {
		err    error
		status int
		detail string
	}{
		{Field("at", "is %s", "wrong"), 422, "at: is wrong"},
		{Under("tasks[3]", Field("at", "is wrong")), 422, "tasks[3].at: is wrong"},
		{Under("tasks[3]", Conflict("is 100%% taken")), 409, "tasks[3]: is 100% taken"},
		{Under("", NotFound("gone")), 404, "gone"},
		{Join(nil, FieldStatus(413, "payload", "is large"), Field("at", "is wrong")), 413, "payload: is large; at: is wrong"},
	} {
		if p, ok := errors.AsType[*wire.Problem](c.err); !ok || p.Status != c.status || p.Detail != c.detail {
			t.Errorf("got %#v, want %d %s", c.err, c.status, c.detail)
		}
	}
}

func TestOtherErrorsPass(t *testing.T) {
	if err := Under("a", Join(Field("at", "is wrong"), io.EOF)); !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
	if err := Under("a", Join(nil, nil)); err != nil {
		t.Errorf("got %v", err)
	}
}

func TestWording(t *testing.T) {
	for _, c := range [][2]string{
		{Quote("a\x00"), `"a\x00"`},
		{Quote(strings.Repeat("时", 30)), `"` + strings.Repeat("时", 26) + `"…`},
		{Choices([]string{"a"}).String(), "a"},
		{Choices([]string{"a", "b", "c"}).String(), "a, b or c"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
