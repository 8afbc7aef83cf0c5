# Why an expression is refused.
"cronplace|%[2]s, %[1]s": "%[2]s，%[1]s"
"cron|in the second": {code: cron.in_second, zh: "在“秒”字段中"}
"cron|in the minute": {code: cron.in_minute, zh: "在“分”字段中"}
"cron|in the hour": {code: cron.in_hour, zh: "在“时”字段中"}
"cron|in the day of month": {code: cron.in_day_of_month, zh: "在“日”字段中"}
"cron|in the month": {code: cron.in_month, zh: "在“月”字段中"}
"cron|in the year": {code: cron.in_year, zh: "在“年”字段中"}
"cron|in the day of week": {code: cron.in_day_of_week, zh: "在“星期”字段中"}
"%s runs backwards; write %s": {code: cron.backward_range, zh: "%s 的范围写反了；请写成 %s"}
"%s runs backwards and matches nothing; write %s": {code: cron.empty_range, zh: "%s 的范围写反了，匹配不到任何值；请写成 %s"}
"%s is not a step; after / give a whole number from 1, as in */5": {code: cron.bad_step, zh: "%s 不是有效的步长；/ 之后应为从 1 起的整数，如 */5"}
"the step %d is more than quartz's %d; put the step in a larger field, or use every in place of cron": {code: cron.step_too_large, zh: "步长 %d 超过了 quartz 的上限 %d；请把步长写在更大的字段中，或用 every 代替 cron"}
"? is not allowed: only spring and quartz have it, alone in a day field; write *": {code: cron.question_mark, zh: "不能使用 ?：只有 spring 和 quartz 支持它，且须单独用于“日”或“星期”字段；请写 *"}
"a value is missing; give %s": {code: cron.value_missing, zh: "缺少一个值；请填写 %s"}
"%s is not allowed; give %s": {code: cron.bad_value, zh: "不能使用 %s；请填写 %s"}
"cron|%d to %d": {code: cron.numbers, zh: "%d 到 %d"}
"cron|%d to %d, or %s to %s": {code: cron.numbers_or_names, zh: "%d 到 %d，或 %s 到 %s"}
"%s is not allowed: unix has no L, W or #; for those, put a second first and use spring or quartz": {code: cron.not_in_unix, zh: "不能使用 %s：unix 不支持 L、W 和 #；如需使用，请在最前面加上秒，并改用 spring 或 quartz"}
"%s is not allowed: spring has LW and L-3, and only quartz joins them": {code: cron.not_in_spring, zh: "不能使用 %s：spring 支持 LW 和 L-3，但只有 quartz 能把两者合用"}
"%s is not allowed; give L for the last day, or L-1 to L-30 for one before it": {code: cron.bad_last_day, zh: "不能使用 %s；最后一天请写 L，在它之前的某天请写 L-1 到 L-30"}
"quartz takes %s only alone; make a schedule for each day, or use spring": {code: cron.only_alone, zh: "quartz 中 %s 只能单独使用；请为每一天各建一个调度，或改用 spring"}
"%s is not allowed after #; give 1 to 5, as in FRI#2 for the second Friday": {code: cron.bad_week, zh: "# 之后不能使用 %s；请填写 1 到 5，如 FRI#2 表示第二个周五"}
"%s is not a dialect; choose unix, spring or quartz": {code: cron.unknown_dialect, zh: "%s 不是 cron 方言；请选择 unix、spring 或 quartz"}
"the expression is empty; give one such as \"0 9 * * *\", for 09:00 every day": {code: cron.empty, zh: "表达式为空；请填写，如 \"0 9 * * *\" 表示每天 09:00"}
"the zone is not part of the expression; remove the prefix, and give %s as the zone": {code: cron.zone_prefix, zh: "时区不是表达式的一部分；请去掉前缀，并把时区设为 %s"}
"the expression is longer than %d bytes; shorten its lists with ranges and steps": {code: cron.too_long, zh: "表达式超过 %d 字节；请用范围和步长缩短其中的列表"}
"%q is a full-width character; switch the input method to English and type %q": {code: cron.full_width, zh: "%q 是全角字符；请把输入法切换到英文，再输入 %q"}
"%q (%U) has no meaning here; use ASCII digits, letters and * , - / ? #": {code: cron.bad_character, zh: "%q（%U）在这里没有意义；请使用 ASCII 数字、字母和 * , - / ? #"}
"@reboot names no time; run such work from the host's service manager": {code: cron.reboot, zh: "@reboot 不表示任何时间；这类作业请交给主机的服务管理器"}
"@every is an interval, not cron; give the schedule %s in place of cron": {code: cron.interval, zh: "@every 是间隔，不是 cron；请在调度中用 %s 代替 cron"}
"%s is not a macro; choose @hourly, @daily, @weekly, @monthly or @yearly": {code: cron.unknown_macro, zh: "%s 不是可用的宏；请选择 @hourly、@daily、@weekly、@monthly 或 @yearly"}
"%s stands alone; remove what follows it": {code: cron.macro_not_alone, zh: "%s 须单独使用；请删除它后面的内容"}
"quartz has no macros such as %s; write the fields out, or leave out the dialect": {code: cron.macro_in_quartz, zh: "quartz 不支持 %s 这样的宏；请写出各个字段，或不指定方言"}
"expected 5 fields (%s), 6 with a second first, or 7 with a year last, but found %d; put spaces between fields and none within one": {code: cron.field_count, zh: "应有 5 个字段（%s），或以秒开头的 6 个，或再以年结尾的 7 个，实际有 %d 个；字段之间请用空格分隔，字段内不要有空格"}
"the dialects differ: Spring reads this as \"%s\", and Quartz as \"%s\"; set the dialect to spring or quartz": {code: cron.ambiguous, zh: "两种方言的理解不同：Spring 理解为“%s”，Quartz 理解为“%s”；请把方言设为 spring 或 quartz"}
"minute, hour, day of month, month, day of week": {code: cron.unix_fields, zh: "分、时、日、月、星期"}
"unix takes 5 fields (%s), not %d; correct them or change the dialect": {code: cron.unix_field_count, zh: "unix 需要 5 个字段（%s），而不是 %d 个；请更正，或更换方言"}
"spring takes 6 fields (second, %s), not %d; correct them or change the dialect": {code: cron.spring_field_count, zh: "spring 需要 6 个字段（秒、%s），而不是 %d 个；请更正，或更换方言"}
"quartz takes 6 or 7 fields (second, %s, and perhaps year), not %d; correct them or change the dialect": {code: cron.quartz_field_count, zh: "quartz 需要 6 或 7 个字段（秒、%s，以及可选的年），而不是 %d 个；请更正，或更换方言"}
"quartz needs ? in exactly one of day of month and day of week; put it in the one that does not matter": {code: cron.needs_question_mark, zh: "quartz 要求“日”和“星期”中有且只有一个是 ?；请把它写在不关心的那个字段"}
"the expression can never fire: %w": {code: cron.never_fires, zh: "该表达式永远不会触发：%w"}
"the expression can never fire, since no date fits it; check the day against the month and the year": {code: cron.no_date_fits, zh: "没有任何日期符合，该表达式永远不会触发；请对照月份和年份检查日期"}
# The parts of a description. They have codes since an error may quote one. Describe puts the spaces round figures.
"crontime|%s %s": "%[2]s%[1]s"
"cronpace|%s %s": "%[2]s，%[1]s"
"cronpace|%s, %s": "%[2]s，%[1]s"
"cron|%s … %s": "%s……%s"
"crondate|%s": "%s日"
"cronyear|%d": "%d年"
"cronyearly|%s": "每年%s"
"cron|%s, in %s": {code: cron.words.in_years, zh: "%[2]s，%[1]s"}
"cron|%s to %s": {code: cron.words.range, zh: "%s至%s"}
"cron|%s and %s": {code: cron.words.and, zh: "%s和%s"}
"cron|%s or %s": {code: cron.words.or, zh: "%s或%s"}
"cron|every day": {code: cron.words.every_day, zh: "每天"}
"cron|%s, and also %s": {code: cron.words.either_day, zh: "%s以及%s"}
"cron|%s, if that is %s": {code: cron.words.both_days, zh: "%s（须为%s）"}
"cron|every %s": {code: cron.words.every_weekday, zh: "每%s"}
"cron|on %s of %s": {code: cron.words.days_of_months, zh: "%[2]s%[1]s"}
"cron|%s in %s": {code: cron.words.days_in_months, zh: "%[2]s的%[1]s"}
"cron|every month": {code: cron.words.every_month, zh: "每月"}
"cron|the %s": {code: cron.words.dates, zh: "%s"}
"cron|the weekday nearest %s": {code: cron.words.nearest_weekday, zh: "离%s最近的工作日"}
"cron|the %s-to-last day": {code: cron.words.before_last, zh: "倒数第%s天"}
"cron|the last weekday": {code: cron.words.last_weekday, zh: "最后一个工作日"}
"cron|the last day": {code: cron.words.last_day, zh: "最后一天"}
"cron|the last %s": {code: cron.words.last, zh: "最后一个%s"}
"cron|January": {code: cron.words.january, zh: "1月"}
"cron|February": {code: cron.words.february, zh: "2月"}
"cron|March": {code: cron.words.march, zh: "3月"}
"cron|April": {code: cron.words.april, zh: "4月"}
"cron|May": {code: cron.words.may, zh: "5月"}
"cron|June": {code: cron.words.june, zh: "6月"}
"cron|July": {code: cron.words.july, zh: "7月"}
"cron|August": {code: cron.words.august, zh: "8月"}
"cron|September": {code: cron.words.september, zh: "9月"}
"cron|October": {code: cron.words.october, zh: "10月"}
"cron|November": {code: cron.words.november, zh: "11月"}
"cron|December": {code: cron.words.december, zh: "12月"}
"cron|Sunday": {code: cron.words.sunday, zh: "周日"}
"cron|Monday": {code: cron.words.monday, zh: "周一"}
"cron|Tuesday": {code: cron.words.tuesday, zh: "周二"}
"cron|Wednesday": {code: cron.words.wednesday, zh: "周三"}
"cron|Thursday": {code: cron.words.thursday, zh: "周四"}
"cron|Friday": {code: cron.words.friday, zh: "周五"}
"cron|Saturday": {code: cron.words.saturday, zh: "周六"}
"cron|the first %s": {code: cron.words.first, zh: "第一个%s"}
"cron|the second %s": {code: cron.words.second, zh: "第二个%s"}
"cron|the third %s": {code: cron.words.third, zh: "第三个%s"}
"cron|the fourth %s": {code: cron.words.fourth, zh: "第四个%s"}
"cron|the fifth %s": {code: cron.words.fifth, zh: "第五个%s"}
"cron|%dst": {code: cron.words.ordinal_st, zh: "%d"}
"cron|%dnd": {code: cron.words.ordinal_nd, zh: "%d"}
"cron|%drd": {code: cron.words.ordinal_rd, zh: "%d"}
"cron|%dth": {code: cron.words.ordinal_th, zh: "%d"}
"cron|Every second": {code: cron.words.every_second, zh: "每秒一次"}
"cron|Every %d seconds": {code: cron.words.every_seconds, zh: "每%d秒一次"}
"cron|Every minute": {code: cron.words.every_minute, zh: "每分钟一次"}
"cron|Every %d minutes": {code: cron.words.every_minutes, zh: "每%d分钟一次"}
"cron|Every hour": {code: cron.words.every_hour, zh: "每小时一次"}
"cron|Every %d hours": {code: cron.words.every_hours, zh: "每%d小时一次"}
"cron|At %s": {code: cron.words.at, zh: "%s"}
"cron|during hours %s": {code: cron.words.during_hours, zh: "%s点内"}
"cron|from %s to %s": {code: cron.words.window, zh: "%s至%s"}
"cron|minute %s": {code: cron.words.minute_number, zh: "第%s分"}
"cron|minutes %s": {code: cron.words.minute_numbers, zh: "第%s分"}
"cron|second %s": {code: cron.words.second_number, zh: "第%s秒"}
"cron|seconds %s": {code: cron.words.second_numbers, zh: "第%s秒"}
"cron|At %s of every hour": {code: cron.words.of_every_hour, zh: "每小时的%s"}
"cron|At %s of every minute": {code: cron.words.of_every_minute, zh: "每分钟的%s"}
"cron|At every second of %s of every hour": {code: cron.words.all_seconds_of_minutes, zh: "每小时的%s的每秒"}
"cron|At %s of %s of every hour": {code: cron.words.seconds_of_minutes, zh: "每小时的%[2]s的%[1]s"}
