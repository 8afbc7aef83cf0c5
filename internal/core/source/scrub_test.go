package source_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/core/source"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/secret"
	"github.com/duly-scheduler/duly/wire"
)

func TestScrubbingKeepsAnErrorsCodeAndMasksItsArguments(t *testing.T) {
	const password = "hunter2-hunter2"
	opened := source.Opened{Host: source.Host{Known: new(secret.Scrubber)}}
	opened.Known.Add(password)
	refused := errors.New("bad password " + password)

	err := opened.Scrub(fmt.Errorf("GET /?key=%s: %w", password, i18n.Errorf("%w: %w", source.ErrInDoubt, refused)))
	text := i18n.Of(err)
	for _, shown := range []string{err.Error(), text.Stored(), i18n.Chinese.Words(text)} {
		if strings.Contains(shown, password) || strings.Count(shown, wire.Masked) != 2 {
			t.Errorf("the password is not masked in %s", shown)
		}
	}
	if text.Code() != "source.item_in_doubt" || !strings.Contains(i18n.Chinese.Words(text), "无法确定条目是否还在") {
		t.Errorf("got the code %q and the words %s", text.Code(), i18n.Chinese.Words(text))
	}
	if !errors.Is(err, source.ErrInDoubt) || errors.Is(err, refused) {
		t.Error("the error must keep its doubt, and lose the cause that holds the password")
	}
	if err := opened.Scrub(source.ErrCannotFind); !errors.Is(err, source.ErrCannotFind) {
		t.Errorf("an error without a secret became %v", err)
	}
}
