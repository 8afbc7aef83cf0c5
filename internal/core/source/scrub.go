package source

import (
	"errors"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

// Scrub returns an error without the source's secrets. An error that held a secret also loses its causes, except ErrInDoubt.
func (o *Opened) Scrub(err error) error {
	if err == nil {
		return nil
	}
	text := i18n.Of(err)
	masked := text.Map(o.Known.Scrub)
	if masked.Equal(text) {
		return err
	}
	scrubbed := scrubbedError{text: masked}
	if errors.Is(err, ErrInDoubt) {
		scrubbed.cause = ErrInDoubt
	}
	return scrubbed
}

// scrubbedError says what another error said, with the secrets masked. Its cause is for errors.Is, and must not be shown.
type scrubbedError struct {
	text  i18n.Text
	cause error
}

func (e scrubbedError) Text() i18n.Text { return e.text }
func (e scrubbedError) Error() string   { return e.text.String() }
func (e scrubbedError) Unwrap() error   { return e.cause }
