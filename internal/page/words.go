package page

import "github.com/duly-scheduler/duly/internal/wording"

// words are the page's own, in one language. Those with %s are formats.
type words struct {
	Tag, One, Many                    string
	Left, Overdue, Due, SnoozedUntil  string
	Done, Cancelled, NoMore           string
	Open, Finish, Snooze, Read, Noted string
}

func wordsIn(tag string) *words {
	if language, _ := wording.Parse(tag); language == wording.Chinese {
		return &chinese
	}
	return &english
}

var english = words{
	Tag: "en", One: "Reminder", Many: "Your reminders",
	Left: "Due in %s", Overdue: "Overdue by %s", Due: "Due %s", SnoozedUntil: "Snoozed until %s",
	Done: "Done", Cancelled: "Cancelled", NoMore: "You will get no more reminders of this.",
	Open: "Open", Finish: "Mark as done", Snooze: "Remind me again in", Read: "Got it", Noted: "Thank you. Marked as read.",
}

var chinese = words{
	Tag: "zh-Hans", One: "到期提醒", Many: "您的待办",
	Left: "还有 %s到期", Overdue: "已逾期 %s", Due: "到期时间：%s", SnoozedUntil: "已暂停提醒，恢复时间：%s",
	Done: "已完成", Cancelled: "已取消", NoMore: "此事项不会再提醒您。",
	Open: "前往处理", Finish: "标记为已完成", Snooze: "过多久再提醒我", Read: "知道了", Noted: "已标记为已读。",
}
