package secret

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/wire"
)

func TestEveryInsteadTagIsARemedy(t *testing.T) {
	tag := regexp.MustCompile(`" instead:"([^"]+)"`)
	sources := os.DirFS("../..")
	found := 0
	err := fs.WalkDir(sources, ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		source, err := fs.ReadFile(sources, name)
		for _, match := range tag.FindAllStringSubmatch(string(source), -1) {
			found++
			if remedyNamed(match[1]) == "" {
				t.Errorf("%s: add %q to remedies", name, match[1])
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d tags: %v", found, err)
	}
}

func TestATagsRemedyHasItsChinese(t *testing.T) {
	settings := struct {
		Topic string `json:"topic" instead:"make a target for each topic"`
	}{Topic: "{{ payload.topic }}"}
	text := i18n.Of(Vault{}.Resolve(wire.DefaultNamespace, &settings, &Scrubber{}))
	const want = "topic：不是模板；请为每个 topic 各建一个目标；若花括号只是文本，请写 {{ '{{' }}"
	if got := i18n.Chinese.Words(i18n.FromStored(text.Stored())); got != want || text.Code() != "template.not_allowed" {
		t.Errorf("got %s, with the code %s", got, text.Code())
	}
}
