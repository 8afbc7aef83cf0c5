package cronimport

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

const maxFileBytes = 4 << 20

// readText returns a file as UTF-8 with Unix line ends.
func readText(r io.Reader, encoding string) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileBytes {
		return "", fmt.Errorf("is larger than %d MiB; import fewer jobs at a time", maxFileBytes>>20)
	}
	data, err = textfile.Decode(data, encoding)
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("is not UTF-8 text; save it as UTF-8")
	}
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}
