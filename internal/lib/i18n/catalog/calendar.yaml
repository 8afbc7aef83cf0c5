"%w: %s": "%w：%s"
"no such calendar": {code: calendar.unknown, zh: "日历不存在"}
"%s always extends the built-in calendar of that name; leave this out, or choose another name": {code: calendar.extends_built_in, zh: "%s 总是继承同名的内置日历；请删除此项，或换一个名称"}
"goes in a circle: %s": {code: calendar.circular, zh: "存在循环：%s"}
"makes a chain of more than %d calendars; merge some": {code: calendar.chain_too_long, zh: "继承链超过 %d 个日历；请合并其中一些"}
"%s extends %s": {code: calendar.extends, zh: "%s 继承 %s"}
"the calendar has no working day; name some here or in workdays": {code: calendar.no_working_day, zh: "该日历没有工作日；请在此处或 workdays 中指定"}
"has %d entries; name each day once": {code: calendar.too_many_weekdays, zh: "有 %d 项；每一天只需写一次"}
"%s is not a day; use mon, tue, wed, thu, fri, sat or sun": {code: calendar.unknown_weekday, zh: "%s 不是星期几；请使用 mon、tue、wed、thu、fri、sat 或 sun"}
"has more than %d days; drop past years, and leave ordinary weekends to weekdays": {code: calendar.too_many_days, zh: "超过 %d 天；请删除往年的日期，普通周末用 weekdays 表示即可"}
"%s is also among the holidays; keep it in one list": {code: calendar.also_holiday, zh: "%s 也在 holidays 中；请只保留在一个列表里"}
"%s is not a date such as 2027-01-01, or a range such as 2027-02-05..2027-02-12": {code: calendar.bad_date, zh: "%s 不是日期（如 2027-01-01）或日期范围（如 2027-02-05..2027-02-12）"}
"%s ends before it starts; put the earlier date first": {code: calendar.backward_range, zh: "%s 的结束早于开始；请把较早的日期写在前面"}
"%s must lie in the years %d to %d": {code: calendar.year_out_of_range, zh: "%s 应在 %d 到 %d 年之间"}
"has more than %d entries; drop past years": {code: calendar.too_many_years, zh: "超过 %d 项；请删除往年"}
