package i18n

// frame is the words on either side of a value.
type frame struct{ before, after string }

func (f frame) round(value string) string { return f.before + value + f.after }

// voice is what differs from tone to tone: how the title starts, and how the body leads to its link.
type voice struct{ label, ask string }

// phrases are all of one language's words for a message.
type phrases struct {
	voices                    [tones]voice
	subject, dueIn, overdueBy frame
	dueNow, deadline, owners  string
	dueToday                  string

	one, digestAsk       string
	many, ofWhichOverdue frame

	open, close, stop, comma, colon, semicolon, and string
}

func (l Language) phrases() *phrases {
	if l == Chinese {
		return &chinese
	}
	return &english
}

var english = phrases{
	voices: [tones]voice{
		toneFirst:     {"Reminder: ", "See the details, or mark it done:"},
		toneSnoozed:   {"Snooze over: ", "Your snooze has ended. Pick it up here:"},
		toneMiddle:    {"Still open: ", "Please see to it soon:"},
		toneLast:      {"Last reminder: ", "This is the last reminder before it is due. Please act now:"},
		toneNow:       {"Time is up: ", "Please act now:"},
		toneOverdue:   {"Urgent: ", "It is still not done. Please act at once:"},
		toneEscalated: {"Escalated: ", "It is still not done, so it has come to you. Please follow it up:"},
	},
	subject: frame{"“", "” is "}, dueIn: frame{"due in ", ""}, overdueBy: frame{"overdue by ", ""},
	dueNow: "due now", deadline: "Due: ", owners: "Responsible: ",
	dueToday: "due today",

	one: "You have 1 reminder", digestAsk: "See the details, or mark them done:",
	many: frame{"You have ", " reminders"}, ofWhichOverdue: frame{", ", " overdue"},

	open: " (", close: ")", stop: ".", comma: ", ", colon: ": ", semicolon: ". ", and: ", ",
}

var chinese = phrases{
	voices: [tones]voice{
		toneFirst:     {"【到期提醒】", "查看详情或标记完成："},
		toneSnoozed:   {"【稍后提醒】", "您设置的提醒时间到了，请继续处理："},
		toneMiddle:    {"【再次提醒】", "请尽快安排处理："},
		toneLast:      {"【最后提醒】", "这是到期前的最后一次提醒，请抓紧处理："},
		toneNow:       {"【时间已到】", "请马上处理："},
		toneOverdue:   {"【紧急】", "该事项仍未完成，请立即处理："},
		toneEscalated: {"【请督办】", "该事项仍未完成，现上报给您，请跟进督促："},
	},
	subject: frame{"“", "”"}, dueIn: frame{"还有 ", "到期"}, overdueBy: frame{"已逾期 ", ""},
	dueNow: "现已到期", deadline: "到期时间：", owners: "负责人：",
	dueToday: "今天到期",

	one: "您有 1 项待办", digestAsk: "查看详情或标记完成：",
	many: frame{"您有 ", " 项待办"}, ofWhichOverdue: frame{"，其中 ", " 项已逾期"},

	open: "（", close: "）", stop: "。", comma: "，", colon: "：", semicolon: "；", and: "、",
}
