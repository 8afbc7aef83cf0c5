package wording

import (
	"strings"
	"testing"
	"time"

	"github.com/duly-scheduler/duly/internal/lib/i18n"
)

func TestADueDayIsSaidAsADay(t *testing.T) {
	china, japan := time.FixedZone("Asia/Shanghai", 8*3600), time.FixedZone("Asia/Tokyo", 9*3600)
	due := time.Date(2036, 6, 10, 23, 59, 59, 999e6, china)
	for _, c := range []struct {
		day      int
		reader   *time.Location
		language i18n.Language
		want     string
	}{
		{3, china, i18n.English, "is due in 7 days.\nDue: Tue 10 Jun 2036 (Asia/Shanghai, UTC+08:00)\n"},
		{9, china, i18n.English, "is due in 1 day.\nDue: Tue 10 Jun 2036 (Asia/Shanghai, UTC+08:00)\n"},
		{10, china, i18n.English, "is due today.\nDue: Tue 10 Jun 2036 (Asia/Shanghai, UTC+08:00)\n"},
		{11, china, i18n.English, "is overdue by 1 day.\nDue: Tue 10 Jun 2036 (Asia/Shanghai, UTC+08:00)\n"},
		{10, japan, i18n.English, "is due in 16 hours.\nDue: Tue 10 Jun 2036 (Asia/Shanghai, UTC+08:00)\n"},
		{3, china, i18n.Chinese, "还有 7 天到期。\n到期时间：2036年6月10日周二（Asia/Shanghai，UTC+08:00）\n"},
		{10, china, i18n.Chinese, "今天到期。\n到期时间：2036年6月10日周二（Asia/Shanghai，UTC+08:00）\n"},
	} {
		now := time.Date(2036, 6, c.day, 9, 0, 0, 0, c.reader)
		facts := Facts{Title: "Lease", Due: due.In(c.reader), DayIn: china, Now: now, Rank: 1}
		if _, body := In(c.language).Message(facts); !strings.Contains(body, c.want) {
			t.Errorf("on day %d it says %q, want %q", c.day, body, c.want)
		}
	}
	title, _ := In(i18n.English).Message(Facts{Due: due, DayIn: china, Now: due.Add(-2 * time.Hour), Rank: 1})
	if !strings.Contains(title, "due in 2 hours") {
		t.Errorf("in the last hours it says %q", title)
	}
}
