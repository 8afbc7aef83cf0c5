package editor_test

import (
	"net/url"
	"testing"

	"github.com/duly-scheduler/duly/internal/app/server"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/web/editor"
	"github.com/duly-scheduler/duly/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func shapeOf(kind wire.Kind) *editor.Shape { return must(editor.ReadShape(must(server.Schema(kind)))) }

func TestEveryFieldIsTranslated(t *testing.T) {
	shapes := map[wire.Kind]*editor.Shape{}
	for _, kind := range wire.Kinds() {
		shapes[kind] = shapeOf(kind)
	}
	editor.CheckWords(t, shapes)
}

func TestAFormGivesBackItsDocument(t *testing.T) {
	const document = `{"title":"007","body":"a\r\nb","steps":[{"before":"3d"},{"overdue":"1d","escalate":true}],"tracking":false}`
	shape := shapeOf(wire.KindPolicy)
	form := must(editor.Fill(shape, []byte(document)))
	if got := must(editor.Read(wire.KindPolicy, shape, form)); string(got) != document {
		t.Errorf("read %s", got)
	}
	form = editor.WithoutRow(form, "steps[0]")
	if form.Get("steps[0].overdue") != "1d" || form.Has("steps[0].before") || form.Has("steps[1]") {
		t.Errorf("without its first step, the form is %v", form)
	}
}

func TestAFormRefusesWhatItWouldLose(t *testing.T) {
	_, err := editor.Fill(shapeOf(wire.KindPolicy), []byte(`{"colour":"red","steps":{}}`))
	const want = "colour: is not a field of the form; correct or remove it; steps: does not fit in the form; correct it, or go on in YAML"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestAFormIsDrawnInItsReadersLanguage(t *testing.T) {
	for language, want := range map[i18n.Language]string{i18n.English: "Name", i18n.Chinese: "名称"} {
		drawing := editor.Drawing{
			Language: language,
			Form:     url.Values{"name": {"lin"}},
			Faults:   []wire.FieldError{{Field: "name", Message: "taken"}},
			Fixed:    []string{"kind"},
		}
		first := drawing.Draw(wire.KindContact, shapeOf(wire.KindContact)).Parts[0]
		if first.Label != want || first.Value != "lin" || first.Fault != "taken" || !first.Needed {
			t.Errorf("the first input in %s is %+v", language, first.Input)
		}
	}
}
