package textfile

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
)

// bothWays reads a file whole and by its lines, which must agree.
func bothWays(t *testing.T, data []byte, name string) (string, error) {
	t.Helper()
	whole, err := Decode(data, name)
	var streamed strings.Builder
	lines := NewLines(bytes.NewReader(data), name)
	for line, ok := lines.Next(); ok; line, ok = lines.Next() {
		streamed.WriteString(line + "\n")
	}
	if (err == nil) != (lines.Err() == nil) || err == nil && streamed.String() != string(whole) {
		t.Errorf("%q as %s is %q, %v when whole, but %q, %v by its lines", data, name, whole, err, &streamed, lines.Err())
	}
	return string(whole), err
}

func TestTheMarkComesFirstAndThenTheName(t *testing.T) {
	for _, c := range []struct {
		text, name string
		saved      encoding.Encoding
	}{
		{"订单😀\ufffd\n", "", unicode.UTF8},
		{"订单😀\ufffd\n", "gbk", unicode.UTF8BOM},
		{"订单😀\n", "", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"订单😀\n", "big5", unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"订单😀\n", "utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"订单😀\n", "GB18030", simplifiedchinese.GB18030},
		{"学校\n", "gbk", simplifiedchinese.GBK}, // these bytes are valid UTF-8 too
		{"契約の更新\n", "shift_jis", japanese.ShiftJIS},
		{"계약 갱신\n", "euc-kr", korean.EUCKR},
		{"a\n", "", unicode.UTF8},
	} {
		data, err := c.saved.NewEncoder().Bytes([]byte(c.text))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := bothWays(t, data, c.name); got != c.text || err != nil {
			t.Errorf("%v, named %q, came to %q, %v", c.saved, c.name, got, err)
		}
	}
}

func TestWhatIsNotValidIsRefused(t *testing.T) {
	for _, c := range []struct{ data, name, want string }{
		{"a\n\xb6\xa9\xb5\xa5\n", "", "line 2: the file is not UTF-8 text"},
		{"\x8c\x5f\x96\xf1\n", "", "Chinese Excel needs --encoding gb18030"},
		{"\xb0\xe8\xbe\xe0\n", "", "Chinese Excel needs --encoding gb18030"},
		{"a\nb\n\xb6\xa9\xff\n", "gbk", "line 3: the file is not gbk text; if it is UTF-8, give --encoding utf-8"},
		{"\ufeffcaf\xe9\n", "windows-1252", "its byte-order mark names"},
		{"\xff\xfea\x00b", "", "its byte-order mark names"},
	} {
		_, err := bothWays(t, []byte(c.data), c.name)
		if _, invalid := errors.AsType[*InvalidError](err); !invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q as %s: %v", c.data, c.name, err)
		}
	}
	if _, err := bothWays(t, []byte("a\n"), "ansi"); err == nil || !strings.Contains(err.Error(), `"ansi" is not an encoding`) {
		t.Error(err)
	}
}

func TestSecret(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeffkey\r\n  \r\n": "key", "\xff\xfek\x00e\x00y\x00\r\x00\n\x00": "key",
		" two\nlines \n": " two\nlines ", "\xb6\xa9\xb5\xa5": "\xb6\xa9\xb5\xa5",
	} {
		if got := Secret([]byte(saved)); got != want {
			t.Errorf("%q came to %q, want %q", saved, got, want)
		}
	}
}
