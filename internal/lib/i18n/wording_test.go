package i18n

import (
	"math"
	"testing"
	"time"
	_ "time/tzdata"
)

func in(t *testing.T, zone string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return time.Date(2027, 3, 15, 9, 0, 0, 0, location)
}

func TestParse(t *testing.T) {
	for tag, want := range map[string]Language{
		"": English, "en": English, "en-US": English, "EN_gb": English,
		"zh": Chinese, "zh-CN": Chinese, "zh_CN": Chinese, "zh-Hans-CN": Chinese,
		"fr": "", "english": "", "-": "", "zhx": "",
	} {
		if got, ok := Parse(tag); ok != (want != "") || ok && got != want {
			t.Errorf("%q: %q, %v", tag, got, ok)
		}
	}
}

func TestSpan(t *testing.T) {
	const late = 5 * time.Millisecond
	for _, c := range []struct {
		d                time.Duration
		english, chinese string
	}{
		{7*day - late, "7 days", "7 天"},
		{7*day + late, "7 days", "7 天"},
		{day - late, "1 day", "1 天"},
		{day + 4*time.Hour + 35*time.Minute, "1 day 4 hours", "1 天 4 小时"},
		{-3 * day, "3 days", "3 天"},
		{61 * time.Minute, "1 hour 1 minute", "1 小时 1 分钟"},
		{45*time.Minute - 3*time.Second, "45 minutes", "45 分钟"},
		{90 * time.Second, "1 minute 30 seconds", "1 分钟 30 秒"},
		{20*time.Second - late, "20 seconds", "20 秒"},
		{0, "less than a second", "不到 1 秒"},
		{math.MinInt64, "106751 days 23 hours", "106751 天 23 小时"},
	} {
		if english, chinese := English.Span(c.d), Chinese.Span(c.d); english != c.english || chinese != c.chinese {
			t.Errorf("%v: %q, %q", c.d, english, chinese)
		}
	}
}

func TestNoSpanIsOverstated(t *testing.T) {
	for d := time.Millisecond; d < 1000*day; d += d / 997 {
		if said := roughly(d); said > d+d/100 {
			t.Fatalf("%v is called %v", d, said)
		}
	}
}

func TestWhen(t *testing.T) {
	for _, c := range [][2]string{
		{English.When(in(t, "America/New_York")), "Mon 15 Mar 2027, 09:00 (America/New_York, UTC-04:00)"},
		{English.When(in(t, "UTC").Add(-time.Second)), "Mon 15 Mar 2027, 08:59:59 (UTC)"},
		{English.When(in(t, "UTC").In(time.FixedZone("", 19800))), "Mon 15 Mar 2027, 14:30 (UTC+05:30)"},
		{Chinese.When(in(t, "Asia/Shanghai")), "2027年3月15日周一 09:00（Asia/Shanghai，UTC+08:00）"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestPartMarksAndTheTestMessage(t *testing.T) {
	for l, want := range map[Language]string{
		English: "Duly test message (2/1000) This channel works.",
		Chinese: "Duly 测试消息（2/1000） 此渠道工作正常。",
		"":      "Duly test message 测试消息 (2/1000) This channel works. 此渠道工作正常。",
	} {
		title, body := l.TestMessage()
		if got := title + l.PartMark(2, 1000) + " " + body; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
