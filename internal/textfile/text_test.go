package textfile

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

func TestDecode(t *testing.T) {
	const text = "name: orders\r\ntitle: 订单A和B提醒😀\r\n"
	for _, saved := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, simplifiedchinese.GB18030,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		data, _ := saved.NewEncoder().Bytes([]byte(text))
		if got, err := Decode(data); string(got) != text || err != nil {
			t.Errorf("%v came to %q, %v", saved, got, err)
		}
	}
	for _, unknown := range []string{"title: caf\xe9", "title: Gr\xf6\xdfe", "title: a\xe7\xe3o", "\xb6\xa9\xb5\xa5\xcc\xe1\xff", "\x00\x00\x00\x00"} {
		if got, err := Decode([]byte(unknown)); string(got) != unknown || err != nil {
			t.Errorf("%q was taken for %q, %v", unknown, got, err)
		}
	}
}

func TestSecret(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffkey\r\n  \r\n": "key", "\xff\xfek\x00e\x00y\x00\r\x00\n\x00": "key", " two\nlines \n": " two\nlines ", "\xb6\xa9\xb5\xa5": "\xb6\xa9\xb5\xa5",
	} {
		if got := Secret([]byte(saved)); got != want {
			t.Errorf("%q came to %q, want %q", saved, got, want)
		}
	}
}
