package i18n

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const more = "and %d more, which show once these are corrected"

func TestATextIsStoredAsItsCodeAndArguments(t *testing.T) {
	text := Say("%s or %s", Say(more, 2027), Value("dead"))
	const stored = `{"duly":"list.or","args":[{"duly":"problem.more","args":["2027"]},{"duly":"value","args":["dead"]}]}`
	if text.Stored() != stored {
		t.Errorf("it is stored as %s", text.Stored())
	}
	for _, text := range []Text{text, FromStored(stored)} {
		english, chinese := English.Words(text), Chinese.Words(text)
		if english != "and 2027 more, which show once these are corrected or dead" {
			t.Errorf("in English it is %q", english)
		}
		if chinese != "另有 2027 处，改正以上各处后会显示 或 已失败" {
			t.Errorf("in Chinese it is %q", chinese)
		}
		if text.Code() != "list.or" {
			t.Errorf("its code is %q", text.Code())
		}
	}
}

func TestWordsFromOutsideStayAsTheyAre(t *testing.T) {
	forged := rapid.SampledFrom([]string{
		`{"duly":"field.required"}`, `{"duly":`, "100%s sure %d", "cron|x", "${secret.KEY}", "is required",
	})
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.OneOf(forged, rapid.String()).Draw(t, "words")
		read := FromStored(Verbatim(words).Stored())
		if Chinese.Words(read) != words || read.Code() != "" {
			t.Fatalf("alone, they come back as %q with the code %q", Chinese.Words(read), read.Code())
		}
		read = FromStored(Say("%s or %s", words, "b").Stored())
		if Chinese.Words(read) != words+" 或 b" {
			t.Fatalf("as an argument, they come back as %q", Chinese.Words(read))
		}
	})
}

func TestJoinedTextsHaveTheFirstCode(t *testing.T) {
	text := FromStored(Join("%s; %s", Verbatim("HTTP 500"), Text{}, Say("is required"), Say(more, 1)).Stored())
	if text.Code() != "field.required" || Chinese.Words(text) != "HTTP 500；必填；另有 1 处，改正以上各处后会显示" {
		t.Errorf("%q has the code %q", Chinese.Words(text), text.Code())
	}
	if _, found := text.Find("problem.more"); !found {
		t.Error("the last part is not found")
	}
	if _, found := text.Find("list.or"); found {
		t.Error("a code is found that no part has")
	}
}

func TestAPhraseWithoutACodeIsStoredAsItsEnglish(t *testing.T) {
	if got := Say("unlisted %d", 1).Stored(); got != "unlisted 1" {
		t.Errorf("got %s", got)
	}
}

func TestACodeFromANewerNodeIsShownWithItsArguments(t *testing.T) {
	if got := Chinese.Words(FromStored(`{"duly":"later.thing","args":["a","b"]}`)); got != "later.thing a b" {
		t.Errorf("got %q", got)
	}
}

func TestAnErrorKeepsItsTextThroughWrapping(t *testing.T) {
	inner := Errorf("%s: %w", Say("is required"), io.EOF)
	outer := fmt.Errorf("GET /a: %w (again)", inner)
	if !errors.Is(outer, io.EOF) || Chinese.Words(Of(outer)) != "GET /a: 必填：EOF (again)" || Of(outer).String() != outer.Error() {
		t.Errorf("it says %q and %q", Chinese.Words(Of(outer)), Of(outer))
	}
}

func TestMaskingAndShorteningKeepTheCode(t *testing.T) {
	text := Say("%s or %s", Say("%s or %s", "hunter2", "b"), strings.Repeat("提", 100))
	text = text.Map(strings.NewReplacer("hunter2", "***", "or", "never").Replace).Shorten(21)
	if text.String() != "*** or b or 提提提…" || text.Code() != "list.or" {
		t.Errorf("%q has the code %q", text, text.Code())
	}
}

func TestAccepted(t *testing.T) {
	for header, want := range map[string]Language{
		"": English, "*": English, "fr": English, ";;": English, "en-US,zh;q=0.8": English,
		"zh": Chinese, "fr, zh-CN;q=0.9, en;q=0.8": Chinese, "en;q=0.1, zh-TW": Chinese,
	} {
		if got := Accepted(header); got != want {
			t.Errorf("%q accepts %s", header, got)
		}
	}
}
