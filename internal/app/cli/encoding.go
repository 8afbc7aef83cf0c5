package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/duly-scheduler/duly/internal/lib/textfile"
)

// encodingFlag adds --encoding to a command that reads text files.
func (a *app) encodingFlag(cmd *cobra.Command) {
	cmd.Flags().Var(setter(func(value string) error {
		a.encoding = value
		return textfile.CheckEncoding(value)
	}), "encoding", "the `NAME` of the encoding of a file without a byte-order mark, such as gb18030 (default $DULY_ENCODING, or UTF-8)")
	completeFlag(cmd, "encoding", completeChoices([]string{"utf-8", "gb18030", "big5", "shift_jis", "euc-kr", "windows-1252"}))
}

// fileEncoding names the encoding of the user's files. It is empty for UTF-8.
// A variable is soon forgotten, and UTF-8 is often valid in another encoding too, so it says when the variable decides.
func (a *app) fileEncoding() string {
	if a.encoding == "" {
		a.encoding = os.Getenv("DULY_ENCODING")
		if !textfile.IsUTF8(a.encoding) {
			a.notef("DULY_ENCODING is set, so a text file without a byte-order mark is read as %s. For a UTF-8 file, "+
				"give --encoding utf-8.", a.encoding)
		}
	}
	return a.encoding
}
