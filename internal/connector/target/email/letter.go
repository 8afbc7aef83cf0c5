package email

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"net/mail"
	"strings"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"github.com/duly-scheduler/duly/internal/core/channel"
	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

var subjectLimit = channel.Limit{Max: 200, Size: channel.Characters}

//go:embed letter.html
var pageSource string

var pageTemplate = template.Must(template.New("letter").Parse(pageSource))

// page is what letter.html shows.
type page struct {
	Language, Title, Link, Button string
	Lines                         []string
}

// author writes the letters of one target.
type author struct {
	from, replyTo *mail.Address // replyTo may be nil
}

// write gives a whole message, with its headers.
func (a author) write(deliveryID string, to *mail.Address, m channel.Message) ([]byte, error) {
	letter := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	letter.FromMailAddress(a.from)
	letter.ToMailAddress(to)
	if a.replyTo != nil {
		letter.ReplyToMailAddress(a.replyTo)
	}
	letter.Subject(subject(m))
	letter.SetMessageIDWithValue(deliveryID + "@" + domain(a.from))
	// These keep out-of-office replies away; Exchange heeds only the second.
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetGenHeader("X-Auto-Response-Suppress", "OOF, AutoReply")
	letter.SetBodyString(gomail.TypeTextPlain, plainText(m))
	if err := letter.AddAlternativeHTMLTemplate(pageTemplate, pageOf(m)); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err := letter.WriteTo(&out)
	return out.Bytes(), err
}

// plainText has the title only where the subject cannot stand for it.
func plainText(m channel.Message) string {
	text := m.Body + "\n\n" + m.Link
	if m.Body == "" || channel.Characters(m.Title) > subjectLimit.Max {
		text = strings.TrimSpace(m.Title+"\n\n"+m.Body) + "\n\n" + m.Link
	}
	return strings.TrimSpace(text) + "\n"
}

// subject is one short line, in which nothing looks like an encoded word.
func subject(m channel.Message) string {
	isGap := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	words := strings.FieldsFunc(cmp.Or(strings.TrimSpace(m.Title), m.Body), isGap)
	return subjectLimit.Cut(strings.ReplaceAll(strings.Join(words, " "), "=?", "= ?"))
}

func pageOf(m channel.Message) page {
	language, _ := i18n.Parse(m.Language) // any other gets English
	return page{
		Language: string(language), Button: language.Say("email|Open"), Title: m.Title, Lines: strings.Split(m.Body, "\n"), Link: m.Link,
	}
}
