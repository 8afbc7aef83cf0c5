package i18n

import (
	"math"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

const link = "https://duly.example/r/abc"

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

func TestMessagesGrowMoreUrgent(t *testing.T) {
	due := in(t, "Asia/Shanghai")
	for _, c := range []struct {
		left             time.Duration
		rank             int
		escalated        bool
		english, chinese string
	}{
		{7 * day, 1, false, "Reminder: <A&B> (due in 7 days)", "【到期提醒】<A&B>（还有 7 天到期）"},
		{2 * day, 0, false, "Snooze over: <A&B> (due in 2 days)", "【稍后提醒】<A&B>（还有 2 天到期）"},
		{day, 2, false, "Still open: <A&B> (due in 1 day)", "【再次提醒】<A&B>（还有 1 天到期）"},
		{time.Hour, 3, false, "Last reminder: <A&B> (due in 1 hour)", "【最后提醒】<A&B>（还有 1 小时到期）"},
		{-59 * time.Second, 3, false, "Time is up: <A&B> (due now)", "【时间已到】<A&B>（现已到期）"},
		{-time.Minute, 0, false, "Urgent: <A&B> (overdue by 1 minute)", "【紧急】<A&B>（已逾期 1 分钟）"},
		{-day, 4, true, "Escalated: <A&B> (overdue by 1 day)", "【请督办】<A&B>（已逾期 1 天）"},
	} {
		f := Facts{
			Title: "<A&B>", Due: due, Now: due.Add(-c.left), Link: link,
			Rank: c.rank, IsLast: c.rank >= 3, Escalated: c.escalated, Owners: []string{"lin", "wu"},
		}
		for l, want := range map[Language]string{English: c.english, Chinese: c.chinese} {
			title, body := l.Message(f)
			whole := strings.Contains(body, f.Title) && strings.Contains(body, l.When(due)) && strings.HasSuffix(body, "\n"+link)
			if title != want || !whole || strings.Contains(body, "lin") != c.escalated {
				t.Errorf("want %s, got %s\n%s", want, title, body)
			}
		}
	}
}

func TestDigest(t *testing.T) {
	now := in(t, "UTC")
	items := []Facts{
		{Title: "Lease", Due: now.Add(day), Now: now},
		{Title: "Visa", Due: now.Add(-time.Hour), Now: now, Escalated: true, Owners: []string{"lin"}},
	}
	for l, want := range map[Language]string{
		English: `You have 2 reminders, 1 overdue
1. Lease: due in 1 day, Tue 16 Mar 2027, 09:00 (UTC)
2. Visa: overdue by 1 hour, Mon 15 Mar 2027, 08:00 (UTC). Responsible: lin
See the details, or mark them done:
`,
		Chinese: `您有 2 项待办，其中 1 项已逾期
1. Lease：还有 1 天到期，2027年3月16日周二 09:00（UTC）
2. Visa：已逾期 1 小时，2027年3月15日周一 08:00（UTC）；负责人：lin
查看详情或标记完成：
`,
	} {
		if title, body := l.Digest(items, link); title+"\n"+body != want+link {
			t.Errorf("%s\n%s", title, body)
		}
	}
}

func TestTheWholeBodyOfAnEscalation(t *testing.T) {
	now := in(t, "UTC")
	f := Facts{Title: "100% ${x}", Due: now.Add(-time.Hour), Now: now, Link: link, Escalated: true, Owners: []string{"lin", "wu", "li"}}
	for l, want := range map[Language]string{
		English: `“100% ${x}” is overdue by 1 hour.
Due: Mon 15 Mar 2027, 08:00 (UTC)
Responsible: lin, wu, li
It is still not done, so it has come to you. Please follow it up:
`,
		Chinese: `“100% ${x}”已逾期 1 小时。
到期时间：2027年3月15日周一 08:00（UTC）
负责人：lin、wu、li
该事项仍未完成，现上报给您，请跟进督促：
`,
	} {
		if _, body := l.Message(f); body != want+link {
			t.Errorf("in %s it says:\n%s", l, body)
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
