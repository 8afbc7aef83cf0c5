package wording

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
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
		for l, want := range map[i18n.Language]string{i18n.English: c.english, i18n.Chinese: c.chinese} {
			title, body := In(l).Message(f)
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
	for l, want := range map[i18n.Language]string{
		i18n.English: `You have 2 reminders, 1 overdue
1. Lease: due in 1 day, Tue 16 Mar 2027, 09:00 (UTC)
2. Visa: overdue by 1 hour, Mon 15 Mar 2027, 08:00 (UTC). Responsible: lin
See the details, or mark them done:
`,
		i18n.Chinese: `您有 2 项待办，其中 1 项已逾期
1. Lease：还有 1 天到期，2027年3月16日周二 09:00（UTC）
2. Visa：已逾期 1 小时，2027年3月15日周一 08:00（UTC）；负责人：lin
查看详情或标记完成：
`,
	} {
		if title, body := In(l).Digest(items, link); title+"\n"+body != want+link {
			t.Errorf("%s\n%s", title, body)
		}
	}
}

func TestTheWholeBodyOfAnEscalation(t *testing.T) {
	now := in(t, "UTC")
	f := Facts{Title: "100% ${x}", Due: now.Add(-time.Hour), Now: now, Link: link, Escalated: true, Owners: []string{"lin", "wu", "li"}}
	for l, want := range map[i18n.Language]string{
		i18n.English: `“100% ${x}” is overdue by 1 hour.
Due: Mon 15 Mar 2027, 08:00 (UTC)
Responsible: lin, wu, li
It is still not done, so it has come to you. Please follow it up:
`,
		i18n.Chinese: `“100% ${x}”已逾期 1 小时。
到期时间：2027年3月15日周一 08:00（UTC）
负责人：lin、wu、li
该事项仍未完成，现上报给您，请跟进督促：
`,
	} {
		if _, body := In(l).Message(f); body != want+link {
			t.Errorf("in %s it says:\n%s", l, body)
		}
	}
}
