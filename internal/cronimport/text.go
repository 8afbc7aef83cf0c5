package cronimport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 4 << 20

// readText returns a file as UTF-8 with Unix line ends. Bytes that are not UTF-8 stay, to fail only the jobs that hold them.
func readText(r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("is larger than %d MiB; import fewer jobs at a time", maxFileBytes>>20)
	}
	if bytes.HasPrefix(data, []byte{0xff, 0xfe}) || bytes.HasPrefix(data, []byte{0xfe, 0xff}) {
		whole := len(data)%2 == 0
		if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil || !whole {
			return "", errors.New("is broken UTF-16; save it as UTF-8")
		}
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("is not UTF-8 text; save it as UTF-8")
	}
	// Files that were joined with cat have a byte order mark at the start of each.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data))
	return strings.ReplaceAll(strings.TrimLeft(text, "\ufeff"), "\n\ufeff", "\n"), nil
}
