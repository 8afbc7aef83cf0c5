package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/duly-scheduler/duly/internal/lib/timeparse"
)

var (
	localTime = regexp.MustCompile(`(?i)^(local( time)?|[本当當]地(时间|時間)?)$`)
	zoneWords = regexp.MustCompile(`\b([A-Z]{1,3}T|Z|MSK)\b|(^| )[+-]\d|时间|時間|时区|時區|北京|美东|美西|[东西].{1,2}区|` +
		`(?i:utc|gmt|zone|\w time\b|\b([ecmp][sd]t|ces?t|[bijk]st|pacific|eastern|central|mountain|beijing|china)\b)`)
)

// cutRemark splits a header such as "Due date (required)".
func cutRemark(header string) (name, remark string) {
	inner := strings.TrimRight(header, ")）]】*: ：")
	if open := strings.LastIndexAny(inner, "(（[【"); open > 0 && strings.ContainsAny(header[len(inner):], ")）]】") {
		return inner[:open], trim(strings.TrimLeft(inner[open:], "(（[【"))
	}
	return header, ""
}

func unremarked(header string) string {
	name, _ := cutRemark(header)
	return name
}

// namesZone reports whether a header's remark seems to say whose clocks its times were read from.
func namesZone(header string) bool {
	_, remark := cutRemark(header)
	if remark == "" || localTime.MatchString(remark) {
		return false
	}
	regions := []string{"", "Africa/", "America/", "Asia/", "Australia/", "Europe/"}
	return zoneWords.MatchString(remark) || slices.ContainsFunc(regions, func(region string) bool {
		_, err := timeparse.Zone(region + strings.ReplaceAll(remark, " ", "_"))
		return err == nil
	})
}
