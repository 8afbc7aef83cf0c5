package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/textfile"
	"github.com/duly-scheduler/duly/wire"
)

// maxDocuments also counts the empty ones, which templates leave behind.
const maxDocuments = 3 * wire.MaxApplyDocuments

// lenient takes repeated names and halves of characters for JSON all the same. Such faults are reported later, with their place.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// parse calls each with the root of every document that is not empty. It holds one document at a time.
func parse(data []byte, encoding string, each func(root *yaml.Node) error) error {
	text, err := decodeText(data, encoding)
	if err != nil {
		return err
	}
	if jsontext.Value(text).IsValid(lenient) {
		if len(text) > maxDocumentBytes {
			return documentTooLarge(1)
		}
		text = jsonAsYAML(text)
	}
	input := newRation(text)
	decoder := yaml.NewDecoder(input)
	for range maxDocuments {
		input.renew()
		var document yaml.Node
		err := decoder.Decode(&document)
		switch {
		case input.spent():
			return documentTooLarge(input.line())
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return syntaxError(err, text)
		}
		for _, root := range document.Content {
			if root.Kind == yaml.ScalarNode && root.Style == 0 && root.Value == "" {
				continue
			}
			if err := each(root); err != nil {
				return err
			}
		}
	}
	return errorAt(input.line(), "there are more than %d lines of ---; remove the empty definitions", maxDocuments)
}

// decodeText returns UTF-8 that holds nothing which YAML forbids.
func decodeText(data []byte, encoding string) ([]byte, error) {
	text, err := textfile.Decode(data, encoding)
	if invalid, ok := errors.AsType[*textfile.InvalidError](err); ok {
		return nil, errorAt(invalid.Line, "%s", invalid.Cause())
	}
	if err != nil {
		return nil, errorAt(1, "%s", err)
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if bytes.IndexByte(line, 0) >= 0 {
			return nil, errorAt(number, "the file is not UTF-8 text; save it as UTF-8")
		}
		if bytes.ContainsFunc(line, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n", r) }) {
			return nil, errorAt(number, `this line holds a control character; remove it, or write it as an escape such as "\u001b"`)
		}
	}
	return text, nil
}

// jsonOnly matches what JSON and YAML read differently: a surrogate pair, an escaped slash, and the two
// separators that YAML takes for line breaks. An escaped backslash is matched so that it starts no escape.
var jsonOnly = regexp.MustCompile(`\\[\\/]|(?i:\\ud[89ab]..\\ud[c-f]..)|[\x{2028}\x{2029}]`)

func jsonAsYAML(text []byte) []byte {
	// In JSON a tab can only be space between tokens, where YAML is particular about it.
	text = bytes.ReplaceAll(text, []byte("\t"), []byte(" "))
	return jsonOnly.ReplaceAllFunc(text, func(match []byte) []byte {
		var decoded string
		if json.Unmarshal(fmt.Appendf(nil, `"%s"`, match), &decoded, lenient) != nil {
			return match
		}
		var escaped []byte
		for _, r := range decoded {
			escaped = fmt.Appendf(escaped, `\U%08x`, r)
		}
		return escaped
	})
}

// syntaxError keeps the library's own words only where they do not quote the input.
func syntaxError(err error, text []byte) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case !ok:
		return errorAt(1, "the file is not valid YAML")
	case fault.Stage == yaml.ComposerStage:
		return errorAt(fault.Mark.Line, "an alias names no anchor; put text that starts with * in quotes")
	case fault.Stage == yaml.ResolverStage || fault.Stage == yaml.ConstructorStage || strings.Contains(fault.Message, " tag"):
		return errorAt(fault.Mark.Line, "this tag is not valid here; put text that starts with ! in quotes")
	}
	message := i18n.Verbatim(fault.Message)
	if start := fault.ContextMark.Line; fault.ContextMsg != "" && start > 0 && start != fault.Mark.Line {
		message = i18n.Say("%s (%s that starts on line %d)", message, fault.ContextMsg, start)
	}
	return errorAt(fault.Mark.Line, "not valid YAML: %s; %s", message, remedy(text, fault.Mark.Line))
}

var (
	wideColon = regexp.MustCompile(`^(- )?[a-z_]+：`)
	starValue = regexp.MustCompile(`: +\*[ /]`)
)

// remedy looks, up to the faulty line, for what pasting leaves behind and an editor does not show as wrong.
func remedy(text []byte, faultyLine int) i18n.Text {
	advice := i18n.Say("check the indentation and the quotes")
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if number > faultyLine {
			break
		}
		line = strings.TrimLeft(line, " ")
		switch {
		case strings.HasPrefix(line, "\t"):
			advice = i18n.Say("indent line %d with spaces, not tabs", number)
		case strings.HasPrefix(line, "//"):
			advice = i18n.Say("start the comment on line %d with #, not //", number)
		case strings.HasPrefix(line, "```") && number == faultyLine:
			advice = i18n.Say("remove the Markdown fence")
		case strings.HasPrefix(line, "\u00a0") || strings.Contains(line, ":\u00a0"):
			advice = i18n.Say("replace the no-break space on line %d with a plain one", number)
		case wideColon.MatchString(line):
			advice = i18n.Say("replace the full-width colon on line %d with a plain one and a space", number)
		case starValue.MatchString(line) && number == faultyLine:
			advice = i18n.Say("put text that starts with *, such as a cron expression, in quotes")
		}
	}
	return advice
}
