package cron

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func instantOf(t testing.TB, text string) time.Time {
	t.Helper()
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		t.Fatal(err)
	}
	return instant
}

func mustParse(t testing.TB, text string, dialect Dialect) *Expression {
	t.Helper()
	e, err := Parse(text, dialect)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return e
}

func TestNext(t *testing.T) {
	for _, c := range []struct{ text, zone, after, want string }{
		{"30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "2027-03-14T03:00:00-04:00 2027-03-15T02:30:00-04:00"},
		{"*/20 30 2 * * *", "America/New_York", "2027-03-13T12:00:00Z", "2027-03-14T03:00:00-04:00 2027-03-15T02:30:00-04:00"},
		{"30 1 * * *", "America/New_York", "2027-11-06T12:00:00Z", "2027-11-07T01:30:00-04:00 2027-11-08T01:30:00-05:00"},
		{"0 */59 1 7 11 ? 2027", "America/New_York", "2027-11-07T05:59:00Z", "2027-11-07T01:00:00-05:00 2027-11-07T01:59:00-05:00"},
		{"0 * 2 ? 3 SUN#2", "America/New_York", "2027-01-01T00:00:00Z", ""},
		{"0 0 0 29 2 MON", "UTC", "2070-01-01T00:00:00Z", "2072-02-29T00:00:00Z 2112-02-29T00:00:00Z"},
		{"0 0 0 1 1 ? 2199", "Europe/Berlin", "0001-01-01T00:00:00Z", "2199-01-01T00:00:00+01:00"},
		{"0 */59 0 1 1 ? 2199", "Europe/Berlin", "2027-01-01T00:00:00Z", "2199-01-01T00:00:00+01:00 2199-01-01T00:59:00+01:00"},
		{"0 0 23-4/4 * * ?", "UTC", "2027-01-01T00:00:00Z", "2027-01-01T03:00:00Z 2027-01-01T23:00:00Z"},
		{"0 0 0 31W * ?", "UTC", "2027-01-01T00:00:00Z", "2027-01-29T00:00:00Z 2027-03-31T00:00:00Z"},
		{"@Hourly", "Asia/Kathmandu", "2027-01-01T00:14:59.999Z", "2027-01-01T06:00:00+05:45 2027-01-01T07:00:00+05:45"},
		{"\t0\u30009 * * *\n", "UTC", "9999-12-31T00:00:00Z", "9999-12-31T09:00:00Z"},
	} {
		zone := zoneOf(t, c.zone)
		var got []string
		for _, next := range coming(mustParse(t, c.text, ""), instantOf(t, c.after), zone, 2) {
			got = append(got, next.In(zone).Format(time.RFC3339))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %v, want %s", c.text, got, c.want)
		}
	}
}

func TestSixFieldsNeedNoDialectWhereTheReadingsAgree(t *testing.T) {
	for text, dialect := range map[string]Dialect{
		"0 0 7 ? * MON-FRI": Quartz, "0 0 7 ? * 1-7": Quartz, "0 0 7 ? * SAT-SUN": Quartz, "0 0 7 LW * ?": Quartz,
		"0 0 7 ? * SAT-TUE": Quartz, "0 0 7 ? * 0": Spring, "0 0 7 * * 1": Spring,
	} {
		if *mustParse(t, text, "") != *mustParse(t, text, dialect) {
			t.Errorf("%q is not read as %s reads it", text, dialect)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		dialect    Dialect
		text, want string
	}{
		{"", " ", "is empty"},
		{"", strings.Repeat("1,", 600), "longer than"},
		{"vixie", "* * * * *", "not a dialect"},
		{"", "0 9 * *", "found 4"},
		{"", "0 9 ＊ * *", `full-width character; switch the input method to English and type "*"`},
		{"", "0 9–17 * * *", "U+2013"},
		{"", "CRON_TZ=Asia/Tokyo 0 9 * * *", `give "Asia/Tokyo" as the zone`},
		{"", "@every 5m", "every: 5m"},
		{"", "@reboot", "names no time"},
		{"", "@daily backup", "stands alone"},
		{"", "0 24 * * *", `in the hour, "24" is not allowed; give 0 to 23`},
		{"", "0 9 ? * *", "write *"},
		{"", "0 9 L * *", "unix has no L"},
		{"", "*/0 * * * *", "not a step"},
		{"", "0 9 31 11 *", "can never fire"},
		{"", "0 21-3 * * *", "write 21-23,0-3"},
		{"", "0 9 * * FRI-MON", "write 5-7,0-1"},
		{"", "0 0 7 ? * 2", `Spring reads this as "At 07:00 every Tuesday", and Quartz as "At 07:00 every Monday"`},
		{Spring, "0 0 7 1 * MON#2", "can never fire"},
		{Spring, "0 0 7 L-2W * ?", "only quartz"},
		{Quartz, "0 0 7 * * MON", "exactly one"},
		{Quartz, "0 0/90 * * * ?", "step 90"},
		{Quartz, "0 0 7 ? * 2,6L", "only alone"},
		{Quartz, "0 0 7 * * ? 1969", "1970 to 2199"},
	} {
		if _, err := Parse(c.text, c.dialect); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.text, err, c.want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range [][3]string{
		{"* * * * *", "Every minute", "每分钟一次"},
		{"@hourly", "Every hour", "每小时一次"},
		{"0 9 * * *", "At 09:00 every day", "每天 09:00"},
		{"30 * * * *", "At minute 30 of every hour", "每小时的第 30 分"},
		{"0 */2 * * *", "Every 2 hours", "每 2 小时一次"},
		{"30 9-17 * * 1-5", "Every hour from 09:30 to 17:30, every Monday to Friday", "每周一至周五，09:30 至 17:30，每小时一次"},
		{"*/15 9-11,14-17 * * 1-5", "Every 15 minutes from 09:00 to 11:45 and from 14:00 to 17:45, every Monday to Friday",
			"每周一至周五，09:00 至 11:45 和 14:00 至 17:45，每 15 分钟一次"},
		{"*/7 * * * *", "At minutes 0, 7, 14 … 56 of every hour", "每小时的第 0、7、14……56 分"},
		{"*/30 */2 * * *", "Every 30 minutes during hours 0, 2, 4 … 22", "0、2、4……22 点内，每 30 分钟一次"},
		{"0 8,20 * * 6,0", "At 08:00 and 20:00 every Saturday and Sunday", "每周六和周日 08:00 和 20:00"},
		{"0 9 * 1,7 0-4", "At 09:00 every Sunday to Thursday in January and July", "每年 1 月和 7 月的每周日至周四 09:00"},
		{"0 0 1,15 * 1", "At 00:00 on the 1st and 15th of every month, and also every Monday", "每月 1 日和 15 日以及每周一 00:00"},
		{"0 0 */2 * *", "At 00:00 on the 1st, 3rd, 5th … 31st of every month", "每月 1 日、3 日、5 日……31 日 00:00"},
		{"@yearly", "At 00:00 on the 1st of January", "每年 1 月 1 日 00:00"},
		{"*/10 * * * * *", "Every 10 seconds", "每 10 秒一次"},
		{"5 * * * * *", "At second 5 of every minute", "每分钟的第 5 秒"},
		{"15 0/20 * * * ?", "At second 15 of minutes 0, 20 and 40 of every hour", "每小时的第 0、20 和 40 分的第 15 秒"},
		{"* 5 10 * * *", "Every second from 10:05:00 to 10:05:59", "10:05:00 至 10:05:59，每秒一次"},
		{"10-50/5 14 * * *", "Every 5 minutes from 14:10 to 14:50", "14:10 至 14:50，每 5 分钟一次"},
		{"0 0 9 13 * FRI", "At 09:00 on the 13th of every month, if that is Friday", "每月 13 日（须为周五）09:00"},
		{"0 0 18 LW * ?", "At 18:00 on the last weekday of every month", "每月最后一个工作日 18:00"},
		{"0 0 9 2W,L-2,L * ?", "At 09:00 on the weekday nearest the 2nd, the 3rd-to-last day and the last day of every month",
			"每月离 2 日最近的工作日、倒数第 3 天和最后一天 09:00"},
		{"0 0 9 ? * TUE#2", "At 09:00 on the second Tuesday of every month", "每月第二个周二 09:00"},
		{"0 0 9 ? 3 6L 2027-2030", "At 09:00 on the last Friday of March, in 2027 to 2030", "2027 年至 2030 年，3 月最后一个周五 09:00"},
	} {
		e := mustParse(t, c[0], "")
		if en, zh := e.Describe("en"), e.Describe("zh"); en != c[1] || zh != c[2] {
			t.Errorf("got {%q, %q, %q},", c[0], en, zh)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"*/5 9-17 1,15 jan-jun 1-5", "0 0 22-2/2 L-3W,L * ? 2027/2", "1/2 0 9 15W * FRI#3,5L", "@daily", "TZ=UTC ＊",
	} {
		f.Add(text)
	}
	zone, after := zoneOf(f, "Australia/Lord_Howe"), instantOf(f, "2027-04-03T15:10:00Z")
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []Dialect{"", Unix, Spring, Quartz} {
			e, err := Parse(text, dialect)
			if err != nil {
				continue
			}
			if _, ok := e.Next(time.Unix(-1, 0), time.UTC); !ok {
				t.Error("it never fires")
			}
			if next, ok := e.Next(after, zone); ok && !next.After(after) {
				t.Errorf("%v is not after %v", next, after)
			}
			if words := e.Describe("en") + e.Describe("zh"); strings.Contains(words, "%") || strings.Contains(words, "  ") {
				t.Errorf("a phrase is missing in %q", words)
			}
		}
	})
}

var benchmarks = map[string]string{
	"daily": "0 9 * * 1-5", "paced": "*/5 * * * *", "inferred": "0 0 18 LW * ?",
	"leap day": "0 0 0 29 2 MON", "always skipped": "0 * 2 ? 3 SUN#2",
}

func BenchmarkParse(b *testing.B) {
	for name, text := range benchmarks {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, _ = Parse(text, "")
			}
		})
	}
}

func BenchmarkNext(b *testing.B) {
	zone, after := zoneOf(b, "America/New_York"), instantOf(b, "2027-01-01T00:00:00Z")
	for name, text := range benchmarks {
		e := mustParse(b, text, "")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e.Next(after, zone)
			}
		})
	}
}

func TestARangeThatEndsInSundayIncludesIt(t *testing.T) {
	for written, meant := range map[string]string{
		"0 9 * * mon,sat-sun": "0 9 * * 0,1,6", "0 9 * * 5-0": "0 9 * * 0,5,6", "0 9 * * mon-sun/2": "0 9 * * 0,1,3,5",
		"0 9 1 * sat-sun": "0 9 1 * 0,6", "0 9 * * sun-sun": "0 9 * * 0", "0 0 9 * * 5-0": "0 0 9 * * 0,5,6",
	} {
		got, err := Parse(written, "")
		if want, _ := Parse(meant, ""); err != nil || *got != *want {
			t.Errorf("%s is not %s: %v", written, meant, err)
		}
	}
}

func TestARefusalHasItsCodeAndItsChinese(t *testing.T) {
	for _, c := range [][3]string{
		{"61 * * * *", "cron.bad_value", `在“分”字段中，不能使用 "61"；请填写 0 到 59`},
		{"0 0 9 ? * 2", "cron.ambiguous", "两种方言的理解不同：Spring 理解为“每周二09:00”，Quartz 理解为“每周一09:00”；请把方言设为 spring 或 quartz"},
	} {
		_, err := Parse(c[0], "")
		text := i18n.FromStored(i18n.Of(err).Stored())
		if words := i18n.Chinese.Words(text); string(text.Code()) != c[1] || words != c[2] || text.String() != err.Error() {
			t.Errorf("%s: got %s: %s", c[0], text.Code(), words)
		}
	}
}
