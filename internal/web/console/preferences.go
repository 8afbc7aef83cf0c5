package console

import (
	"cmp"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

const preferencesLast = 365 * 24 * time.Hour

// preferences are kept in the browser's cookies.
type preferences struct {
	Language i18n.Language
	Zone     *time.Location
	// ZoneChosen is false until the browser has said which is its own.
	ZoneChosen bool
	// Theme is light, dark, or empty to follow the system.
	Theme string
}

// commonZones are offered for choosing. Any other can be typed.
var commonZones = strings.Fields(`UTC Asia/Shanghai Asia/Hong_Kong Asia/Singapore Asia/Tokyo Asia/Kolkata Asia/Dubai Australia/Sydney
	Europe/London Europe/Berlin Europe/Moscow America/New_York America/Chicago America/Los_Angeles America/Sao_Paulo`)

func (v *visit) readPreferences() (p preferences) {
	accepted, _, _ := language.ParseAcceptLanguage(v.r.Header.Get("Accept-Language")) // without any it is English
	wanted := []string{v.cookie(languageCookie)}
	for _, tag := range accepted {
		wanted = append(wanted, tag.String())
	}
	p.Language = i18n.English
	for _, tag := range wanted {
		if spoken, known := i18n.Parse(tag); known && tag != "" {
			p.Language = spoken
			break
		}
	}
	zone, _ := timeparse.Zone(v.cookie(zoneCookie))
	p.Zone = cmp.Or(zone, time.UTC)
	p.ZoneChosen = zone != nil
	if theme := v.cookie(themeCookie); theme == "light" || theme == "dark" {
		p.Theme = theme
	}
	return p
}

// Tag is the language as HTML names it.
func (p preferences) Tag() string {
	if p.Language == i18n.Chinese {
		return "zh-Hans"
	}
	return "en"
}

func (c *console) routePreferences() {
	c.handleOpen("POST /preferences", func(v *visit) error {
		if v.form.Has("zone") {
			if _, err := timeparse.Zone(v.Value("zone")); err != nil {
				why := v.T("There is no such time zone. Give a name such as Asia/Shanghai or UTC.")
				return v.done(nil, local(v.Value("next")), badNews+why)
			}
		}
		for field, cookie := range map[string]string{"language": languageCookie, "zone": zoneCookie, "theme": themeCookie} {
			if value := v.Value(field); v.form.Has(field) && len(value) < 100 {
				v.setCookie(cookie, value, preferencesLast)
			}
		}
		return v.redirect(local(v.Value("next")))
	})
}
